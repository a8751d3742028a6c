"""A folder of people, and each one's photos with their masks."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import get_args

import cv2
import numpy as np

from synthgen.arrays import Bools, Bytes, Floats
from synthgen.assets.images import ImageFile, NamedBytes, images_by_name, read_image
from synthgen.config.capture import View
from synthgen.errors import SynthgenError

MAX_FILE_BYTES = 128 << 20
_VIEWS: tuple[View, ...] = get_args(View)
_WORKING_SIDE_PX = 1280
_SMALLEST_PERSON = 0.25  # of the photo's height
_FINGERPRINT_BYTES = 1 << 18

# From a photo to the dressed outline and the joints.
FindPerson = Callable[[Bytes], tuple[Bools, Floats]]


@dataclass(frozen=True, eq=False)
class Photo:
    view: View
    pixels: Bytes
    person: Bools
    known: Bools  # false where the mask says that something may hide the person
    joints: Floats | None = None  # (24, 2), where a segmenter gave them

    @cached_property
    def height_px(self) -> int:
        return cv2.boundingRect(self.person.view(np.uint8))[3]


def people_in(folder: Path) -> list[Path]:
    people = sorted(
        path for path in folder.iterdir() if path.is_dir() and not path.name.startswith((".", "__"))
    )
    if not any(_images_in(person) for person in people):
        raise SynthgenError(
            f"{folder} needs a folder for each person, such as {folder / 'person-001' / 'front.jpg'}."
        )
    return people


def files_of(person: Path, need_masks: bool) -> dict[str, Path]:
    """By role, such as `front` and `front mask`."""
    files = {}
    for role, paths in _images_in(person).items():
        if len(paths) > 1:
            raise SynthgenError(f"{paths[0].name} and {paths[1].name} could both be the {role} picture")
        if paths[0].stat().st_size > MAX_FILE_BYTES:
            raise SynthgenError(f"{paths[0].name} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        files[role] = paths[0]
    if "front" not in files:
        raise SynthgenError("there is no front.jpg")
    for view in _VIEWS:
        if need_masks and view in files and f"{view} mask" not in files:
            raise SynthgenError(f"there is no {view}.mask.png: add one, or give --segmenter")
    return files


def fingerprint_of(files: Mapping[str, Path]) -> bytes:
    """Tells one front photo from another, without reading all of 40,000."""
    with files["front"].open("rb") as file:
        return hashlib.sha256(file.read(_FINGERPRINT_BYTES)).digest()


def read_photos(files: Mapping[str, NamedBytes], find_person: FindPerson | None) -> list[Photo]:
    photos = []
    for view in (view for view in _VIEWS if view in files):
        pixels = read_image(files[view], max_side=_WORKING_SIDE_PX)
        if find_person and f"{view} mask" not in files:
            person, joints = find_person(pixels)
            photo = Photo(view, pixels, person, np.ones_like(person), joints)
        else:
            photo = Photo(view, pixels, *_read_mask(files[f"{view} mask"], pixels))
        if photo.height_px < _SMALLEST_PERSON * len(pixels):
            raise SynthgenError(f"no one takes up a quarter of the height of {files[view]}")
        if photo.person[0].any():
            raise SynthgenError(f"the head is cut off in {files[view]}, or its mask is not white on black")
        photos.append(photo)
    return photos


def _images_in(person: Path) -> dict[str, list[Path]]:
    roles = [role for view in _VIEWS for role in (view, f"{view} mask")]
    return {name: paths for name, paths in images_by_name(person).items() if name in roles}


def _read_mask(file: ImageFile, photo: Bytes) -> tuple[Bools, Bools]:
    """The brightest level, or an opaque pixel, is the person; patches of half that level are unknown."""
    pixels, (height, width) = read_image(file, alpha=True, max_side=_WORKING_SIDE_PX), photo.shape[:2]
    if abs(pixels.shape[1] / pixels.shape[0] * height / width - 1) > 0.01:
        raise SynthgenError(f"{file} has another shape than its photo when both are upright")
    levels = pixels[..., 3] if pixels.shape[2] == 4 else pixels.max(axis=2)
    shares = cv2.resize(levels / np.float32(max(levels.max(), 1)), (width, height))
    block = np.ones((5, 5), np.uint8)
    grey = cv2.morphologyEx((abs(shares - 0.5) < 0.1).view(np.uint8), cv2.MORPH_OPEN, block)
    unknown = cv2.dilate(grey, block).view(bool)
    person = cv2.morphologyEx((shares > 0.5).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return person.view(bool) & ~unknown, ~unknown
