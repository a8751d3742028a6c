"""One random stream for each stage of each sample."""

import zlib
from collections.abc import Mapping

import numpy as np


def stage_rng(seed: int, index: int, stage: str) -> np.random.Generator:
    """A stream that depends on nothing but its arguments, so that stages cannot disturb each other."""
    key = (zlib.crc32(stage.encode()), index)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def pick(rng: np.random.Generator, weights: Mapping[str, float]) -> str:
    """One key, with a chance in proportion to its value."""
    totals = np.cumsum(list(weights.values()))
    return list(weights)[int(np.searchsorted(totals, rng.random() * totals[-1]))]
