"""Array type names, and the decorator for compiled loops."""

import ctypes
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

# NumPy's and OpenCV's stubs lose track of number types, each version differently, so these two only
# tell the reader.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

# For compiled loops: one float64 halves their speed, and a signed index is checked for wrapping round.
f32 = cast(Callable[[Any], float], np.float32)
unsigned = cast(Callable[[Any], int], np.uint32)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, and getting them again costs a fifth of the time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, libc = -1, -3, ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 512 << 20)
        libc.mallopt(mmap_threshold, 32 << 20)


def compiled(function: _Function) -> _Function:
    """Compile with numba on first use, and keep the machine code between runs."""
    return cast(_Function, numba.njit(cache=True, error_model="numpy", nogil=True)(function))


def never_compiled(function: Any) -> bool:
    """Whether no earlier run has left machine code for a compiled function."""
    return not any(Path(function.stats.cache_path).glob(f"*.{function.__name__}-*.nbi"))


def vectorised(function: _Function) -> _Function:
    """Like `compiled`, but free to reorder arithmetic for SIMD. Not for labels, nor for NaN or infinity."""
    return cast(_Function, numba.njit(cache=True, error_model="numpy", nogil=True, fastmath=True)(function))


def inlined(function: _Function) -> _Function:
    """For a small helper of compiled loops, where passing arrays to a call would cost more than its work."""
    return cast(_Function, numba.njit(error_model="numpy", inline="always")(function))
