"""Drawing a coloured fabric for a garment."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from synthgen.arrays import Bytes, Floats
from synthgen.assets.catalogue import list_assets
from synthgen.assets.colour import linear_to_srgb, to_bytes
from synthgen.assets.holdout import side_of
from synthgen.assets.images import open_image
from synthgen.assets.library import material_of
from synthgen.assets.palettes import draw_colours
from synthgen.assets.patterns import TILE_M
from synthgen.assets.shipped import shipped_image, shipped_path
from synthgen.assets.swatches import FAMILIES, FAMILY_SHARES, FabricUse
from synthgen.config.assets import AssetsConfig
from synthgen.scene.surfaces import Material
from synthgen.seeding import pick

__all__ = ["Fabric", "FabricLibrary", "FabricUse"]

ALBEDO_LIMITS = (0.015, 0.8)


@dataclass(frozen=True)
class Fabric:
    name: str
    material: Material  # v runs up the garment
    tile_m: float  # the side of the cloth that one repeat of the image covers


class FabricLibrary:
    """The shipped patterns, dyed anew for each garment, and the user's fabric images."""

    def __init__(self, config: AssetsConfig, held_out: bool | None = None) -> None:
        self._share = config.fabric_share
        self._own = side_of(list_assets(config, "fabric"), held_out, lambda asset: asset.name)
        self._patterns = {
            name: side_of(family.patterns, held_out) or list(family.patterns)
            for name, family in FAMILIES.items()
        }

    def draw(self, rng: np.random.Generator, use: FabricUse) -> Fabric:
        if self._own and use != "shoe" and rng.random() < self._share:
            asset = self._own[rng.integers(len(self._own))]
            return Fabric(asset.name, material_of(asset), asset.tile_m or TILE_M)
        family_name = pick(rng, FAMILY_SHARES[use])
        family, patterns = FAMILIES[family_name], self._patterns[family_name]
        name = f"{family_name}_{patterns[rng.integers(len(patterns))]}"
        entries, amounts = _swatch(name)
        colours = (amounts[:, :, None] * draw_colours(rng, family.colourway, use)).sum(axis=1)
        palette = to_bytes(linear_to_srgb(colours.clip(*ALBEDO_LIMITS)))
        albedo = np.asarray(cv2.LUT(entries, palette[None]), np.uint8)
        normal_map = shipped_image(f"relief/{family.creases or name}")
        material = Material(albedo, normal_map, *family.finish)
        return Fabric(f"fabrics/{name}", material, TILE_M * rng.uniform(0.85, 1.25))


@cache
def _swatch(name: str) -> tuple[Bytes, Floats]:
    """Each texel's palette entry, once per channel, and (256, 3) each entry's amounts of the colours."""
    with open_image(shipped_path(f"fabrics/{name}")) as image:
        entries, stored = np.asarray(image), np.array(image.getpalette()).reshape(-1, 3) / 255
    second, third, half_shade = np.resize(stored, (256, 3)).T
    amounts = np.column_stack([np.maximum(1 - second - third, 0), second, third]) * 2 * half_shade[:, None]
    return np.dstack([entries] * 3), amounts
