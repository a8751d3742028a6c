"""Drawing a phone's place and a spot for the person, such that every view shows enough of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from synthgen.arrays import Floats
from synthgen.config.capture import MAX_STANDING_X_M, STANDING_Y_LIMITS_M, CameraConfig
from synthgen.config.root import ImageConfig
from synthgen.errors import SynthgenError
from synthgen.geometry.camera import FRAME_MM, Camera
from synthgen.population.mixture import Mixture
from synthgen.wardrobe.figure import Figure

# Share; then the mean and the spread of pitch, yaw and roll in degrees and of height in metres.
PHONE_PLACES = {
    "held at eye level": (0.27, (-11, 0, 0, 1.47), (4, 5, 2, 0.1)),
    "held at the chest": (0.28, (-7, 0, 0, 1.22), (4, 5, 2, 0.12)),
    "propped on furniture": (0.3, (2, 0, 0, 0.92), (5, 6, 1.2, 0.12)),
    "careless": (0.15, (-2, 0, 0, 1.2), (10, 10, 8, 0.25)),
}
_SHARES, _MEANS, _SPREADS = (np.array(column) for column in zip(*PHONE_PLACES.values(), strict=True))
_MIXTURE = Mixture(_SHARES, _MEANS, np.array([np.diag(spread**2) for spread in _SPREADS]))

_WHOLE_PERSON_SHARE = 0.85
_FILL = (0.6, 0.98)  # of the image's height, that a person would take up
_HAIR_M = 0.05
_MARGIN = 0.012  # of the image's height
_TRIES = 150


@dataclass(frozen=True)
class Placement:
    """Where a figure's frame lies in the world."""

    position_m: Floats  # (3,), on the floor
    heading_deg: float

    def apply(self, points: Floats) -> Floats:
        cos, sin = np.cos(np.radians(self.heading_deg)), np.sin(np.radians(self.heading_deg))
        turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], points.dtype)
        return points @ turn + self.position_m.astype(points.dtype)


@dataclass(frozen=True)
class Setup:
    cluster: int
    cameras: list[Camera]
    placements: list[Placement]


def draw_setup(
    rng: np.random.Generator,
    config: CameraConfig,
    image: ImageConfig,
    fitted: Mixture | None,
    figures: Sequence[Figure],
    turns_deg: Floats,
) -> Setup:
    """One camera and placement for each figure, which is turned that far from facing the lens."""
    mixture, centred = fitted or _MIXTURE, config.framing == "whole_centred"
    lens_mm = float(rng.choice(config.lenses_mm))
    outlines = [_outlines(figure) for figure in figures]
    stature_m = outlines[0][0][:, 2].max()
    # Settle for less of the person only if the limits leave no way to show more.
    first = 0 if centred or rng.random() < _WHOLE_PERSON_SHARE else 1
    for extent in np.repeat([0, 0, 0] if centred else [first, 1, 2], _TRIES):
        cluster, drawn = mixture.draw(rng)
        angles_deg, height_m = _truncated(rng, drawn, config)
        y = np.clip(stature_m * lens_mm / FRAME_MM / rng.uniform(*_FILL), *STANDING_Y_LIMITS_M)
        x = -y * np.tan(np.radians(angles_deg[1] + rng.normal(0, 2)))
        if abs(x) > MAX_STANDING_X_M:
            continue
        setup = Setup(cluster, [], [])
        for turn_deg, outline in zip(turns_deg, outlines, strict=True):
            placement = _step(rng, x, y, turn_deg)
            points, limit_deg = placement.apply(outline[extent]), config.max_angle_deg
            shaken_deg = (angles_deg + rng.normal(0, 0.5, 3)).clip(-limit_deg, limit_deg)
            aimed = partial(
                Camera.above_origin, height_m, lens_mm=lens_mm, width=image.width, height=image.height
            )
            if centred:
                shaken_deg = _centred_on(points[:-2], aimed, shaken_deg)  # not on the room left for hair
            camera = aimed(shaken_deg)
            if np.abs(shaken_deg).max() > limit_deg or not _shows(camera, points):
                break
            setup.cameras.append(camera)
            setup.placements.append(placement)
        else:
            return setup
    raise SynthgenError(
        f"No camera within the limits under `camera` frames a person of {stature_m:.2f} m with a "
        f"{lens_mm:g} mm lens. Widen camera.height_m or camera.max_angle_deg, or use a wider lens."
    )


def _truncated(rng: np.random.Generator, drawn: Floats, config: CameraConfig) -> tuple[Floats, float]:
    """A value past its limits is drawn again evenly within them, which works for the narrowest limits too."""
    low, high = ([sign * config.max_angle_deg] * 3 + [config.height_m[sign > 0]] for sign in (-1, 1))
    values = np.where((drawn < low) | (drawn > high), rng.uniform(low, high), drawn)
    return values[:3], float(values[3])


def _step(rng: np.random.Generator, x: float, y: float, turn_deg: float) -> Placement:
    """People shift a little as they turn between photos."""
    x = np.clip(x + rng.normal(0, 0.02), -MAX_STANDING_X_M, MAX_STANDING_X_M)
    y = np.clip(y + rng.normal(0, 0.03), *STANDING_Y_LIMITS_M)
    return Placement(np.array([x, y, 0]), turn_deg - np.degrees(np.arctan2(x, y)))


def _outlines(figure: Figure) -> list[Floats]:
    """Points to keep in frame for the whole person, from the knees up, and that without the arms."""
    vertices = figure.body.vertices[: figure.model.surface_count]
    crown = vertices[vertices[:, 2].argmax()] + np.array([[0, y, _HAIR_M] for y in (-0.06, 0.06)])
    whole = np.concatenate([vertices[::23], crown])
    upper = whole[whole[:, 2] > min(figure.joint("left_knee")[2], figure.joint("right_knee")[2]) - 0.1]
    return [whole, upper, upper[np.abs(upper[:, 0]) < 0.25]]


def _centred_on(points: Floats, aimed: Callable[[Floats], Camera], angles_deg: Floats) -> Floats:
    """The pitch and yaw, with the same roll, that put the middle of the points' box in the image's."""
    for _ in range(5):
        camera = aimed(angles_deg)
        pixels = camera.project(points)[:, :2]
        x, y, z = camera.pixel_to_ray @ [*(pixels.min(axis=0) + pixels.max(axis=0)) / 2, 1]
        angles_deg = np.array([*np.degrees(np.arctan2([z, -x], [np.hypot(x, y), y])), angles_deg[2]])
    return angles_deg


def _shows(camera: Camera, points: Floats) -> bool:
    margin_px = _MARGIN * camera.height
    pixels = camera.project(points)[:, :2]
    return bool(
        (pixels > margin_px).all()
        and (pixels < np.array([camera.width, camera.height]) - 1 - margin_px).all()
    )
