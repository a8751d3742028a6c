"""The shapes that all scenery is made of. Lengths are in metres and angles in degrees.

A piece stands on z = 0 with its back at y = 0, faces +Y, and is centred on x = 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from synthgen.arrays import Floats, Ints
from synthgen.assets.colour import hex_to_linear

Colour = tuple[float, ...]  # linear RGB
Point = Sequence[float] | Floats
Span = tuple[float, float]


def rgb(code: str) -> Colour:
    """From six hexadecimal digits of sRGB."""
    return tuple(hex_to_linear(code).tolist())


def around(size: float, centre: float = 0.0) -> Span:
    return centre - size / 2, centre + size / 2


@dataclass(frozen=True, eq=False)
class Texture:
    """Linear (H, W, 3) images that repeat every `width_m`."""

    albedo: Floats
    width_m: float = 1.0
    normal: Floats | None = None
    roughness: Floats | None = None


@dataclass(frozen=True)
class Finish:
    colour: Colour = (1.0, 1.0, 1.0)  # multiplies the texture
    texture: Texture | None = None
    roughness: float = 1.0  # 1 has no gloss at all
    metallic: bool = False
    translucency: float = 0.0
    glow: float = 0.0  # emitted radiance, as a multiple of the colour


@dataclass(frozen=True, eq=False)
class Part:
    finish: Finish
    vertices: Floats  # (N, 3)
    quads: Ints  # (F, 4)
    uv_m: Floats  # (F, 4, 2)
    smooth: bool


@dataclass(frozen=True, eq=False)
class Lamp:
    """It lights the scene but is not seen in photos. A panel or the sun shines along `axes[:, 1]`."""

    kind: Literal["bulb", "panel", "sun"]
    power: float  # Blender's watts; irradiance for the sun
    kelvin: float
    size_m: Span = (0.1, 0.1)
    position_m: Floats = field(default_factory=lambda: np.zeros(3))
    axes: Floats = field(default_factory=lambda: np.eye(3))


def rotation(turn: float = 0.0, tilt: float = 0.0, roll: float = 0.0) -> Floats:
    """(3, 3). `turn` is about Z; a positive `tilt` leans the top back; `roll` is about Y."""
    return Rotation.from_euler("ZXY", [turn, tilt, roll], degrees=True).as_matrix()


class Piece:
    """Parts and lamps that move together. Each method adds to the piece and returns it."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.lamps: list[Lamp] = []

    def bounds(self) -> tuple[Floats, Floats]:
        vertices = np.vstack([part.vertices for part in self.parts])
        return vertices.min(axis=0), vertices.max(axis=0)

    def add(
        self, other: "Piece", at: Point = (0, 0, 0), turn: float = 0, tilt: float = 0, roll: float = 0
    ) -> "Piece":
        axes, shift = rotation(turn, tilt, roll), np.asarray(at, float)
        self.parts += [replace(part, vertices=part.vertices @ axes.T + shift) for part in other.parts]
        self.lamps += [
            replace(lamp, position_m=axes @ lamp.position_m + shift, axes=axes @ lamp.axes)
            for lamp in other.lamps
        ]
        return self

    def light(self, lamp: Lamp, at: Point = (0, 0, 0), turn: float = 0, tilt: float = 0) -> "Piece":
        self.lamps.append(replace(lamp, position_m=np.asarray(at, float), axes=rotation(turn, tilt)))
        return self

    def box(self, finish: Finish, x: Span, y: Span, z: Span, bevel: float = 0.004) -> "Piece":
        return self._rounded(finish, np.sort([x, y, z]), bevel, _BEVELLED if bevel else _SQUARE)

    def cushion(
        self, finish: Finish, x: Span, y: Span, z: Span, radius: float = 0.04, pinch: float = 0.15
    ) -> "Piece":
        """A soft box, thinner at its rim by the share `pinch`."""
        return self._rounded(finish, np.sort([x, y, z]), radius, _SOFT, pinch)

    def lathe(
        self, finish: Finish, profile: Sequence[Span], at: Point = (0, 0, 0), sides: int = 16
    ) -> "Piece":
        """`profile` holds (radius, height) pairs."""
        radius, height = np.transpose(profile)[..., None]
        angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)
        ring = np.broadcast_arrays((radius + 1e-4) * np.cos(angle), (radius + 1e-4) * np.sin(angle), height)
        return self.sheet(finish, np.stack(ring, -1) + np.array(at), closed=True)

    def rod(self, finish: Finish, start: Point, end: Point, radius: float, taper: float = 1) -> "Piece":
        along = np.subtract(end, start)
        length = float(np.linalg.norm(along))
        profile = [(0, 0), (radius, 0), (radius * taper, length), (0, length)]
        (part,) = Piece().lathe(finish, profile, sides=8 if radius < 0.06 else 20).parts
        axes = rotation(np.degrees(np.arctan2(along[0], -along[1])), np.degrees(np.arccos(along[2] / length)))
        self.parts.append(replace(part, vertices=part.vertices @ axes.T + np.array(start)))
        return self

    def sheet(self, finish: Finish, points: Floats, closed: bool = False) -> "Piece":
        """A smooth surface through a (rows, columns, 3) grid; `closed` joins the last column to the first."""
        ids = np.arange(points.size // 3).reshape(points.shape[:2])
        ids = np.hstack([ids, ids[:, :1]]) if closed else ids
        vertices = points.reshape(-1, 3)
        down, across = (np.linalg.norm(np.diff(vertices[ids], axis=k), axis=-1).mean(1 - k) for k in (0, 1))
        uv_m = np.stack(np.meshgrid(np.cumsum([0, *across]), np.cumsum([0, *down])), -1)
        self.parts.append(Part(finish, vertices, _cells(ids), _cells(uv_m), smooth=True))
        return self

    def cards(self, finish: Finish, corners: Sequence[Point] | Floats) -> "Piece":
        """Loose (N, 4, 3) quadrilaterals, each showing the whole of a texture one metre wide."""
        vertices = np.asarray(corners).reshape(-1, 3)
        quads = np.arange(len(vertices)).reshape(-1, 4)
        uv_m = np.broadcast_to([(0.0, 0), (1, 0), (1, 1), (0, 1)], (len(quads), 4, 2))
        self.parts.append(Part(finish, vertices, quads, uv_m, smooth=False))
        return self

    def panel(self, finish: Finish, x: Span, y: float, z: Span) -> "Piece":
        return self.cards(finish, [(x[1], y, z[0]), (x[0], y, z[0]), (x[0], y, z[1]), (x[1], y, z[1])])

    def frame(self, finish: Finish, x: Span, y: Span, z: Span, bar: float) -> "Piece":
        """Four bars just inside an upright rectangle."""
        for span in ((x[0], x[0] + bar), (x[1] - bar, x[1])):
            self.box(finish, span, y, z)
        for span in ((z[0], z[0] + bar), (z[1] - bar, z[1])):
            self.box(finish, (x[0] + bar, x[1] - bar), y, span)
        return self

    def legs(
        self, finish: Finish, x: Span, y: Span, height: float, radius: float, splay: float = 0
    ) -> "Piece":
        for across, out_x in zip(x, (-splay, splay), strict=True):
            for deep, out_y in zip(y, (-splay, splay), strict=True):
                self.rod(finish, (across, deep, height), (across + out_x, deep + out_y, 0), radius, 0.7)
        return self

    def _rounded(
        self, finish: Finish, spans: Floats, radius: float, stations: tuple[Span, ...], pinch: float = 0
    ) -> "Piece":
        anchors, outward, quads, uv_axes = _cube(stations)
        half = (spans[:, 1] - spans[:, 0]) / 2
        radius = min(radius, 0.95 * half.min())
        offsets = anchors * (half - radius) + outward * radius
        thin = half.argmin()
        if pinch:
            fullness = np.abs(np.prod(1 - np.delete(offsets / half, thin, 1) ** 2, axis=1)) ** 0.5
            offsets[:, thin] *= 1 - pinch * (1 - fullness)
        vertices = offsets + spans.mean(axis=1)
        uv_m = vertices[quads[:, :, None], uv_axes[:, None, :]]
        self.parts.append(Part(finish, vertices, quads, uv_m, smooth=stations is _SOFT))
        return self


# Stations along each axis of a rounded box: (place on its inner core, lean of the normal).
_SQUARE = ((-1.0, -1.0), (1.0, 1.0))
_BEVELLED = ((-1.0, -1.0), (-1.0, 0.0), (1.0, 0.0), (1.0, 1.0))
_SOFT = ((-1.0, -1.0), (-1, -0.4), *((at, 0.0) for at in (-1, -0.7, 0, 0.7, 1)), (1, 0.4), (1.0, 1.0))


@cache
def _cube(stations: tuple[Span, ...]) -> tuple[Floats, Floats, Ints, Ints]:
    """Each vertex's anchor and normal, the quads, and the two axes that each quad takes its UVs from."""
    lattice = np.arange(len(stations) ** 3).reshape((len(stations),) * 3)
    sides, uv_axes = [], []
    for axis in range(3):
        for end in (0, -1):
            cells = _cells(lattice.take(end, axis))
            sides.append(cells[:, ::-1] if (end == 0) == (axis == 1) else cells)
            uv_axes += [np.delete([0, 1, 2], axis)] * len(cells)
    used, quads = np.unique(np.ravel(sides), return_inverse=True)
    anchors, leans = np.array(stations)[np.column_stack(np.unravel_index(used, lattice.shape))].transpose(
        2, 0, 1
    )
    return (
        anchors,
        leans / np.linalg.norm(leans, axis=1, keepdims=True),
        quads.reshape(-1, 4),
        np.array(uv_axes),
    )


def _cells(grid: np.ndarray) -> np.ndarray:
    """(R, C, ...) values at a grid's points, to (cells, 4, ...) values at its cells' corners."""
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    return corners.reshape(-1, *corners.shape[2:])
