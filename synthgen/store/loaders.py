"""Datasets for PyTorch's DataLoader. This is the only module of the store that imports torch."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from synthgen.errors import SynthgenError
from synthgen.store.epochs import Epochs
from synthgen.store.manifest import SPLITS
from synthgen.store.reader import Dataset
from synthgen.store.selection import View, unbatched

try:
    import torch
    from torch.utils.data import IterableDataset, get_worker_info
except ModuleNotFoundError as error:
    raise SynthgenError("A DataLoader needs PyTorch: pip install torch.") from error


def worker_place() -> tuple[int, int]:
    """This DataLoader worker's number, and how many there are."""
    worker = get_worker_info()
    return (worker.id, worker.num_workers) if worker else (0, 1)


def rank_place(rank: int | None, world_size: int | None) -> tuple[int, int]:
    """As given, or else from torch.distributed."""
    if rank is None and world_size is None:
        distributed = torch.distributed.is_available() and torch.distributed.is_initialized()
        return (torch.distributed.get_rank(), torch.distributed.get_world_size()) if distributed else (0, 1)
    if rank is None or world_size is None or not 0 <= rank < world_size:
        raise ValueError("Give both rank and world_size, with 0 <= rank < world_size.")
    return rank, world_size


class Shuffled(IterableDataset[dict[str, Any]]):
    """What `Dataset.shuffled` returns."""

    def __init__(
        self,
        dataset: Dataset,
        batch_size: int | None,
        split: str | None,
        fields: Iterable[str] | None,
        views: Iterable[View] | None,
        seed: int,
        rank: int | None,
        world_size: int | None,
    ) -> None:
        if split not in (None, *SPLITS):
            raise ValueError(f"There is no split {split}. Choose from {', '.join(SPLITS)}.")
        if batch_size is not None and batch_size < 1:
            raise ValueError("batch_size must be at least 1, or None for single samples.")
        indices = np.flatnonzero(dataset.column("split") == split) if split else np.arange(len(dataset))
        selection = dataset.select(fields, views)
        self._epochs = Epochs(
            dataset, selection, indices, batch_size or 1, seed, *rank_place(rank, world_size)
        )
        self._batched = batch_size is not None
        self._position = torch.zeros(2, dtype=torch.int64).share_memory_()  # reaches persistent workers too

    def __len__(self) -> int:
        return self._epochs.batch_count

    def set_epoch(self, epoch: int, start: int = 0) -> None:
        """Choose the next pass's order, and skip the first `start` things that a loader would yield of it."""
        if epoch < 0 or not 0 <= start <= len(self):
            raise ValueError(f"epoch must be at least 0, and start from 0 to {len(self)}.")
        self._position[:] = torch.tensor([epoch, start])

    def __iter__(self) -> Iterator[dict[str, Any]]:
        epoch, start = self._position.tolist()
        batches = self._epochs.batches(epoch, start, *worker_place())
        return batches if self._batched else (unbatched(batch, 0) for batch in batches)
