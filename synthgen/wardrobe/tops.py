"""Everything that hangs from the shoulders: tops, dresses and outerwear."""

import numpy as np

from synthgen.arrays import Floats
from synthgen.body.stance import SIDES
from synthgen.geometry.filters import ramp
from synthgen.geometry.meshes import unit
from synthgen.wardrobe import draping
from synthgen.wardrobe.draping import gathered, hemmed, near
from synthgen.wardrobe.figure import Figure, patches_of
from synthgen.wardrobe.forms import LEFT, RIGHT, bridged, hung
from synthgen.wardrobe.garments import Garment, Pieces
from synthgen.wardrobe.openings import Openings
from synthgen.wardrobe.sheets import Cut, Sheet
from synthgen.wardrobe.trimmings import trim_bodice
from synthgen.wardrobe.tubes import Tube, rows_between

_WAIST_MARK = 0.52
_BAFFLE_M = 0.085


def cut_top(figure: Figure, garment: Garment) -> Pieces:
    openings = Openings(figure, garment)
    cuts = openings.cuts()
    pieces = Pieces(covers=[(half, cuts) for half in patches_of(figure.model).halves])
    bodice = _bodice(figure, garment, openings).cut(*cuts)
    pieces.cloth += [bodice, hemmed(bodice, openings.hem, "ribbing" in garment.details)]
    trim_bodice(pieces, bodice, figure, garment, openings)
    if garment.sleeve:
        for side in range(2):
            _add_sleeve(pieces, figure, garment, side)
    return pieces


def _bodice(figure: Figure, garment: Garment, openings: Openings) -> Sheet:
    form, z, details = figure.trunk(), figure.levels_m, garment.details
    armpit_m, waist_m, hem_m = (figure.height_m(mark) for mark in (1, _WAIST_MARK, garment.hem))
    snug_m = form.thickened(garment.thickness_m)
    # Cloth rests on the shoulders, and has its full ease from the bust down.
    eased = ramp(z, armpit_m + (0.07 if garment.sleeve else 0), armpit_m - 0.12)
    reach_m = snug_m + eased[:, None] * draping.ease_of(garment)
    flare = garment.flare * ramp(z, waist_m, waist_m - 0.1)
    taper = np.where(z > armpit_m, 1.2, garment.taper * (flare < 0.01) - flare)
    tightness = np.zeros_like(z)
    if "waisted" in details:
        tightness = near(z, waist_m, 0.11)
        taper = np.where(np.abs(z - waist_m - 0.04) < 0.05, 2.0, taper)
        reach_m = gathered(reach_m, snug_m, tightness)
    if "tucked" in details:
        tightness = ramp(z, hem_m + 0.13, hem_m + 0.06)
    elif "ribbing" in details:
        tightness = 0.85 * ramp(z, hem_m + 0.09, hem_m + 0.035)
    reach_m = hung(reach_m, z, taper)
    hanging = rows_between(z, hem_m - 0.03, armpit_m + 0.05)
    reach_m[hanging] = bridged(reach_m[hanging], z[hanging], garment.bridging_passes)
    reach_m = draping.pressed_by_arms(gathered(reach_m, snug_m, tightness), snug_m, figure)

    tube = Tube(
        form, rows_between(z, hem_m - 0.03, openings.top_m), snug_m, _quilted(reach_m, z, garment), 80
    )
    bunching = 0.4 + near(z, waist_m - 0.06, 0.16) + 0.6 * near(z, armpit_m - 0.05, 0.1)
    tube.fold(garment.trunk_folds, _crease_m(garment) * bunching * eased * ramp(z, hem_m - 0.2, waist_m) ** 2)
    draping.put_on_trunk(tube, figure)
    return tube.sheet()


def _add_sleeve(pieces: Pieces, figure: Figure, garment: Garment, side: int) -> None:
    form = figure.sleeves[side]
    joints = np.stack([figure.joint(f"{SIDES[side]}_{name}") for name in ("shoulder", "elbow", "wrist")])
    bone = int(garment.sleeve > 1)
    end = joints[bone] + (garment.sleeve - bone) * (joints[bone + 1] - joints[bone])
    up_arm = unit(joints[bone] - joints[bone + 1])

    def cuff(points: Floats) -> Floats:
        return (points - end) @ up_arm

    along = form.levels_m
    (shoulder_m, elbow_m, _), end_m = joints @ form.frame[2], end @ form.frame[2]
    snug_m = form.thickened(garment.thickness_m + 0.002)
    eased = ramp(along, shoulder_m, shoulder_m - 0.22)
    room_m = 0.35 * garment.ease_m[0] + 0.004 * garment.looseness
    # A sleeve lies on top of the arm, and its slack hangs underneath.
    sag_m = draping.reach_of(-0.8 * room_m * form.frame[:2, 2])
    reach_m = snug_m + eased[:, None] * (room_m + sag_m)
    taper = np.where(along > shoulder_m - 0.12, 1.5, garment.taper + 0.07)
    reach_m = draping.hung_along_limb(reach_m, along, taper, np.ones_like(along))
    banded = bool(garment.details & {"ribbing", "cuffs"})
    if banded:
        reach_m = gathered(reach_m, snug_m, 0.85 * ramp(along, end_m + 0.09, end_m + 0.04))

    girth_m = (snug_m[:, LEFT] + snug_m[:, RIGHT]).max()
    rows = rows_between(
        along, end_m - 0.02 - girth_m * np.linalg.norm(np.cross(up_arm, form.frame[2])), np.inf
    )
    tube = Tube(form, rows, snug_m, _quilted(reach_m, along, garment), 32)
    bunching = 0.5 + near(along, elbow_m, 0.12) + banded * near(along, end_m + 0.09, 0.07)
    tube.fold(garment.limb_folds[side], _crease_m(garment) * bunching * eased)
    draping.put_on(tube, form)
    sleeve = tube.sheet(dome_m=garment.thickness_m + 0.002).cut(cuff)
    pieces.sleeves += [sleeve, hemmed(sleeve, cuff, banded)]
    cuts: list[Cut] = [cuff]
    pieces.covers.append((patches_of(figure.model).sleeves[side], cuts))


def _crease_m(garment: Garment) -> float:
    return 0.001 + 0.014 * min(garment.looseness, 0.55)


def _quilted(reach_m: Floats, levels_m: Floats, garment: Garment) -> Floats:
    if "quilted" not in garment.details:
        return reach_m
    return reach_m + 0.013 * np.abs(np.sin(np.pi * (levels_m[-1] - levels_m) / _BAFFLE_M))[:, None] ** 0.7
