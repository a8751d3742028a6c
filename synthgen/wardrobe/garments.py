"""Drawing one garment from a family, and what comes of cutting it for a figure."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from synthgen.arrays import Floats
from synthgen.assets.fabrics import Fabric, FabricLibrary
from synthgen.config.base import SEXES, Sex
from synthgen.geometry.meshes import Patch
from synthgen.scene.surfaces import GarmentClass
from synthgen.seeding import pick
from synthgen.wardrobe.catalogue import MISMATCH, NECKLINES, Family
from synthgen.wardrobe.sheets import Cut, Sheet
from synthgen.wardrobe.tubes import Folds

_OVERSIZED_EASE_M = 0.032  # all round, so 20 cm of girth


@dataclass(frozen=True, eq=False)
class Garment:
    """Everything about a garment that does not depend on the body or the pose."""

    name: str
    garment_class: GarmentClass
    fabric: Fabric
    accent: Floats  # linear colour of prints and stripes
    details: frozenset[str]
    looseness: float
    thickness_m: float
    ease_m: tuple[float, float]  # at the sides, and in front and behind
    hem: float
    rise: float
    sleeve: float
    flare: float
    neck_m: tuple[float, float, float]  # extra half-width, front depth and back depth
    neck_roundness: float
    trunk_folds: Folds
    limb_folds: tuple[Folds, Folds]

    @property
    def taper(self) -> float:
        """How steeply the cloth can draw in under a bulge: stretch fabric clings, the rest falls straight."""
        clinging = 1.1 if "stretch" in self.details else 0.45
        return clinging * (1 - self.looseness) ** 6 + 0.05 * (1 - self.looseness)

    @property
    def bridging_passes(self) -> int:
        return 2 + round(40 * self.looseness)


@dataclass
class Pieces:
    """One garment on one figure."""

    cloth: list[Sheet] = field(default_factory=list)
    sleeves: list[Sheet] = field(default_factory=list)
    trim: list[Sheet] = field(default_factory=list)  # in no fabric: its tint is its colour
    covers: list[tuple[Patch, list[Cut]]] = field(default_factory=list)  # the skin that it should hide


def draw_garment(
    rng: np.random.Generator,
    families: Mapping[str, Family],
    garment_class: GarmentClass,
    sex: Sex,
    looseness: float,
    fabrics: FabricLibrary,
    unlikely: Collection[str] = (),
) -> Garment:
    """A garment from one of the families that suit the looseness."""
    shares = suitable_shares(families, sex, looseness)
    name = pick(rng, {name: share * (MISMATCH if name in unlikely else 1) for name, share in shares.items()})
    family = families[name]
    details = frozenset(
        detail.rstrip("?") for detail in family.details.split() if detail[-1] != "?" or rng.random() < 0.5
    )
    looseness *= 0.25 if "stretch" in details else 1
    neckline = NECKLINES[str(rng.choice(family.necklines.split()))]
    ease_m = _OVERSIZED_EASE_M * looseness**1.5 * rng.uniform(0.55, 1.3, 2)
    sleeve = rng.uniform(*family.sleeve)
    drape_m = 0.005 + 0.012 * looseness + 0.08 * family.flare[1]
    return Garment(
        name=name,
        garment_class=garment_class,
        fabric=fabrics.draw(rng, family.fabric),
        accent=rng.choice([0.03, 0.3, 0.7, 0.7]) * rng.uniform(0.25, 1, 3) ** rng.choice([0.1, 2]),
        details=details,
        looseness=looseness,
        thickness_m=family.thickness_m,
        ease_m=(ease_m[0], 0.75 * ease_m[1]),
        hem=rng.uniform(*family.hem),
        rise=rng.uniform(*family.rise) - (0.04 if sex == "male" else 0),
        sleeve=sleeve if sleeve >= 0.3 else 0.0,
        flare=rng.uniform(*family.flare),
        neck_m=(
            rng.uniform(*neckline.wider_m),
            rng.uniform(*neckline.front_m),
            rng.uniform(*neckline.back_m),
        ),
        neck_roundness=neckline.roundness,
        trunk_folds=Folds.draw(rng, (5, 15), drape_m),
        limb_folds=(Folds.draw(rng, (2, 7), 0.7 * drape_m), Folds.draw(rng, (2, 7), 0.7 * drape_m)),
    )


def suitable_shares(families: Mapping[str, Family], sex: Sex, looseness: float) -> dict[str, float]:
    return {
        name: share
        for name, family in families.items()
        if family.looseness[0] <= looseness <= family.looseness[1]
        and (share := family.shares[SEXES.index(sex)])
    }
