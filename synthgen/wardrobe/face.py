"""The head's landmarks, found on any model's surface, and the eyes."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from synthgen.arrays import Bools, Floats, Ints
from synthgen.body.anatomy import Region, anatomy_of
from synthgen.body.model import JOINT, BodyModel, Shape
from synthgen.body.stance import measuring_pose
from synthgen.geometry.meshes import Patch
from synthgen.seeding import pick
from synthgen.wardrobe import sheets
from synthgen.wardrobe.figure import OUTWARD, Figure
from synthgen.wardrobe.sheets import Sheet
from synthgen.wardrobe.tubes import grid_faces

_EYEBALL_M = 0.0135
_IRISES = {
    "dark brown": (0.025, 0.012, 0.007),
    "hazel": (0.09, 0.06, 0.02),
    "blue": (0.09, 0.14, 0.2),
    "green": (0.08, 0.11, 0.06),
}


@dataclass(frozen=True, eq=False)
class Face:
    """On the mean body. Points are from midway between the eyeballs' centres: X left, Y back, Z up."""

    points: Floats  # (S, 3), the whole surface
    in_head: Bools  # (S,)
    nose_tip: Floats
    eye_x_m: float
    eye_vertices: Ints  # (2, K), whose means carry the left and right eyeball
    eye_setback_m: float  # from those means to the eyeballs' centres
    cranium: Patch  # where hair grows or falls, without the ears


@cache
def face_of(model: BodyModel) -> Face:
    anatomy = anatomy_of(model)
    body = model.pose(Shape(model.template, model.joint_basis[0]), measuring_pose(model))
    vertices = body.vertices + anatomy.joints[0] - body.joints[0]
    surface, in_head = anatomy.vertices, anatomy.regions == Region.HEAD
    over_jaw = in_head & (surface[:, 2] > anatomy.joints[JOINT["head"], 2] - 0.03)
    nose_tip = surface[np.where(over_jaw, surface[:, 1], np.inf).argmin()]
    eye_vertices, setback_m = model.eye_vertices, 0.0
    if eye_vertices is None:
        # A closed face has no sockets: sink each eyeball until only its iris shows.
        guesses = nose_tip + np.array([[out * 0.031, 0.03, 0.038] for out in OUTWARD])
        nearest = np.linalg.norm(surface[None] - guesses[:, None], axis=2).argmin(axis=1)
        eye_vertices, setback_m = nearest[:, None], _EYEBALL_M - 0.002
    eyes = vertices[eye_vertices].mean(axis=1) + np.array([0, setback_m, 0])
    points = surface - eyes.mean(axis=0)
    x, y, z = points.T
    temple_m = np.abs(x[in_head & (z > 0.035) & (z < 0.05)]).max()
    cranium = in_head & (z > -0.16) & ((z > 0.03) | (np.abs(x) < temple_m - 0.004) & (y > 0.025))
    half_spacing_m = float(eyes[0, 0] - eyes[1, 0]) / 2
    nose_tip = nose_tip - eyes.mean(axis=0)
    return Face(
        points,
        in_head,
        nose_tip,
        half_spacing_m,
        eye_vertices,
        setback_m,
        Patch.touching(anatomy.edges, cranium),
    )


def eye_centres(figure: Figure) -> Floats:
    """(2, 3), left and right."""
    face = face_of(figure.model)
    return (
        figure.body.vertices[face.eye_vertices].mean(axis=1) + face.eye_setback_m * figure.turn("head")[:, 1]
    )


def draw_iris(rng: np.random.Generator, skin_tone: float) -> Floats:
    light = max(0.0, 1 - 3 * skin_tone)
    return np.array(
        _IRISES[pick(rng, {"dark brown": 1, "hazel": 0.1 + light, "blue": 2 * light, "green": light})]
    )


def eyeballs(figure: Figure, iris: Floats) -> list[Sheet]:
    off_axis = np.radians([110, 70, 45, 29, 26, 11, 9, 0])[:, None]
    around = np.arange(12) * np.pi / 6
    ring = np.sin(off_axis)
    ball = np.stack(
        np.broadcast_arrays(ring * np.cos(around), -np.cos(off_axis), ring * np.sin(around)), axis=-1
    )
    colours = np.array([*[(0.55, 0.48, 0.45)] * 4, 0.6 * iris, iris, *[(0.004,) * 3] * 2])
    eyes = []
    for centre in eye_centres(figure):
        values = np.zeros((ball[..., 0].size, sheets.VALUE_COUNT), np.float32)
        values[:, sheets.POSITION] = centre + _EYEBALL_M * ball.reshape(-1, 3) @ figure.turn("head").T
        values[:, sheets.TINT] = np.repeat(colours, len(around), axis=0)
        eyes.append(Sheet(values, grid_faces(len(off_axis), len(around))))
    return eyes
