"""Telling light from cloth, and cloth from skin, in a photo."""

import cv2
import numpy as np

from synthgen.arrays import Bools, Floats
from synthgen.assets.colour import LUMINANCE
from synthgen.geometry.filters import blurred_within, grown
from synthgen.wardrobe.skin import as_skin, tone_colour

BLACK = 0.004  # keeps logs finite
_PAIR_SPAN, _HAND = 0.025, 0.15  # in heights of the person
_LEAST_RED = 1.25  # of skin, over its green and its blue
_SHADING_PAIRS = 30_000
_UNDERFIT = 1.15  # a regression on normals that are a little off finds too little shading
_MOST_SHADING = 0.9  # as a log
# Regressed on 151 rendered people, whose albedos are known.
_USUAL_GAIN, _USUAL_DARKEST, _GAIN_LIMITS, _CAST_SHARE = 1.35, 0.024, (1.0, 2.1), 0.4


def evened(linear: Floats, normals: Floats, usable: Bools, height_px: int) -> Floats:
    """Divided by the shading that best explains how nearby pixels of one colour differ."""
    drawn = normals.any(axis=2)
    drawn_rows = np.nonzero(drawn)[0]
    row_levels = (np.arange(len(drawn)) - drawn_rows.mean()) * (1.7 / height_px)
    rng, places = np.random.default_rng(0), np.argwhere(usable & drawn)
    first = rng.choice(places, _SHADING_PAIRS)
    second = (first + rng.normal(0, _PAIR_SPAN * height_px, first.shape)).clip(0, np.array(usable.shape) - 1)
    pairs = np.stack([first, second.astype(int)])
    rows, columns = pairs[:, (usable & drawn)[*pairs[1].T]].transpose(2, 0, 1)
    logs = np.log(linear[rows, columns] + BLACK)
    change = logs[0] - logs[1]
    terms = np.subtract(*_shading_terms(normals[rows, columns], row_levels[rows]))
    same_cloth, slopes = np.exp(-((change.std(axis=1) / 0.12) ** 2)), np.zeros(terms.shape[1])
    for _ in range(6):
        weighted = terms.T * same_cloth / (1 + ((change @ LUMINANCE - terms @ slopes) / 0.25) ** 2)
        slopes = np.linalg.solve(weighted @ terms + 3 * np.eye(len(slopes)), weighted @ (change @ LUMINANCE))
    shading = np.zeros(usable.shape, np.float32)
    shading[drawn] = _UNDERFIT * _shading_terms(normals[drawn], row_levels[drawn_rows]) @ slopes
    shading = blurred_within(shading[..., None], drawn, 0.005 * height_px) - np.median(shading[drawn])
    return linear * np.exp(-shading.clip(-_MOST_SHADING, _MOST_SHADING))


def _shading_terms(normals: Floats, level: Floats) -> Floats:
    """Light changes with the way a surface faces, and from head to foot."""
    x, y, z = np.moveaxis(normals, -1, 0)
    return np.stack(
        [x, y, z, x * x, y * y, x * y, x * z, y * z, *(level * each for each in (1, level, x, z))], axis=-1
    )


def albedo_gains(colours: Floats, face: Floats) -> Floats:
    """(3,) from a photo's levels to albedos. A photo does not say how bright or warm its light was, but
    very dark cloth hints at too little exposure, and a face of no skin's hue at a cast."""
    darkest = np.percentile(colours @ LUMINANCE, 15) + BLACK / 4
    gain = np.clip(_USUAL_GAIN * (darkest / _USUAL_DARKEST) ** -0.27, *_GAIN_LIMITS)
    cast = np.log((gain * face + BLACK) / (tone_colour(as_skin(gain * face)[0]) + BLACK))
    return (gain * np.exp(-_CAST_SHARE * (cast - cast @ LUMINANCE))).astype(np.float32)


def lit_colour(pixels: Floats) -> Floats:
    """Of the brighter pixels, since hair, glasses and shadow are darker than skin."""
    order = np.argsort(pixels @ LUMINANCE)
    return np.median(pixels[order[len(order) * 3 // 5 :]], axis=0)


def hands_on(clothes: Bools, linear: Floats, usable: Bools, skin: Floats, height_px: int) -> Bools:
    """The small islands of skin that lie partly on those pixels."""
    found, colours = usable.copy(), linear[usable]
    warm = (colours[:, 0] > _LEAST_RED * colours[:, 1:].T).all(axis=0)  # which a white print is not
    found[usable] = warm & like_skin(colours, skin, leeway=1.5)
    found = grown(grown(found, -0.002 * height_px), 0.006 * height_px)
    _, islands, boxes, _ = cv2.connectedComponentsWithStats(found.view(np.uint8))
    small = boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) < _HAND * height_px
    on_clothes = np.bincount(islands[clothes], minlength=len(boxes)) > 0.25 * boxes[:, cv2.CC_STAT_AREA]
    return grown((small & on_clothes)[islands], 0.008 * height_px)


def like_skin(colours: Floats, skin: Floats, leeway: float = 1) -> Bools:
    ratios = np.log((colours + BLACK) / (skin + BLACK))
    return (ratios.std(axis=1) < 0.15 * leeway) & (abs(ratios @ LUMINANCE) < 0.9 * leeway)
