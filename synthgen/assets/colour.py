"""The sRGB transfer curve."""

import numpy as np
from numpy.typing import ArrayLike

from synthgen.arrays import Bytes, Floats

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)  # weights of linear red, green and blue


def srgb_to_linear(encoded: ArrayLike) -> Floats:
    """uint8 is read as 0 to 255, anything else as 0 to 1. The result is float32."""
    values = np.asarray(encoded)
    if values.dtype == np.uint8:
        return _BYTE_TO_LINEAR[values]
    values = values.astype(np.float32)
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def hex_to_linear(code: str) -> Floats:
    """From six hexadecimal digits of sRGB."""
    return srgb_to_linear(np.frombuffer(bytes.fromhex(code), np.uint8))


def linear_to_srgb(linear: ArrayLike) -> Floats:
    """Clips to 0 to 1 and returns float32 in that range."""
    values = np.clip(np.asarray(linear, np.float32), 0, 1)
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)


def to_bytes(unit: ArrayLike) -> Bytes:
    """0 to 1, rounded to 0 to 255."""
    return (np.clip(unit, 0, 1) * 255 + 0.5).astype(np.uint8)


_BYTE_TO_LINEAR = srgb_to_linear(np.arange(256) / 255)
