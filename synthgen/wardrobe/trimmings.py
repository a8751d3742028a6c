"""Collars, hoods, plackets, pockets, belts and prints: patches cut from a garment and laid on it."""

from itertools import pairwise

import numpy as np

from synthgen.arrays import Floats
from synthgen.geometry.filters import ramp
from synthgen.wardrobe.draping import between, hemmed, put_mesh_on
from synthgen.wardrobe.figure import OUTWARD, Figure
from synthgen.wardrobe.garments import Garment, Pieces
from synthgen.wardrobe.openings import Openings
from synthgen.wardrobe.sheets import FACING, NORMAL, Sheet

_LEATHER = np.array([0.045, 0.026, 0.016])


def trim_bodice(pieces: Pieces, bodice: Sheet, figure: Figure, garment: Garment, openings: Openings) -> None:
    details, mark = garment.details, figure.height_m
    pieces.cloth.append(neck_finish := _neck_finish(bodice, garment, openings))
    if "hood" in details:
        put_mesh_on(neck_finish.points, neck_finish.faces, figure)
    if not garment.sleeve:
        pieces.cloth.append(hemmed(bodice, openings.armholes))
    if "belt" in details:
        pieces.trim.append(belt(bodice, mark(0.55)))
    front = panel(bodice, 1)

    def patch(left_m: float, right_m: float, low_m: float, high_m: float) -> Sheet:
        across = [
            lambda points: openings.on_chest(points)[:, 0] - min(left_m, right_m),
            lambda points: max(left_m, right_m) - openings.on_chest(points)[:, 0],
        ]
        return front.cut(*across, *between(2, low_m, high_m))

    if "open" in details:
        pieces.cloth.append(front.border(openings.open_front, 0.025).raised(0.003, 0.85))
    elif "zip" in details:
        pieces.cloth.append(patch(-0.004, 0.004, 0, np.inf).raised(0.002, 0.4))
    elif details & {"placket", "half_placket"}:
        lowest_m = mark(garment.hem) + 0.05 if "placket" in details else mark(0.98)
        strip = patch(-0.015, 0.015, lowest_m - 0.05, 3).raised(0.002, 0.88)
        pieces.cloth.append(strip)
        column = strip.cut(lambda points: 0.006 - np.abs(openings.on_chest(points)[:, 0]))
        for height_m in np.arange(mark(1.2), max(lowest_m, mark(0)), -0.085):
            pieces.trim.append(column.cut(*between(2, height_m, height_m + 0.011)).raised(0.002, 0.35))
    if "chest_pocket" in details:
        pieces.cloth.append(patch(0.055, 0.14, mark(0.85), mark(1.05)).raised(0.003, 0.9))
    if "pouch" in details:
        low_m = mark(garment.hem) + 0.06
        pieces.cloth.append(patch(-0.13, 0.13, low_m, low_m + 0.15).raised(0.005, 0.92))
    if "pockets" in details:
        pieces.cloth += [
            patch(out * 0.08, out * 0.19, mark(0.24), mark(0.33)).raised(0.005, 0.8) for out in OUTWARD
        ]
    if "print" in details:
        pieces.trim += _printed(patch(-0.11, 0.11, mark(0.7), mark(1.1)), garment, openings, mark(0.92))


def panel(sheet: Sheet, facing: int) -> Sheet:
    """The front (1) or back (-1) half of a tube."""
    return sheet.cut(lambda _: facing * sheet.values[:, FACING])


def belt(sheet: Sheet, top_m: float) -> Sheet:
    return sheet.cut(*between(2, top_m - 0.032, top_m)).raised(0.004, _LEATHER)


def _neck_finish(bodice: Sheet, garment: Garment, openings: Openings) -> Sheet:
    if "hood" in garment.details:
        return _hood(bodice, openings)
    if not garment.details & {"collar", "roll_neck"}:
        return hemmed(bodice, openings.neckline)
    width_m, stand_m = (0.04, 0.016) if "collar" in garment.details else (0.02, 0.035)
    strip = bodice.border(openings.neckline, width_m)
    inner = 1 - openings.neckline(strip.points) / width_m
    # The collar stands up beside the neck, and lies flat as a lapel further down.
    standing = ramp(openings.on_chest(strip.points)[:, 2], -0.13, -0.03)
    collar = strip.raised(0.005 - 0.002 * inner, (1 - 0.2 * (1 - inner) ** 3)[:, None])
    collar.values[:, 2] += stand_m * inner * standing
    return collar


def _hood(bodice: Sheet, openings: Openings) -> Sheet:
    """A hood that is down: a roll around the neck, and a bag between the shoulder blades."""

    def outline(points: Floats) -> Floats:
        x, y, z = openings.on_chest(points).T
        return 1 - np.hypot(x / 0.135, np.minimum(z, 0) / (0.11 + 0.09 * ramp(y, -0.02, 0.05)))

    hood = bodice.cut(outline)
    fullness = np.sqrt(ramp(outline(hood.points), 0, 0.45))
    behind = ramp(openings.on_chest(hood.points)[:, 1], -0.08, 0.08)
    return hood.raised(0.002 + fullness * (0.016 + 0.03 * behind), (0.7 + 0.3 * fullness)[:, None])


def _printed(area: Sheet, garment: Garment, openings: Openings, centre_m: float) -> list[Sheet]:
    """A ring, bars or lines of lettering, chosen and shaped by the garment's own random phases."""
    design, size, *chances = garment.trunk_folds.creases.phases / (2 * np.pi)
    half_width_m = 0.06 + 0.045 * size

    def across(points: Floats) -> Floats:
        return openings.on_chest(points)[:, 0]

    def radius_m(points: Floats) -> Floats:
        return np.hypot(across(points), points[:, 2] - centre_m)

    def block(left_m: float, right_m: float, row: Sheet) -> Sheet:
        return row.cut(lambda points: across(points) - left_m, lambda points: right_m - across(points))

    if design < 0.25:
        outer_m = 0.7 * half_width_m
        disc = area.cut(lambda points: outer_m - radius_m(points))
        inked = [disc.cut(lambda points: radius_m(points) - 0.75 * outer_m * chances[0])]
    else:
        inked = []
        for line, height_m in enumerate((0.034, 0.016, 0.012)[: 1 + int(3 * chances[0])]):
            top_m, reach_m = centre_m + 0.06 - 0.04 * line**0.8, half_width_m * (1 - 0.4 * line * chances[1])
            row = area.cut(*between(2, top_m - height_m, top_m))
            letters = 1 if design < 0.45 else 4 + int(3 * chances[2 + line])
            edges_m = np.linspace(-reach_m, reach_m, letters + 1)
            inked += [block(left_m + 0.004, right_m - 0.004, row) for left_m, right_m in pairwise(edges_m)]
    return [sheet.raised(0.001, garment.accent) for sheet in inked]


def side_stripe(sheet: Sheet, garment: Garment, outward: float) -> Sheet:
    """A stripe down the outer seam."""
    outer = sheet.cut(lambda _: outward * sheet.values[:, NORMAL][:, 0])
    ahead = outer.cut(lambda _: outer.values[:, FACING] + 0.7)
    return ahead.cut(lambda _: 0.7 - ahead.values[:, FACING]).raised(0.001, garment.accent)
