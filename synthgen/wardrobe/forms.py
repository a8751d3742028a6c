"""Dress forms: a limb as a stack of convex sections, which is all of it that taut cloth can touch.

A section is held as its reach in each of a fixed set of directions. Thickening it is then a sum,
and wrapping two things together a maximum, so cloth cut this way cannot pass through what it covers.
"""

from dataclasses import dataclass, field

import numpy as np

from synthgen.arrays import Floats, compiled, f32, inlined, vectorised
from synthgen.geometry.meshes import Patch
from synthgen.geometry.slicing import slice_edges

_COUNT = 40
_ANGLES = np.arange(_COUNT) * 2 * np.pi / _COUNT
DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)  # (2, K)
LEFT, BACK, RIGHT, FRONT = (quarter * _COUNT // 4 for quarter in range(4))
_EMPTY = -1e3


@dataclass(frozen=True, eq=False)
class Form:
    levels_m: Floats  # (L,), ascending along the frame's Z
    reach_m: Floats  # (L, K), changed in place as layers go on
    frame: Floats = field(default_factory=lambda: np.eye(3))  # rows X, Y, Z

    @classmethod
    def around(cls, vertices: Floats, patch: Patch, levels_m: Floats, frame: Floats | None = None) -> "Form":
        """The form of a patch. Levels past its ends repeat the last section."""
        reach_m = sections(vertices, patch, levels_m, frame)
        present = np.flatnonzero(reach_m[:, 0] > _EMPTY)
        nearest = present[np.searchsorted(present, np.arange(len(levels_m))).clip(max=len(present) - 1)]
        return cls(levels_m, reach_m[nearest], np.eye(3) if frame is None else frame)

    def thickened(self, thickness_m: float) -> Floats:
        """The reach of a skin that lies this far off the form, above its slopes as well as beside them."""
        return bridged(_thickened(self.reach_m, self.levels_m, thickness_m), self.levels_m, 2)


def sections(vertices: Floats, patch: Patch, levels_m: Floats, frame: Floats | None = None) -> Floats:
    """(L, K) reach of a patch, hugely negative at levels that miss it."""
    points = vertices[patch.vertex_ids]
    if frame is not None:
        points = points @ frame.T.astype(np.float32)
    return _reach(points, levels_m, *slice_edges(points, patch.edges, levels_m))


def reach_of(xy: Floats) -> Floats:
    """(..., K) reach of single (..., 2) points."""
    return xy @ DIRECTIONS


def centres_of(reach_m: Floats) -> Floats:
    """(L, 2), a point well inside each section."""
    return reach_m @ DIRECTIONS.T * (2 / _COUNT)


def gaps_m(first: Floats, second: Floats) -> Floats:
    """(L,) distance between two stacks of sections; negative by the depth of any overlap."""
    return (-first - np.roll(second, _COUNT // 2, axis=1)).max(axis=1)


@compiled
def hung(reach_m: Floats, levels_m: Floats, taper: Floats) -> Floats:
    """Cloth falling from each level to the next, drawing in by at most `taper` metres per metre."""
    result = reach_m.copy()
    for level in range(len(levels_m) - 2, -1, -1):
        drawn_in = taper[level] * (levels_m[level + 1] - levels_m[level])
        for k in range(_COUNT):
            result[level, k] = max(result[level, k], result[level + 1, k] - drawn_in)
    return result


@compiled
def bridged(reach_m: Floats, levels_m: Floats, passes: int) -> Floats:
    """Cloth pulled straight over hollows; more passes span longer ones."""
    result = reach_m.copy()
    for _ in range(passes):
        for level in range(1, len(levels_m) - 1):
            share = (levels_m[level] - levels_m[level - 1]) / (levels_m[level + 1] - levels_m[level - 1])
            for k in range(_COUNT):
                chord = result[level - 1, k] + share * (result[level + 1, k] - result[level - 1, k])
                result[level, k] = max(result[level, k], chord)
    return result


@vectorised
def _reach(points: Floats, levels_m: Floats, starts: Floats, xy: Floats) -> Floats:
    reach_m = np.full((len(levels_m), _COUNT), _EMPTY, np.float32)
    for level in range(len(levels_m)):
        for crossing in range(starts[level], starts[level + 1]):
            _include(reach_m, level, f32(xy[crossing, 0]), f32(xy[crossing, 1]))
    # A bulge between two levels counts for the nearer one.
    nearest = np.searchsorted((levels_m[1:] + levels_m[:-1]) / 2, points[:, 2])
    for point in range(len(points)):
        _include(reach_m, nearest[point], points[point, 0], points[point, 1])
    return reach_m


@inlined
def _include(reach_m: Floats, level: int, x: float, y: float) -> None:
    for k in range(_COUNT):
        reach_m[level, k] = max(reach_m[level, k], x * DIRECTIONS[0, k] + y * DIRECTIONS[1, k])


@compiled
def _thickened(reach_m: Floats, levels_m: Floats, thickness_m: float) -> Floats:
    result = reach_m + f32(thickness_m)
    for level in range(len(levels_m)):
        for rise in (-1.0, -0.7, 0.7):
            source = min(max(levels_m[level] + rise * thickness_m, levels_m[0]), levels_m[-1])
            above = max(np.searchsorted(levels_m, source), 1)
            share = (source - levels_m[above - 1]) / (levels_m[above] - levels_m[above - 1])
            outward = thickness_m * np.sqrt(1 - rise * rise)
            for k in range(_COUNT):
                section = reach_m[above - 1, k] + share * (reach_m[above, k] - reach_m[above - 1, k])
                result[level, k] = max(result[level, k], section + outward)
    return result
