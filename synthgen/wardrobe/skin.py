"""The colour of the skin at each vertex: its tone, and the lips, brows, beard and scalp."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from synthgen.arrays import Floats, vectorised
from synthgen.assets.detail import SKIN_TILE_M
from synthgen.body.anatomy import Region, anatomy_of
from synthgen.body.model import JOINT, BodyModel
from synthgen.config.base import Sex
from synthgen.geometry.filters import ramp
from synthgen.geometry.meshes import vertex_normals
from synthgen.wardrobe.face import face_of
from synthgen.wardrobe.hair import Hair, inside_hairline

# Linear albedo, from the lightest skin to the darkest in even steps.
_TONES = np.array([
    (0.68, 0.47, 0.38), (0.56, 0.35, 0.25), (0.42, 0.24, 0.15),
    (0.27, 0.14, 0.08), (0.15, 0.074, 0.042), (0.065, 0.035, 0.024),
])  # fmt: skip
_PALM = np.array([0.55, 0.33, 0.24])


@dataclass(frozen=True, eq=False)
class _Masks:
    """Each is 0 to 1 for every vertex of the surface."""

    lips: Floats
    lids: Floats
    flush: Floats
    jaw: Floats
    palms: Floats
    sunned: Floats


def as_skin(colour: Floats) -> tuple[float, Floats]:
    """The nearest tone to a linear colour, and that colour with no more cast than skin can have."""
    tones = np.linspace(0, 1, 51)
    casts = np.log(colour + 1e-4) - np.log(tone_colour(tones))
    nearest = (casts**2).sum(axis=1).argmin()
    return float(tones[nearest]), tone_colour(tones[nearest]) * np.exp(casts[nearest].clip(-0.1, 0.1))


def face_tint(rng: np.random.Generator, model: BodyModel, sex: Sex, tone: float, hair: Hair) -> Floats:
    """(S, 3): a face and scalp, for a texture whose head is plain skin of that tone."""
    on_head = ramp(anatomy_of(model).inside_m[:, Region.HEAD, None], 0.03, 0.06)
    features = skin_colours(rng, model, sex, tone, hair) / tone_colour(tone)
    return (1 + on_head * (features - 1)).astype(np.float32)


def skin_colours(rng: np.random.Generator, model: BodyModel, sex: Sex, tone: float, hair: Hair) -> Floats:
    """(S, 3) linear albedo."""
    masks, face = _masks(model), face_of(model)
    base = tone_colour(tone)
    base *= np.exp(rng.normal(0, 0.035) * np.array([0, 1, 1]) + rng.normal(0, 0.06) * np.array([0, 0, 1]))
    colours = np.tile(base.astype(np.float32), (len(face.points), 1))

    paint = partial(_paint, colours)
    paint(base * [0.84, 0.76, 0.7], masks.sunned * rng.uniform(0, 0.8))
    paint(base * [1.0, 0.76, 0.76], masks.flush * rng.uniform(0.2, 0.8))
    paint((base + _PALM) / 2, masks.palms)
    paint(base * [0.5, 0.44, 0.46], masks.lids * rng.uniform(0.5, 1))
    if sex == "male":
        paint(hair.colour * 0.8 + base * 0.1, masks.jaw * rng.choice([0.08, 0.15, 0.35, 0.6, 0.9]))
    lipstick = sex == "female" and rng.random() < 0.25
    paint(np.array([0.3, 0.04, 0.05]) if lipstick else base * [0.8, 0.5, 0.56], 0.85 * masks.lips)

    head = np.flatnonzero(face.in_head)
    points, on_head = face.points[head], colours[head]
    x, y, z = points.T
    outward = (np.abs(x) - face.eye_x_m) / 0.026
    arch_m = rng.uniform(0.019, 0.023) - 0.006 * (outward - 0.15) ** 2
    half_width_m = rng.uniform(0.003, 0.005) + 0.0015 * (sex == "male")
    brows = ramp(np.abs(z - arch_m), half_width_m + 0.002, half_width_m - 0.002) * ramp(
        np.abs(outward), 1.1, 0.7
    )
    _paint(on_head, np.minimum(0.6 * hair.colour, 0.4 * base), 0.9 * brows * (y < 0.02))
    stubble = {"bald": 0.1, "buzz_cut": 0.8}.get(hair.name, 0.95)
    _paint(on_head, hair.colour, stubble * ramp(inside_hairline(hair, points), -0.006, 0.006))
    colours[head] = on_head
    return colours


def tone_colour(tone: float | Floats) -> Floats:
    steps = np.linspace(0, 1, len(_TONES))
    return np.exp([np.interp(tone, steps, channel) for channel in np.log(_TONES).T]).T


@vectorised
def _paint(colours: Floats, colour: Floats, amounts: Floats) -> None:
    for vertex in range(len(amounts)):
        if amounts[vertex] > 0.01:
            for channel in range(3):
                colours[vertex, channel] += amounts[vertex] * (colour[channel] - colours[vertex, channel])


@cache
def _masks(model: BodyModel) -> _Masks:
    anatomy, face = anatomy_of(model), face_of(model)
    points, joints = face.points * [0, 1, 1] + np.abs(face.points) * [1, 0, 0], anatomy.joints
    folded = np.column_stack([np.abs(anatomy.vertices[:, 0]), anatomy.vertices[:, 1:]])

    def spot(
        centre: list[float] | Floats, radii_m: list[float], soft: float, among: Floats = points
    ) -> Floats:
        return ramp(np.linalg.norm((among - centre) / radii_m, axis=1), 1 + soft, 1 - soft)

    _, nose_y, nose_z = face.nose_tip
    mouth = [0, nose_y + 0.018, nose_z - 0.033]
    lips = spot(mouth, [0.025, 0.025, 0.0095], 0.2)
    cheeks = spot([0.045, -0.005, -0.035], [0.025, 0.03, 0.022], 0.9) + spot(face.nose_tip, [0.018] * 3, 0.9)
    creases = [
        spot(joints[JOINT[f"left_{name}"]], [0.07] * 3, 0.6, folded) for name in ("knee", "elbow", "hand")
    ]
    _, y, z = points.T
    under_cheek = ramp(z - (nose_z - 0.012) - 9 * np.maximum(points[:, 0] - 0.045, 0) ** 2 * 5, 0.006, -0.006)
    jaw = face.in_head * under_cheek * ramp(y, 0.07, 0.05) * ramp(z, nose_z - 0.105, nose_z - 0.085)
    hand = spot(joints[JOINT["left_hand"]], [0.11] * 3, 0.2, folded)
    inward = -vertex_normals(anatomy.vertices, model.faces)[:, 0] * np.sign(anatomy.vertices[:, 0])
    forearms = spot(joints[JOINT["left_wrist"]], [0.3] * 3, 0.3, folded) * (
        anatomy.inside_m[:, 2:4].max(axis=1) > 0
    )
    return _Masks(
        lips=lips,
        lids=spot([face.eye_x_m, -0.012, 0.001], [0.017, 0.014, 0.008], 0.5),
        flush=np.minimum(cheeks + 0.6 * sum(creases), 1),
        jaw=jaw * (1 - lips),
        palms=hand * ramp(inward, 0, 0.5),
        sunned=np.maximum(forearms, ramp(anatomy.inside_m[:, 1], -0.05, 0.02)),
    )


@cache
def detail_uv(model: BodyModel) -> Floats:
    """(F, 3, 2) for a tiling texture, which needs no UV map: each face is seen along its nearest axis."""
    corners = anatomy_of(model).vertices[model.faces]
    facing = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).argmax(axis=1)
    plane = np.array([[1, 2], [0, 2], [0, 1]])[facing]
    return (np.take_along_axis(corners, plane[:, None], axis=2) / SKIN_TILE_M).astype(np.float32)
