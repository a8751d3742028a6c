"""A body in the measuring pose, drawn as a mannequin in sportswear with its rings on it."""

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

from synthgen.arrays import Bytes, Floats, Ints
from synthgen.body.model import BodyModel
from synthgen.body.parts import PART_NAMES, part_scores
from synthgen.body.rings import ring_outlines
from synthgen.body.standing import measuring_mesh
from synthgen.geometry.camera import FRAME_MM, Camera
from synthgen.geometry.meshes import unit, vertex_normals
from synthgen.labels.images import part_image
from synthgen.labels.rasteriser import Raster
from synthgen.scene.description import PartScores

Colour = tuple[int, int, int]

_PLASTIC, _TOP, _SHORTS, _TAPE = (150, 157, 172), (22, 108, 140), (52, 66, 120), (255, 224, 130)
_WORN_ON = dict.fromkeys(("chest", "back", "abdomen", "shoulder"), _TOP) | dict.fromkeys(
    ("pelvis", "buttocks", "thigh"), _SHORTS
)
_PART_COLOURS = np.array([_WORN_ON.get(name.rpartition("_")[2], _PLASTIC) for name in PART_NAMES])
_TO_LIGHT = unit(np.array([-0.45, -0.7, 0.55]))
_DISTANCE_M, _ABOVE_M = 6.0, 1.2  # from above, rings read as ellipses
_OVERSAMPLING = 2
_SMOOTHING_STEPS = 24


def draw_mannequin(
    model: BodyModel, betas: Floats, turn_deg: float, size: tuple[int, int], backdrop: Colour
) -> Bytes:
    """(height, width, 3) RGB for `size` = (width, height), the body turned `turn_deg` from facing us."""
    width, height = (side * _OVERSAMPLING for side in size)
    upright, faces = measuring_mesh(model, betas)[0], model.faces
    stature_m = float(upright[:, 2].max())
    lens_mm = FRAME_MM * _DISTANCE_M / (1.09 * stature_m) * height / max(width, height)
    pitch_deg = -np.degrees(np.arctan2(_ABOVE_M, _DISTANCE_M))
    camera = Camera.above_origin(
        0.49 * stature_m + _ABOVE_M, np.array([pitch_deg, 0, 0]), lens_mm, width, height
    )
    turn = Rotation.from_euler("z", turn_deg, degrees=True).as_matrix()

    def placed(points: Floats) -> Floats:
        return (points @ turn.T + [0, _DISTANCE_M, 0]).astype(np.float32)

    vertices = placed(upright)
    raster = Raster.empty(camera).draw(vertices, faces)
    normals = unit(raster.interpolate(faces, _smooth_normals(vertices, faces)))
    light = 0.38 + 0.62 * np.clip(normals @ _TO_LIGHT, 0, 1)
    colours = _PART_COLOURS[part_image(raster, faces, PartScores(part_scores(model)))] * light[..., None]
    image = np.where(raster.face_ids[..., None] >= 0, colours, backdrop).astype(np.uint8)
    for outline in ring_outlines(model, betas):
        _draw_visible(image, raster, placed(outline))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)


def _smooth_normals(vertices: Floats, faces: Ints) -> Floats:
    """Blurred, so that the surface reads as moulded plastic and cloth rather than skin."""
    neighbours = csr_array((np.ones(faces.size), (faces.ravel(), np.roll(faces, 1, axis=1).ravel())))
    normals = vertex_normals(vertices, faces)
    for _ in range(_SMOOTHING_STEPS):
        normals = unit(normals + neighbours @ normals / 6)
    return normals


def _draw_visible(image: Bytes, raster: Raster, outline: Floats) -> None:
    """The parts of a closed (K, 3) line that the body does not hide."""
    steps = np.linspace(0, 1, 8, endpoint=False)[None, :, None]
    points = (outline[:-1, None] + np.diff(outline, axis=0)[:, None] * steps).reshape(-1, 3)
    projected = raster.camera.project(np.vstack([points, outline[-1:]]))
    pixels = np.rint(projected[:, :2]).astype(np.int32)
    x, y = np.clip(pixels, 0, [image.shape[1] - 1, image.shape[0] - 1]).T
    seen = (projected[:, 2] - 0.012) * raster.inverse_depth[y, x] < 1
    segments = np.stack([pixels[:-1], pixels[1:]], axis=1)[seen[:-1] & seen[1:]]
    cv2.polylines(image, list(segments), False, _TAPE, 1, cv2.LINE_AA)
