"""Rooms made from the user's panoramas and photos, which have no depth of their own.

The picture is cast from its camera onto a box, so the floor is right and all else is flat.
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from synthgen.arrays import Bytes, Floats
from synthgen.assets.colour import srgb_to_linear
from synthgen.backgrounds import plates
from synthgen.backgrounds.probes import (
    PROBE_COLUMNS,
    PROBE_POSITIONS_M,
    PROBE_ROWS,
    Shell,
    look_up,
    panorama_directions,
)
from synthgen.backgrounds.room import Survey
from synthgen.geometry.camera import FRAME_MM

_SHELL = Shell((-3.0, -3.0, 0.0), (3.0, 4.2, 3.0))
_LENS_M = np.array([0, 0, 1.4], np.float32)
_HEADINGS = 16
# How far a photo reaches above and below level. It is enlarged, if need be, to fill the widest lens.
_PHOTO_SLOPES = (0.8, 1.6)
_CLIPPED_GAIN = 6.0  # A photo's whites are lamps and windows, brighter than it could record.


def survey_panorama(panorama: Floats) -> Survey:
    """From a linear equirectangular picture, turned so that people stand on its plainest floor."""
    panorama = np.roll(panorama, _plainest_turn_px(panorama), axis=1)
    return _survey(partial(look_up, panorama), panorama)


def survey_photo(photo: Bytes, lens_mm: float | None) -> Survey:
    """From an sRGB photo taken level. It is mirrored beyond its edges, and all round for the light."""
    true_slope = FRAME_MM / 2 / lens_mm * len(photo) / max(photo.shape) if lens_mm else 0
    rows = 2 * int(np.clip(true_slope, *_PHOTO_SLOPES) * plates.PIXELS_PER_RAD)
    size = int(np.clip(photo.shape[1] * rows / len(photo), 1, 8 * rows)), rows
    resampling = cv2.INTER_AREA if len(photo) > rows else cv2.INTER_CUBIC
    linear = srgb_to_linear(cv2.resize(photo, size, interpolation=resampling))

    def colours(directions: Floats) -> Floats:
        x, y, z = np.moveaxis(directions, -1, 0)
        pixels_per_m = plates.PIXELS_PER_RAD / np.maximum(np.abs(y), 0.3 * np.hypot(x, z))
        column, row = (size[0] - 1) / 2 + x * pixels_per_m, (rows - 1) / 2 - z * pixels_per_m
        return np.asarray(cv2.remap(linear, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))

    directions = panorama_directions(4 * PROBE_ROWS)
    light = colours(directions)
    light *= 1 + _CLIPPED_GAIN * light.min(axis=-1, keepdims=True) ** 8
    # Surfaces reflect only part of their light: the rest is taken to come from above.
    light += light.mean(axis=(0, 1)) * 3 * np.maximum(directions[..., 2:], 0)
    return _survey(colours, light)


def _survey(colours: Callable[[Floats], Floats], panorama: Floats) -> Survey:
    rays = plates.plate_rays()
    points_m = [_SHELL.reached_m(np.array([0, 0, z], np.float32), rays) for z in plates.PLATE_HEIGHTS_M]
    light = cv2.resize(panorama, (PROBE_COLUMNS, PROBE_ROWS), interpolation=cv2.INTER_AREA) + 1e-6
    lit_from_m = [_SHELL.reached_m(position, panorama_directions()) for position in PROBE_POSITIONS_M]
    return Survey(
        plates=[colours(points - _LENS_M) for points in points_m],
        nearness=[1 / np.hypot(points[..., 0], points[..., 1]) for points in points_m],
        probes=np.stack([look_up(light, points - _LENS_M) for points in lit_from_m]),
        shell=_SHELL,
    )


def _plainest_turn_px(panorama: Floats) -> int:
    """Furniture where the person stands would be flattened under their feet."""
    small = cv2.resize(panorama, (4 * PROBE_COLUMNS, 4 * PROBE_ROWS), interpolation=cv2.INTER_AREA)
    brightness = np.log(small + 1e-3 * small.mean() + 1e-9)
    floor_m = np.stack(np.meshgrid(np.linspace(-1, 1, 24), np.linspace(1.2, 3.8, 32), [0.0]), -1)[:, :, 0]
    turned = (np.roll(brightness, turn * small.shape[1] // _HEADINGS, axis=1) for turn in range(_HEADINGS))
    unevenness = [look_up(candidate, floor_m - _LENS_M).std(axis=(0, 1)).sum() for candidate in turned]
    return int(np.argmin(unevenness)) * panorama.shape[1] // _HEADINGS
