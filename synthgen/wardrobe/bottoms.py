"""Everything that hangs from the waist: trousers, shorts and skirts."""

import numpy as np

from synthgen.arrays import Floats
from synthgen.body.stance import SIDES
from synthgen.geometry.filters import ramp
from synthgen.wardrobe import draping
from synthgen.wardrobe.draping import above, below, between, gathered, hemmed, near
from synthgen.wardrobe.figure import OUTWARD, Figure, patches_of
from synthgen.wardrobe.forms import BACK, FRONT, Form, bridged, hung, reach_of
from synthgen.wardrobe.garments import Garment, Pieces
from synthgen.wardrobe.sheets import Sheet
from synthgen.wardrobe.trimmings import belt, panel, side_stripe
from synthgen.wardrobe.tubes import Tube, rows_between

_SEAM_ALLOWANCE_M = 0.03


def cut_bottom(figure: Figure, garment: Garment) -> Pieces:
    waist_m, hem_m = figure.height_m(garment.rise), figure.height_m(garment.hem)
    rows = rows_between(figure.levels_m, hem_m, waist_m)
    cuts = [above(hem_m), below(waist_m)]
    pieces = Pieces(covers=[(half, cuts) for half in patches_of(figure.model).halves])
    trunk = figure.trunk()
    if "skirt" in garment.details:
        sheets = [_skirt(figure, garment, trunk, rows).cut(*cuts)]
    else:
        sheets = [_leg(figure, garment, trunk, rows, side).cut(*cuts) for side in range(2)]
    for sheet, outward in zip(sheets, OUTWARD, strict=False):
        banded = bool(garment.details & {"ribbing", "cuffs"})
        pieces.cloth += [sheet, hemmed(sheet, cuts[0], banded), hemmed(sheet, cuts[1], ribbed=True)]
        if "belt" in garment.details:
            pieces.trim.append(belt(sheet, waist_m - 0.005))
        if "stripe" in garment.details:
            pieces.trim.append(side_stripe(sheet, garment, outward))
        if "pockets" in garment.details:
            across = sorted(figure.crotch[0] + outward * np.array([0.04, 0.15]))
            seat = sheet.cut(*between(2, waist_m - 0.19, waist_m - 0.07), *between(0, *across))
            pieces.cloth.append(panel(seat, -1).raised(0.002, 0.85))
    return pieces


def _eased(figure: Figure, garment: Garment, snug_m: Floats, share: float) -> Floats:
    """The waistband grips, and the ease opens over the hips."""
    waist_m = figure.height_m(garment.rise)
    eased = ramp(figure.levels_m, waist_m - 0.02, waist_m - 0.3)
    return snug_m + share * eased[:, None] * draping.ease_of(garment)


def _skirt(figure: Figure, garment: Garment, trunk: Form, rows: slice) -> Sheet:
    z = figure.levels_m
    snug_m = trunk.thickened(garment.thickness_m)
    taper = np.where(
        z > figure.height_m(0.22), 1.0, -garment.flare if garment.flare else min(garment.taper, 0.15)
    )
    reach_m = hung(_eased(figure, garment, snug_m, 0.5), z, taper)
    reach_m[rows] = bridged(reach_m[rows], z[rows], garment.bridging_passes)
    tube = Tube(trunk, rows, snug_m, draping.pressed_by_arms(reach_m, snug_m, figure), 80)
    tube.fold(garment.trunk_folds, 0.002 * near(z, figure.crotch[2], 0.15))
    draping.put_on_trunk(tube, figure)
    return tube.sheet()


def _leg(figure: Figure, garment: Garment, trunk: Form, rows: slice, side: int) -> Sheet:
    z, outward, half = figure.levels_m, OUTWARD[side], figure.halves[side]
    (middle_m, _, crotch_m), waist_m = figure.crotch, figure.height_m(garment.rise)
    hem_m, knee_m = figure.height_m(garment.hem), figure.joint(f"{SIDES[side]}_knee")[2]
    # Above the crotch each leg wraps half of the hips and runs on past the centre seam, to be cut there.
    form, seat = Form(z, half.reach_m.copy()), z > crotch_m + 0.01
    seam_x = np.full(seat.sum(), middle_m - outward * _SEAM_ALLOWANCE_M)
    for seam_y in (-trunk.reach_m[seat, FRONT], trunk.reach_m[seat, BACK]):
        form.reach_m[seat] = np.maximum(form.reach_m[seat], reach_of(np.stack([seam_x, seam_y], axis=1)))
    snug_m = form.thickened(garment.thickness_m)

    narrowing = garment.taper + 0.02 - garment.flare
    taper = np.where(z > waist_m - 0.04, 9.0, narrowing + 0.7 * near(z, crotch_m - 0.02, 0.14))
    following = ramp(z, crotch_m - 0.08, crotch_m - 0.14) * ramp(z, 0.14, 0.2)
    reach_m = draping.hung_along_limb(_eased(figure, garment, snug_m, 0.45), z, taper, following)
    shin = rows_between(z, 0.16, crotch_m - 0.05)
    reach_m[shin] = bridged(reach_m[shin], z[shin], garment.bridging_passes)
    if "ribbing" in garment.details:
        reach_m = gathered(reach_m, snug_m, ramp(z, hem_m + 0.11, hem_m + 0.04))
    tube = Tube(form, rows, snug_m, reach_m, 44)

    def own_side(points: Floats) -> Floats:
        """Under the crotch a leg may cross the middle."""
        return outward * (points[:, 0] - middle_m) + 0.002 + 3 * np.maximum(crotch_m + 0.02 - points[:, 2], 0)

    bunching = 0.35 + near(z, knee_m, 0.13) + near(z, crotch_m, 0.1) + 1.3 * near(z, 0.17, 0.12)
    crease_m = (
        (0.0006 + 0.011 * min(garment.looseness, 0.55)) * bunching * ramp(z, waist_m - 0.03, waist_m - 0.1)
    )
    tube.fold(
        garment.limb_folds[side], crease_m, ramp(outward * (tube.points()[..., 0] - middle_m), 0.0, 0.05)
    )
    draping.put_on(tube, half)
    return tube.sheet().cut(own_side)
