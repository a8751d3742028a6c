"""Real photos: reading and segmenting them, refusing those without a whole person, and drawing on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from synthgen.arrays import Bytes
from synthgen.assets.images import read_image
from synthgen.body.model import JOINT
from synthgen.body.parts import PART_NAMES
from synthgen.body.stance import SIDES
from synthgen.config.capture import View
from synthgen.errors import SynthgenError
from synthgen.tools.preview import PART_COLOURS
from synthgen.trainer.crops import box_of
from synthgen.trainer.segmenter.using import Segmentation, Segmenter
from synthgen.trainer.widths import Line

_SEE_WHY = "If the photo is right, the segmenter is not: see what `synthgen segment --target parts` finds."
_WORKING_SIDE_PX = 1152
_SIDE_SPAN = 0.09  # between the shoulders, in heights: about half of what the front shows
_SMALLEST_PERSON = 0.25  # of the photo's height
# From the top down, with the least share of the body that each takes up from any side.
_STOREYS = {
    "head": 0.02,
    "chest upper_back": 0.02,
    "pelvis buttocks": 0.02,
    "thigh": 0.04,
    "lower_leg": 0.03,
    "foot": 0.004,
}


@dataclass(frozen=True)
class Shot:
    photo: Bytes
    found: Segmentation


def whole_person(path: Path, view: View, segmenter: Segmenter) -> Shot:
    """A side photo that shows the right side is mirrored, since models learn from the left."""
    photo = read_image(path, max_side=_WORKING_SIDE_PX)
    (found,) = segmenter([photo])
    if problem := why_not_whole(found.parts):
        raise SynthgenError(f"{path} does not show a whole person standing upright: {problem}. {_SEE_WHY}")
    if (seen := view_of(found)) != view:
        raise SynthgenError(f"{path} should be from the {view}, and seems to be from the {seen}. {_SEE_WHY}")
    if view == "side" and _faces_right(found):
        (found,) = segmenter([photo := np.ascontiguousarray(photo[:, ::-1])])
    return Shot(photo, found)


def view_of(found: Segmentation) -> View:
    left, right = (found.joints_2d[JOINT[f"{side}_shoulder"], 0] for side in SIDES)
    span = (left - right) / box_of(found.body_mask)[3]
    return "side" if abs(span) < _SIDE_SPAN else "front" if span > 0 else "back"


def _faces_right(found: Segmentation) -> bool:
    x = found.joints_2d[:, 0]
    return sum(x[JOINT[f"{side}_foot"]] - x[JOINT[f"{side}_ankle"]] for side in SIDES) > 0


def why_not_whole(parts: Bytes) -> str | None:
    _, top, _, height = box_of(parts > 0)
    if not parts.any() or height < _SMALLEST_PERSON * len(parts):
        return "no one takes up a quarter of its height"
    if top <= 0 or top + height >= len(parts):
        return f"the {'head is' if top <= 0 else 'feet are'} cut off"
    last_row = 0.0
    for names, least in _STOREYS.items():
        rows = np.nonzero(np.array([name.endswith(tuple(names.split())) for name in PART_NAMES])[parts])[0]
        if len(rows) < least * np.count_nonzero(parts) or rows.mean() < last_row:
            return f"no {names.split()[0].replace('_', ' ')} was found in its place"
        last_row = rows.mean()
    return None


def overlay(shots: Sequence[Shot], lines: Sequence[Line] = ()) -> Image.Image:
    """The photos side by side under their parts and joints, with any measured lines on the first."""
    pictures = []
    for number, shot in enumerate(shots):
        tinted = cv2.addWeighted(shot.photo, 0.55, PART_COLOURS[shot.found.parts], 0.45, 0)
        picture, stroke = (
            np.where(shot.found.body_mask[..., None], tinted, shot.photo),
            1 + len(shot.photo) // 500,
        )
        for joint in shot.found.joints_2d.round().astype(int):
            cv2.circle(picture, joint.tolist(), stroke + 1, (20, 20, 20), cv2.FILLED, cv2.LINE_AA)
        if not number:
            cv2.polylines(
                picture,
                [line.round().astype(np.int32) for line in lines],
                False,
                (255, 255, 255),
                stroke,
                cv2.LINE_AA,
            )
        scale = len(shots[0].photo) / len(picture)
        pictures.append(cv2.resize(picture, (round(picture.shape[1] * scale), len(shots[0].photo))))
    return Image.fromarray(np.hstack(pictures))
