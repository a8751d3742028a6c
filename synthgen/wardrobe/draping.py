"""How cloth falls over a form: the steps that tops, skirts and trousers share."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from synthgen.arrays import Floats, Ints
from synthgen.geometry.filters import ramp
from synthgen.geometry.meshes import Patch, unique_edges
from synthgen.wardrobe.figure import OUTWARD, Figure
from synthgen.wardrobe.forms import DIRECTIONS, LEFT, RIGHT, Form, centres_of, hung, reach_of, sections
from synthgen.wardrobe.garments import Garment
from synthgen.wardrobe.sheets import Cut, Sheet
from synthgen.wardrobe.tubes import Tube


def ease_of(garment: Garment) -> Floats:
    """(K,) room between the form and the cloth in each direction."""
    return np.hypot(garment.ease_m[0] * DIRECTIONS[0], garment.ease_m[1] * DIRECTIONS[1])


def gathered(reach_m: Floats, snug_m: Floats, tightness: Floats) -> Floats:
    """Cloth drawn in to the form by a band; `tightness` is 0 to 1 for each level."""
    return reach_m + tightness[:, None] * (snug_m - reach_m)


def hung_along_limb(reach_m: Floats, levels_m: Floats, taper: Floats, following: Floats) -> Floats:
    """Like `hung`, but where `following` is 1 the cloth leans as the limb does."""
    centres_m = gaussian_filter1d(centres_of(reach_m), 4, axis=0, mode="nearest")
    lean_m = reach_of(
        np.cumsum(np.diff(centres_m, axis=0, prepend=centres_m[:1]) * following[:, None], axis=0)
    )
    return hung(reach_m - lean_m, levels_m, taper) + lean_m


def pressed_by_arms(reach_m: Floats, snug_m: Floats, figure: Figure) -> Floats:
    """Upright cloth, flattened at the sides wherever a lowered arm rests against it."""
    pressed = reach_m.copy()
    for arm, outward, inward in zip(figure.free_arms, (LEFT, RIGHT), (RIGHT, LEFT), strict=True):
        excess_m = np.minimum(-arm[:, inward] - 0.012 - reach_m[:, outward], 0)
        if excess_m.any():
            pressed[:, outward] += gaussian_filter1d(minimum_filter1d(excess_m, 7), 2.5)
    return np.maximum(pressed, snug_m)


def put_on(tube: Tube, form: Form, side: int = 0, middle_m: float = 0.0) -> None:
    """Make the tube part of the form that the next layer goes over; with `side`, only that side in X."""
    np.maximum(form.reach_m[tube.rows], tube.reach_m(side, middle_m), out=form.reach_m[tube.rows])


def put_on_trunk(tube: Tube, figure: Figure) -> None:
    for half, outward in zip(figure.halves, OUTWARD, strict=True):
        put_on(tube, half, outward, figure.crotch[0])


def put_mesh_on(points: Floats, faces: Ints, figure: Figure) -> None:
    """Like `put_on_trunk`, for a piece of any shape."""
    edges = unique_edges(faces)
    for half, outward in zip(figure.halves, OUTWARD, strict=True):
        patch = Patch.touching(edges, outward * (points[:, 0] - figure.crotch[0]) > 0)
        np.maximum(half.reach_m, sections(points, patch, half.levels_m), out=half.reach_m)


def near(levels_m: Floats, level_m: float, reach_m: float) -> Floats:
    """1 at a level, easing to 0 within `reach_m` of it."""
    return ramp(np.abs(levels_m - level_m), reach_m, 0)


def above(height_m: float) -> Cut:
    return lambda points: points[:, 2] - height_m


def below(height_m: float) -> Cut:
    return lambda points: height_m - points[:, 2]


def between(axis: int, low_m: float, high_m: float) -> list[Cut]:
    """Two cuts, because a strip can be narrower than the triangles that it crosses."""
    return [lambda points: points[:, axis] - low_m, lambda points: high_m - points[:, axis]]


def hemmed(sheet: Sheet, edge: Cut, ribbed: bool = False) -> Sheet:
    """The turned-up strip along an edge, or a ribbed band."""
    return sheet.border(edge, 0.045 if ribbed else 0.018).raised(0.0015, 0.8 if ribbed else 0.88)
