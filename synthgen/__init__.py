"""A dataset factory for measuring human bodies from phone photos."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from synthgen.config.root import Config
    from synthgen.factory.streaming import Stream
    from synthgen.store.reader import Dataset

__version__ = "0.1.1"


def open(
    path_or_url: str | os.PathLike[str],
    *,
    partial: bool = False,
    models_from: "str | os.PathLike[str] | Config | None" = None,
) -> "Dataset":
    """Open a dataset: `len(ds)`, and `ds[i]` as a dict of NumPy values.

    An unfinished dataset raises, unless `partial` asks for the samples that it has so far. A licensed body
    model is not in the dataset: for its meshes, give `models_from` a config that names the model's files.
    """
    from synthgen.store.reader import Dataset

    return Dataset(path_or_url, partial=partial, models_from=models_from)


def stream(
    config: "str | os.PathLike[str] | Config" = "default",
    seed: int = 0,
    *,
    overrides: Sequence[str] = (),
    start: int = 0,
    count: int | None = None,
    rank: int | None = None,
    world_size: int | None = None,
) -> "Stream":
    """Samples `start`, `start + 1` and so on, without end or `count` of them, rendered as they are asked for.

    With PyTorch installed this is an IterableDataset, and a DataLoader's workers and distributed ranks each
    render other samples. `overrides` are as for `--set`: `["engine=raster"]` is the one to train on.
    """
    from synthgen.config.loading import load_config
    from synthgen.factory.streaming import Stream

    return Stream(load_config(config, overrides), seed, start, count, rank, world_size)
