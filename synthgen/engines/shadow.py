"""The shadow that a person casts on the room, from the room's light and depth."""

import cv2
import numpy as np

from synthgen.arrays import Floats, f32, vectorised
from synthgen.assets.colour import LUMINANCE
from synthgen.engines.lights import Occlusion, onto_map
from synthgen.scene.description import Scene

_ROWS = 144  # the shadow is soft, so it is computed at this height whatever the photo's
_REACH_M = 3.0
_BOUNCED = 0.12  # of the light that a person blocks, comes back off them
_FLOOR_M = 0.04
_SOLE_M = 0.025
_CONTACT_CELL_M, _CONTACT_SIGMA_M, _CONTACT_MARGIN_M = 0.01, 0.017, 0.06


def shadowed_background(scene: Scene, occlusion: Occlusion) -> Floats:
    """(H, W, 3) radiance of the room with the person's shadow in it."""
    camera, background, lights = scene.camera, scene.background, occlusion.lights
    size = (round(_ROWS * camera.width / camera.height), _ROWS)
    depth_m = cv2.resize(background.depth_m, size, interpolation=cv2.INTER_LINEAR)
    across, down = camera.width / size[0], camera.height / size[1]
    to_ray = camera.pixel_to_ray @ [[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]]
    # The floor takes each light by its height. Walls and furniture roughly face the person.
    on_floor = np.maximum(lights.directions[0, :, 2], 0) * (lights.power[0] @ LUMINANCE)
    on_wall = lights.power[1] @ LUMINANCE
    shares = np.stack([on_floor / on_floor.sum(), on_wall / on_wall.sum()]) * (1 - _BOUNCED)
    origin_m = camera.centre_m - occlusion.centre_m
    lit = _lit(
        depth_m,
        to_ray,
        origin_m,
        _FLOOR_M - occlusion.centre_m[2],
        lights.frames,
        occlusion.depth_maps_m,
        shares,
    )
    gains = cv2.resize(cv2.GaussianBlur(lit, (0, 0), 0.8), (camera.width, camera.height))
    _darken_around_soles(gains, scene)
    return _scaled(background.radiance, gains)


def _darken_around_soles(gains: Floats, scene: Scene) -> None:
    """In place. The crease where a sole meets the floor is too fine for the lights' depth maps."""
    vertices, camera = scene.geometry[0], scene.camera
    low = vertices[vertices[:, 2] < max(_SOLE_M, vertices[:, 2].min() + 0.001)]
    corner_m = low[:, :2].min(axis=0) - _CONTACT_MARGIN_M
    cells = ((low[:, :2] - corner_m) / _CONTACT_CELL_M).astype(np.int32)
    size = cells.max(axis=0) + round(_CONTACT_MARGIN_M / _CONTACT_CELL_M)
    soles: Floats = np.zeros(size[::-1], np.float32)
    soles[cells[:, 1], cells[:, 0]] = 1
    soles = cv2.morphologyEx(soles, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    blocked = np.minimum(1.5 * cv2.GaussianBlur(soles, (0, 0), _CONTACT_SIGMA_M / _CONTACT_CELL_M), 0.85)

    (x, y), step = corner_m + _CONTACT_CELL_M / 2, _CONTACT_CELL_M
    cell_to_world = np.array([[step, 0, x], [0, step, y], [0, 0, 0], [0, 0, 1]])
    to_pixel = camera.intrinsics @ camera.world_to_camera[:3] @ cell_to_world
    outline = to_pixel @ [[0, size[0], 0, size[0]], [0, 0, size[1], size[1]], [1, 1, 1, 1]]
    left, top = np.maximum((outline[:2] / outline[2]).min(axis=1), 0).astype(int)
    right, bottom = np.maximum((outline[:2] / outline[2]).max(axis=1), 0).astype(int) + 1
    if (region := gains[top:bottom, left:right]).size:
        to_region = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ to_pixel
        region *= 1 - cv2.warpPerspective(blocked, to_region, region.shape[::-1])


@vectorised
def _lit(
    depth_m: Floats,
    to_ray: Floats,
    origin_m: Floats,
    floor_m: float,
    frames: Floats,
    maps_m: Floats,
    shares: Floats,
) -> Floats:
    rows, columns = depth_m.shape
    points, pixels, count = np.empty((3, depth_m.size), np.float32), np.empty(depth_m.size, np.int32), 0
    for row in range(rows):
        for column in range(columns):
            for axis in range(3):
                ray = to_ray[axis, 0] * column + to_ray[axis, 1] * row + to_ray[axis, 2]
                points[axis, count] = origin_m[axis] + ray * depth_m[row, column]
            pixels[count] = row * columns + column
            count += points[0, count] ** 2 + points[1, count] ** 2 < _REACH_M**2
    points = points[:, :count].copy()
    is_floor = points[2] < floor_m
    blocked = np.zeros(count, np.float32)
    texels, depths_m = np.empty(count, np.uint32), np.empty(count, np.float32)
    for light in range(len(frames)):
        if frames[light, 2, 2] < -0.1:
            continue
        onto_map(points, frames[light], texels, depths_m)
        depth_map, on_floor, on_wall = (
            maps_m[light],
            f32(shares[0, light]),
            f32(shares[1, light]),
        )
        for point in range(count):
            if depth_map[texels[point]] > depths_m[point]:
                blocked[point] += on_floor if is_floor[point] else on_wall
    lit = np.ones(depth_m.size, np.float32)
    for point in range(count):
        fade = min((_REACH_M**2 - points[0, point] ** 2 - points[1, point] ** 2) / 4, 1)
        lit[pixels[point]] = 1 - fade * blocked[point]
    return lit.reshape(rows, columns)


@vectorised
def _scaled(radiance: Floats, gains: Floats) -> Floats:
    scaled, flat, flat_gains = np.empty(radiance.size, np.float32), radiance.reshape(-1), gains.reshape(-1)
    for pixel in range(len(flat_gains)):
        for channel in range(3):
            scaled[3 * pixel + channel] = flat[3 * pixel + channel] * flat_gains[pixel]
    return scaled.reshape(radiance.shape)
