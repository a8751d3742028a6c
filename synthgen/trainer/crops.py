"""Cutting a person out of a photo at a network's size, and putting its answer back."""

from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.arrays import Bools, Floats

Size = tuple[int, int]  # width and height
Box = tuple[float, float, float, float]  # left, top, width and height, along the pixels' edges


def box_of(mask: Bools) -> Box:
    """The whole image, if the mask is empty."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return (left, top, width, height) if width else (0, 0, mask.shape[1], mask.shape[0])


@dataclass(frozen=True)
class Crop:
    matrix: Floats  # (3, 3), from the photo's pixels to the crop's
    size: Size

    @classmethod
    def around(cls, box: Box, size: Size, fill: float) -> "Crop":
        """The box in the middle, taking up that share of the crop's width or height."""
        left, top, width, height = box
        scale = fill * min(size[0] / width, size[1] / height)
        x, y = (np.array(size) - 1) / 2 - scale * np.array([left + (width - 1) / 2, top + (height - 1) / 2])
        return cls(np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]]), size)

    def changed(self, linear: Floats, shift_px: Floats) -> "Crop":
        """With a (2, 2) map about its middle, and then a shift."""
        middle, change = (np.array(self.size) - 1) / 2, np.eye(3)
        change[:2, :2], change[:2, 2] = linear, middle - linear @ middle + shift_px
        return Crop(change @ self.matrix, self.size)

    def of(self, image: np.ndarray, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """Averaged, so that an outline keeps its place to a fraction of a pixel."""
        matrix = self.matrix
        while abs(np.linalg.det(matrix)) < 0.4 and min(image.shape[:2]) > 1:
            even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
            image, matrix = (
                cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
                matrix @ _scaling(2, 2),
            )
        return cv2.warpAffine(image, matrix[:2], self.size, borderMode=border)

    def of_labels(self, labels: np.ndarray) -> np.ndarray:
        return cv2.warpAffine(labels, self.matrix[:2], self.size, flags=cv2.INTER_NEAREST)

    def of_points(self, points: Floats) -> Floats:
        return points @ self.matrix[:2, :2].T + self.matrix[:2, 2]

    def undone(self, photo_size: Size) -> "Crop":
        """From this crop back to the photo."""
        return Crop(np.linalg.inv(self.matrix), photo_size)


def _scaling(x: float, y: float) -> Floats:
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
