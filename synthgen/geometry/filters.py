"""Masks, blurs and soft edges."""

import cv2
import numpy as np

from synthgen.arrays import Bools, Floats, Ints, compiled


def hull(points: Floats, shape: tuple[int, ...]) -> Bools:
    corners: Ints = cv2.convexHull(points.round().astype(np.int32))
    return cv2.fillConvexPoly(np.zeros(shape, np.uint8), corners, (1,)).view(bool)


def disc(radius_px: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius_px) + 1,) * 2)


def grown(mask: Bools, by_px: float) -> Bools:
    return (cv2.dilate if by_px > 0 else cv2.erode)(mask.view(np.uint8), disc(abs(by_px))).view(bool)


def blurred(image: Floats, sigma_px: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma_px).reshape(image.shape)


def blurred_within(image: Floats, mask: Bools | Floats, sigma_px: float) -> Floats:
    """No pixel outside the mask counts."""
    share = mask[..., None].astype(np.float32)
    return blurred(image * share, sigma_px) / blurred(share, sigma_px).clip(1e-6)


@compiled
def ramp(values: Floats, start: float, end: float) -> Floats:
    """0 at `start`, easing to 1 at `end`."""
    share = np.minimum(np.maximum((values - start) / (end - start), 0), 1)
    return share * share * (3 - 2 * share)
