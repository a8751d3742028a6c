"""One view as a training example: cropped, turned, mirrored and recoloured at random."""

import cv2
import numpy as np

from synthgen.arrays import Bytes, Floats
from synthgen.body.model import JOINT_NAMES
from synthgen.body.parts import PART_NAMES
from synthgen.body.stance import twins
from synthgen.config.training import SegmenterConfig
from synthgen.geometry.filters import blurred_within
from synthgen.trainer.crops import Box, Crop, Size, box_of

CLOSE_FILL = 0.94  # of the crop that the person takes up when the segmenter looks a second time
_FAR_SHARE = 0.15  # of examples that are like its first look, at the whole photo
_NOBODY_SHARE = 0.02
_VIVID_SHARE = 0.5
_SHALLOW_FOCUS_SHARE = 0.2
_MIRRORED_PARTS, _MIRRORED_JOINTS = np.array(twins(PART_NAMES), np.uint8), twins(JOINT_NAMES)


def example(
    view: dict[str, np.ndarray],
    other: dict[str, np.ndarray],
    config: SegmenterConfig,
    rng: np.random.Generator | None,
) -> dict[str, np.ndarray]:
    """Without `rng`, the plain close crop. `masks` is 0 to 255, by how much of each pixel is covered."""
    box, parts, joints = box_of(view["person_mask"]), view["parts"], view["joints_2d"]
    crop = _draw_crop(box, config, rng) if rng else Crop.around(box, config.size, CLOSE_FILL)
    masks = np.stack(
        [crop.of(mask.view(np.uint8) * np.uint8(255)) for mask in (parts > 0, view["person_mask"])]
    )
    photo, parts = crop.of(view["rgb"]), crop.of_labels(parts)
    in_photo = ((joints >= 0) & (joints < view["rgb"].shape[1::-1])).all(axis=1)
    joints = np.where(in_photo[:, None], crop.of_points(joints), -1).astype(np.float32)
    if np.linalg.det(crop.matrix) < 0:
        parts, joints = _MIRRORED_PARTS[parts], joints[_MIRRORED_JOINTS]
    if rng:
        if rng.random() < _NOBODY_SHARE:
            photo, masks, parts = _scrap(other, config.size, rng), masks * 0, parts * 0
            joints[:] = -1
        else:
            person = masks[1].astype(np.float32) / 255
            if rng.random() < config.collage_share:
                photo = _pasted(photo, _scrap(other, config.size, rng), 1 - person)
            elif rng.random() < _SHALLOW_FOCUS_SHARE:
                room = blurred_within(photo, 1 - person, rng.uniform(0.6, 2.5))
                photo = _pasted(photo, room.astype(np.uint8), 1 - person)
            while rng.random() < config.patchwork_share:
                photo = _pasted(photo, _scrap(other, config.size, rng), person * _patch(parts, rng))
        photo = _recoloured(photo, rng)
    return {"photos": photo, "masks": masks, "parts": parts, "joints": joints}


def _draw_crop(box: Box, config: SegmenterConfig, rng: np.random.Generator) -> Crop:
    far = rng.random() < _FAR_SHARE
    fill = rng.uniform(0.35, 0.9) if far else rng.uniform(0.86, 1.0)
    mirror = -1 if rng.random() < config.flip_share else 1
    linear = _turn(config.rotation_deg * rng.triangular(-1, 0, 1)) * [mirror * rng.uniform(0.82, 1.05), 1]
    shift_px = np.array(config.size) * rng.uniform(-1, 1, 2) * ((1 - fill) / 2 + np.array([0.04, 0.01]))
    return Crop.around(box, config.size, fill).changed(linear, shift_px)


def _pasted(photo: Bytes, over: Bytes, shares: Floats) -> Bytes:
    return np.asarray(cv2.blendLinear(photo, over, 1 - shares, shares), np.uint8)


def _patch(parts: Bytes, rng: np.random.Generator) -> Floats:
    """Where a scarf, a bag or another garment might be: a tilted box somewhere below the neck."""
    patch, below = np.zeros(parts.shape, np.uint8), np.argwhere(parts > PART_NAMES.index("neck"))
    if len(below):
        size = np.exp(rng.uniform(np.log(0.03), np.log(0.45), 2)) * len(parts)
        corners = cv2.boxPoints((rng.choice(below)[::-1].tolist(), size.tolist(), rng.normal(0, 15)))
        cv2.fillConvexPoly(patch, corners.astype(np.int32), (255,), cv2.LINE_AA)
    return patch * (parts != PART_NAMES.index("head")) * np.float32(rng.uniform(0.7, 1) / 255)


def _scrap(view: dict[str, np.ndarray], size: Size, rng: np.random.Generator) -> Bytes:
    """A piece of a photo's room, turned any way. Its person is painted out, or would be learnt as a room."""
    photo = view["rgb"]
    photo = cv2.copyTo(
        np.roll(photo, photo.shape[1] // 2, 1), view["person_mask"].view(np.uint8), photo.copy()
    )
    height, width = photo.shape[:2]
    zoom = rng.uniform(1, 4)
    box = (
        rng.uniform(0, width - width / zoom),
        rng.uniform(0, height - height / zoom),
        width / zoom,
        height / zoom,
    )
    crop = Crop.around(box, size, 1).changed(_turn(90 * rng.integers(4) + rng.normal(0, 8)), np.zeros(2))
    scrap = _recoloured(crop.of(photo, cv2.BORDER_REFLECT), rng)
    if rng.random() < _VIVID_SHARE:  # real streets and clothes have more contrast than these rooms
        knots = rng.uniform(0, 255, (rng.integers(3, 8), 1)) + rng.normal(0, rng.uniform(5, 70), (1, 3))
        knots += rng.normal(0, 25, knots.shape)
        palette = cv2.resize(knots.clip(0, 255), (3, 256)).astype(np.uint8)
        scrap = palette[cv2.equalizeHist(cv2.cvtColor(scrap, cv2.COLOR_RGB2GRAY))]
    return np.asarray(cv2.GaussianBlur(scrap, (0, 0), rng.uniform(0.2, 1.2)), np.uint8)


def _recoloured(photo: Bytes, rng: np.random.Generator) -> Bytes:
    saturation = rng.uniform(0.5, 1.4)
    mixing = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(
        rng.normal(0.05, 0.12) + rng.normal(0, 0.04, (3, 1))
    )
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2))
    return np.asarray(cv2.LUT(cv2.transform(photo, mixing), curve.astype(np.uint8)), np.uint8)


def _turn(angle_deg: float) -> Floats:
    cos, sin = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
    return np.array([[cos, -sin], [sin, cos]])
