"""Shoes and socks."""

from dataclasses import dataclass

import numpy as np

from synthgen.arrays import Floats
from synthgen.assets.fabrics import Fabric, FabricLibrary
from synthgen.body.stance import SIDES
from synthgen.config.base import SEXES, Sex
from synthgen.geometry.filters import ramp
from synthgen.scene.surfaces import GarmentClass
from synthgen.seeding import pick
from synthgen.wardrobe import draping
from synthgen.wardrobe.catalogue import MISMATCH, SHOES, SOCKS, SPORTS_BOTTOMS, ShoeFamily
from synthgen.wardrobe.draping import below, between, hemmed
from synthgen.wardrobe.figure import Figure, patches_of
from synthgen.wardrobe.forms import hung
from synthgen.wardrobe.garments import Garment, Pieces
from synthgen.wardrobe.sheets import Cut
from synthgen.wardrobe.tubes import Tube, rows_between


@dataclass(frozen=True, eq=False)
class Shoes:
    name: str
    family: ShoeFamily
    fabric: Fabric
    sole_m: float
    collar_m: float  # above the floor
    garment_class = GarmentClass.SHOES


def draw_shoes(
    rng: np.random.Generator, sex: Sex, barefoot_share: float, fabrics: FabricLibrary, worn_with: Garment
) -> Shoes | None:
    if rng.random() >= barefoot_share:
        name = pick(rng, {name: _share(family, sex, worn_with) for name, family in SHOES.items()})
    elif rng.random() < 0.4:
        name = "socks"
    else:
        return None
    family = SHOES.get(name, SOCKS)
    sole_m = rng.uniform(*family.sole_m)
    return Shoes(
        name, family, fabrics.draw(rng, family.fabric), sole_m, sole_m + rng.uniform(*family.collar_m)
    )


def _share(family: ShoeFamily, sex: Sex, worn_with: Garment) -> float:
    bare_shins = worn_with.hem > -0.6 and worn_with.garment_class == GarmentClass.BOTTOM
    casual_only = worn_with.name in SPORTS_BOTTOMS or (bare_shins and "skirt" not in worn_with.details)
    return family.shares[SEXES.index(sex)] * (MISMATCH if casual_only and "smart" in family.details else 1)


def cut_shoes(figure: Figure, shoes: Shoes) -> Pieces:
    pieces = Pieces()
    for side in range(2):
        _add_shoe(pieces, figure, shoes, side)
    return pieces


def _add_shoe(pieces: Pieces, figure: Figure, shoes: Shoes, side: int) -> None:
    form, z, family = figure.halves[side], figure.levels_m, shoes.family
    details = family.details.split()
    snug_m = form.thickened(family.thickness_m)
    rows = rows_between(z, 0, shoes.collar_m + 0.03)
    reach_m = hung(snug_m, z, np.where((z < shoes.sole_m + 0.025) & ("soleless" not in details), 0.0, 1.5))
    tube = Tube(form, rows, snug_m, reach_m, 36)
    draping.put_on(tube, form)
    shell = tube.sheet()

    ankle, turn = figure.joint(f"{SIDES[side]}_ankle"), figure.turn(f"{SIDES[side]}_ankle")
    toe_m = ((ankle - shell.points) @ turn[:, 1]).max()

    def towards_toe(points: Floats) -> Floats:
        """0 at the ankle, 1 at the tip."""
        return (ankle - points) @ turn[:, 1] / toe_m

    def collar(points: Floats) -> Floats:
        forward = towards_toe(points)
        if family.vamp == 1:  # the tongue stands higher than the sides
            return shoes.collar_m + 0.02 * ramp(forward, 0.1, 0.35) - points[:, 2]
        side_m = shoes.sole_m + (shoes.collar_m - shoes.sole_m) * (1 - 0.5 * ramp(forward, 0, 0.5))
        return np.maximum(side_m - points[:, 2], (forward - 1 + 1.2 * family.vamp) * toe_m)

    cuts: list[Cut] = [collar]
    if "open" in details:
        cuts = [
            lambda points: (towards_toe(points) - 0.4) * toe_m,
            lambda points: (0.72 - towards_toe(points)) * toe_m,
        ]
    upper = shell.cut(*cuts)
    pieces.cloth += [upper, hemmed(upper, cuts[0])]
    pieces.covers.append((patches_of(figure.model).halves[side], [*cuts, below(shoes.collar_m + 0.03)]))
    if "soleless" not in details:
        colour = 0.7 if "white_sole" in details else 0.03
        pieces.trim.append(shell.cut(below(shoes.sole_m + 0.003)).raised(0.002, colour))
        footbed = Tube(form, slice(0, 2), snug_m, reach_m, 36).sheet(dome_m=0)
        footbed.values[36:, 2] = shoes.sole_m - 0.001
        pieces.trim.append(footbed.raised(0, colour))
    if "laces" in details:
        instep = upper.cut(
            lambda points: towards_toe(points) - 0.15,
            lambda points: 0.017 - np.abs((points - ankle) @ turn[:, 0]),
        )
        for height_m in np.arange(shoes.sole_m + 0.045, shoes.collar_m + 0.02, 0.009):
            pieces.cloth.append(instep.cut(*between(2, height_m, height_m + 0.003)).raised(0.002, 0.6))
