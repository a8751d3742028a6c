"""The colours that people wear, as linear albedo."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from synthgen.arrays import Floats
from synthgen.assets.colour import LUMINANCE, hex_to_linear
from synthgen.assets.swatches import Colourway, FabricUse
from synthgen.seeding import pick

# fmt: off
_SRGB = {
    "black": "28282b", "charcoal": "424347", "grey": "7a7b7e", "ash": "adadae", "white": "e2e1de",
    "cream": "dbd2be", "beige": "bca98c", "khaki": "968564", "camel": "a47c50", "tan": "86583a",
    "brown": "4f392e", "navy": "283149", "slate": "526479", "blue": "37589a", "sky": "a6bcd6",
    "teal": "2f6a70", "olive": "585a3e", "forest": "2e4838", "sage": "909f88", "green": "3f8455",
    "burgundy": "622b35", "red": "ac3034", "rust": "a05536", "orange": "d87838", "mustard": "c49c3e",
    "yellow": "e0cd76", "pink": "d9aab0", "magenta": "b8447a", "lilac": "a79abd", "purple": "56406e",
    "indigo": "28344e", "mid_denim": "435a7c", "pale_denim": "7d96b2",
}
_LINEAR = {name: hex_to_linear(code) for name, code in _SRGB.items()}

# Weights, as judgements of everyday dress.
_BRIGHT = dict.fromkeys(["blue", "teal", "green", "red", "rust", "orange", "mustard", "yellow", "pink",
                         "magenta", "lilac", "purple"], 1.5)
_TOPS = {**_BRIGHT, "black": 19, "white": 15, "navy": 10, "grey": 7, "ash": 6, "charcoal": 6, "cream": 5,
         "beige": 4, "olive": 4, "slate": 3, "sky": 3, "burgundy": 3, "forest": 2, "sage": 2, "brown": 2,
         "red": 3}
_OUTER = {"black": 30, "navy": 14, "charcoal": 11, "olive": 9, "grey": 7, "beige": 7, "camel": 6, "khaki": 5,
          "brown": 5, "cream": 3, "burgundy": 2, "forest": 2, "slate": 2}
_GROUNDS: dict[FabricUse, dict[str, float]] = {
    "shirt": {**_TOPS, "white": 30, "sky": 18, "black": 9},
    "knit": {**_TOPS, "white": 4, "cream": 12, "beige": 8, "camel": 4},
    "sweat": {**_TOPS, "white": 5, "grey": 12, "ash": 12},
    "jacket": {**_OUTER, "red": 2, "blue": 3, "mustard": 1},
    "coat": {**_OUTER, "camel": 12, "red": 2},
    "trousers": {**_OUTER, "khaki": 9, "white": 2, "camel": 2},
    "skirt": {**_TOPS, "black": 32, "white": 6},
    "dress": {**_TOPS, "red": 6, "pink": 4, "grey": 3, "ash": 2, "white": 9},
    "sport": {**_BRIGHT, "black": 42, "charcoal": 12, "navy": 11, "grey": 8, "white": 6, "slate": 3,
              "olive": 3},
    "shoe": {"white": 32, "black": 32, "grey": 9, "navy": 8, "ash": 6, "beige": 6, "red": 2,
             "blue": 2, "olive": 2},
}
_DENIM = {"indigo": 34, "mid_denim": 32, "pale_denim": 15, "black": 12, "charcoal": 7}
_LEATHER = {"black": 55, "brown": 23, "tan": 13, "burgundy": 4, "camel": 5}
_LIGHT = {"white": 60, "cream": 22, "ash": 10, "sky": 5, "beige": 3}
_DARK = {"navy": 34, "black": 30, "charcoal": 8, "blue": 8, "burgundy": 6, "red": 7, "forest": 5, "brown": 2}
_LEAF = {"forest": 3, "olive": 3, "sage": 4, "green": 1, "teal": 1, "slate": 2}
_PETAL = {"white": 4, "pink": 4, "red": 3, "cream": 2, "mustard": 2, "rust": 1, "blue": 2,
          "lilac": 1, "magenta": 1}
_FIXED = {
    "camouflage": [("olive", "khaki", "brown"), ("olive", "sage", "forest"), ("beige", "cream", "khaki"),
                   ("charcoal", "grey", "black")],
    "animal": [("camel", "black", "tan"), ("beige", "black", "camel"), ("cream", "black", "grey")],
}
# fmt: on


def draw_colours(rng: Generator, colourway: Colourway, use: FabricUse) -> Floats:
    """(3, 3): the ground, the second and the third colour."""

    def dye(palette: Mapping[str, float]) -> Floats:
        return _LINEAR[pick(rng, palette)] * np.exp(rng.normal(0, 0.1) + rng.normal(0, 0.035, 3))

    if colourway in _FIXED:
        names = _FIXED[colourway][rng.integers(len(_FIXED[colourway]))]
        return np.array([dye({name: 1}) for name in names])
    if colourway == "denim":
        ground = 0.7 * dye(_DENIM)
        return np.array([ground, _faded(ground, 3.4), ground])
    if colourway == "floral":
        return np.array([dye(_DARK if rng.random() < 0.6 else _LIGHT), dye(_PETAL), dye(_LEAF)])
    ground = dye(_LEATHER if colourway == "leather" else _GROUNDS.get(use, _TOPS))
    if colourway == "contrast":
        return np.array(
            [ground, dye(_DARK if ground @ LUMINANCE > 0.07 + 0.1 * rng.random() else _LIGHT), dye(_TOPS)]
        )
    return np.array([ground, _faded(ground, 4 if colourway == "tonal" else 1.9), dye(_OUTER)])


def _faded(colour: Floats, strength: float) -> Floats:
    """Less dye: lighter and greyer. Near-white cloth gets a greyer yarn instead."""
    level = float(colour @ LUMINANCE)
    if level > 0.35:
        return colour / strength**0.5
    return (0.8 * colour + 0.2 * level) * strength / (1 + (strength - 1) * level)
