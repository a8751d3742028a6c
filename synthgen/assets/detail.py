"""Fine detail for skin and hair, which a colour multiplies."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter, map_coordinates

from synthgen.arrays import Floats
from synthgen.assets.holdout import side_of
from synthgen.assets.noise import clouds, scatter, tiling_noise
from synthgen.assets.patterns import TILE_PX
from synthgen.assets.shipped import shipped_image
from synthgen.scene.surfaces import Material
from synthgen.seeding import pick

SKIN_TILE_M = 0.4
HAIR_TILE_M = 0.2

# Per cent of people; then the strength of mottling, and the freckles and moles on one tile.
SKINS = {
    "clear": (22, 0.7, 0, 2),
    "even": (22, 1.0, 40, 5),
    "mottled": (18, 1.6, 60, 4),
    "moles": (16, 1.0, 120, 22),
    "freckled": (12, 1.1, 1800, 6),
    "weathered": (10, 2.0, 700, 14),
}
# How far the strands swing sideways, in pixels, and how many times along one tile.
STRAIGHT_HAIR = {"sleek": (0.6, 1), "straight": (1.5, 1), "tousled": (3.5, 2)}
CURLY_HAIR = {"wavy": (6.0, 4), "curly": (7.0, 8), "coily": (6.0, 18)}

# How strongly each pigment absorbs red, green and blue.
_MELANIN = np.array([0.7, 1.0, 1.25])
_BLOOD = np.array([0.25, 1.0, 0.9])


def skin_detail(rng: Generator, held_out: bool | None = None) -> tuple[str, Material]:
    """A name and a near-white tile of SKIN_TILE_M."""
    name = "skin/" + pick(rng, {name: SKINS[name][0] for name in side_of(SKINS, held_out)})
    return name, Material(shipped_image(name), roughness=rng.uniform(0.45, 0.62), specular=0.3)


def hair_detail(rng: Generator, curly: bool) -> tuple[str, Material]:
    """A name and a grey tile of HAIR_TILE_M with a linear mean of 0.5, its strands along v."""
    name = f"hair/{rng.choice(list(CURLY_HAIR if curly else STRAIGHT_HAIR))}"
    roughness = rng.uniform(0.6, 0.8) if curly else rng.uniform(0.42, 0.6)
    return name, Material(shipped_image(name), roughness=roughness, specular=0.15 if curly else 0.25)


def skin_tile(rng: Generator, mottling: float, freckles: int, moles: int) -> Floats:
    """Linear RGB: what uneven melanin and blood let through."""
    melanin = 0.018 * mottling * clouds(rng, TILE_PX, 16) + 0.012 * tiling_noise(rng, TILE_PX, 0.7)
    melanin += _spots(rng, freckles, 0.9, 0.2) + _spots(rng, moles, 1.1, 0.9)
    blood = 0.018 * mottling * clouds(rng, TILE_PX, 12)
    return 0.92 * np.exp(-melanin[..., None] * _MELANIN - blood[..., None] * _BLOOD)


def hair_tile(rng: Generator, swing_px: float, waves: int) -> Floats:
    """Linear grey: strands gathered into locks, each lock waving in its own phase."""
    strands = sum(
        weight * tiling_noise(rng, TILE_PX, width_px, 40 + 6 * width_px)
        for width_px, weight in ((0.8, 0.2), (2, 0.24), (6, 0.16))
    )
    y, x = np.mgrid[:TILE_PX, :TILE_PX]
    phase = 2 * np.pi * waves * y / TILE_PX + 2 * tiling_noise(rng, TILE_PX, 12, 40)
    locks = map_coordinates(strands, [y, x + swing_px * np.sin(phase)], order=1, mode="grid-wrap")
    if waves > 2:  # curls shade each other
        locks += 0.2 * np.cos(phase) - 0.7 * scatter(rng, TILE_PX, waves + 4, 0.4).radius
    brightness = np.exp(locks)
    return 0.5 * brightness / brightness.mean()


def _spots(rng: Generator, count: int, radius_px: float, depth: float) -> Floats:
    points = np.zeros((TILE_PX, TILE_PX))
    points[tuple(rng.integers(TILE_PX, size=(2, count)))] = depth * rng.uniform(0.3, 1, count)
    return 2 * np.pi * radius_px**2 * gaussian_filter(points, radius_px, mode="wrap")
