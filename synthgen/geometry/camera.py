"""A pinhole camera in OpenCV's convention."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from synthgen.arrays import Floats, compiled

FRAME_MM = 36.0  # the longer side of the film that lenses are stated for
# Columns: the image's right, down and forward directions for a level camera that looks along +Y.
_LEVEL_TO_WORLD = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


@dataclass(frozen=True)
class Camera:
    """X right, Y down, Z forward; the top-left pixel's centre is (0, 0). The world has Z up."""

    intrinsics: Floats  # (3, 3)
    world_to_camera: Floats  # (4, 4)
    width: int
    height: int

    @classmethod
    def above_origin(
        cls, height_m: float, angles_deg: Floats, lens_mm: float, width: int, height: int
    ) -> "Camera":
        """A camera that looks along +Y, turned by `angles_deg`: pitch (up), yaw (left), roll (clockwise)."""
        pitch, yaw, roll = angles_deg
        to_world = Rotation.from_euler("ZXY", [yaw, pitch, roll], degrees=True).as_matrix() @ _LEVEL_TO_WORLD
        world_to_camera = np.eye(4)
        world_to_camera[:3, :3] = to_world.T
        world_to_camera[:3, 3] = -height_m * to_world[2]
        focal_px = lens_mm / FRAME_MM * max(width, height)
        intrinsics = np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
        return cls(intrinsics, world_to_camera, width, height)

    @property
    def rotation(self) -> Floats:
        """(3, 3), world directions to camera directions."""
        return self.world_to_camera[:3, :3]

    @cached_property
    def centre_m(self) -> Floats:
        return -self.rotation.T @ self.world_to_camera[:3, 3]

    @cached_property
    def pixel_to_ray(self) -> Floats:
        """(3, 3), from (x, y, 1) in pixels to the world direction that gains one metre of depth."""
        return self.rotation.T @ np.linalg.inv(self.intrinsics)

    def project(self, points_m: Floats) -> Floats:
        """(N, 3) world points to (N, 3): x and y in pixels, and depth along the axis in metres."""
        return _project(points_m, self.intrinsics @ self.world_to_camera[:3])

    def finer(self, factor: int) -> "Camera":
        """The same view with each pixel divided `factor` times each way."""
        shift = (factor - 1) / 2
        intrinsics = np.array([[factor, 0, shift], [0, factor, shift], [0, 0, 1]]) @ self.intrinsics
        return Camera(intrinsics, self.world_to_camera, self.width * factor, self.height * factor)

    def cropped(self, rows: slice, columns: slice) -> "Camera":
        """The camera that sees only part of this one's image."""
        intrinsics = self.intrinsics.copy()
        intrinsics[:2, 2] -= columns.start, rows.start
        return Camera(intrinsics, self.world_to_camera, columns.stop - columns.start, rows.stop - rows.start)


@compiled
def _project(points_m: Floats, matrix: Floats) -> Floats:
    projected = np.empty((len(points_m), 3))
    (a, b, c, d), (e, f, g, h), (i, j, k, m) = matrix[0], matrix[1], matrix[2]
    for point in range(len(points_m)):
        x, y, z = points_m[point, 0], points_m[point, 1], points_m[point, 2]
        projected[point, 2] = depth_m = i * x + j * y + k * z + m
        projected[point, 0] = (a * x + b * y + c * z + d) / depth_m
        projected[point, 1] = (e * x + f * y + g * z + h) / depth_m
    return projected
