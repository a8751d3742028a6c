"""Opening the dataset that a command looks at."""

from pathlib import Path
from typing import TYPE_CHECKING

import synthgen
from synthgen.errors import SynthgenError

if TYPE_CHECKING:
    from synthgen.config.root import Config
    from synthgen.store.reader import Dataset


def finished_part(dataset: str, models_from: "Config | None" = None) -> "Dataset":
    if not len(opened := synthgen.open(dataset, partial=True, models_from=models_from)):
        raise SynthgenError(f"{dataset} has no finished shard yet.")
    return opened


def file_beside(dataset: "Dataset", ending: str) -> Path:
    """For a dataset at a URL, in the working directory."""
    return Path(f"{dataset.folder.local or Path(str(dataset.folder)).name}-{ending}")
