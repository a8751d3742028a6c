"""The training loop that both models share."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader, IterableDataset
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from synthgen.arrays import keep_freed_memory
from synthgen.config.training import Schedule
from synthgen.errors import SynthgenError
from synthgen.store.files import locked
from synthgen.store.loaders import rank_place
from synthgen.trainer import runs
from synthgen.trainer.checkpoints import Header, Progress
from synthgen.trainer.feeds import Feed
from synthgen.trainer.hardware import as_first_rank_has, device, mixed_precision, on_device
from synthgen.trainer.task import Task

_WARM_UP_SHARE = 0.03
_WEIGHT_DECAY = 0.02
_LOG_EVERY = 10
_BAR = "Training {percentage:3.0f}% |{bar}| {elapsed}, {remaining} left{postfix}"


def train(task: Task, feed: Feed, out: Path, workers: int) -> Progress:
    """Start or resume the run in `out`."""
    keep_freed_memory()
    config, leads = task.config, rank_place(None, None)[0] == 0
    header = Header(
        kind=task.kind,
        config=config.model_dump(mode="json"),
        source=feed.source,
        segmenter_sha256=task.segmenter_sha256,
    )
    task.to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(task)
    with ExitStack() as stack:
        if leads:
            runs.check_usable(out)
            stack.enter_context(locked(out / runs.LOCK))
        resumed = runs.resume(out, header, task, optimiser)
        validation = _validation_batches(task, feed) if leads else []
        if not resumed:
            task.begin(feed)
        progress = header.progress
        log = (
            stack.enter_context(SummaryWriter(out / runs.LOGS, purge_step=progress.step + 1))
            if leads
            else None
        )
        done = _share_done(progress, config.schedule)
        bar = tqdm(
            total=1, initial=done, bar_format=_BAR, disable=not leads, mininterval=1 if os.isatty(2) else 60
        )
        stack.enter_context(bar)
        for losses in _steps(task, feed, optimiser, progress, workers):
            done = _share_done(progress, config.schedule)
            bar.update(done - bar.n)
            if log and progress.step % _LOG_EVERY == 0:
                for name, value in losses.items():
                    log.add_scalar(f"train/{name}", value, progress.step)
            if progress.step % config.schedule.validate_every == 0 or done == 1:
                scores = _validate(task, validation)
                _record(progress, as_first_rank_has(scores.get("error", 0.0)))
                if log:
                    runs.save(out, header, task, optimiser)
                    for name, score in scores.items():
                        log.add_scalar(f"validation/{name}", score, progress.step)
                    bar.set_postfix_str(f"step {progress.step:,}, validation error {scores['error']:.4g}")
    return progress


def _optimiser(task: Task) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, parameter in task.named_parameters():
        if parameter.requires_grad:
            groups[task.rate_share(name), _WEIGHT_DECAY * (parameter.ndim > 1)].append(parameter)
    return torch.optim.AdamW(
        [{"params": own, "share": share, "weight_decay": decay} for (share, decay), own in groups.items()],
        fused=True,
    )


def _steps(
    task: Task, feed: Feed, optimiser: torch.optim.Optimizer, progress: Progress, workers: int
) -> Iterator[dict[str, torch.Tensor]]:
    """Learn from one batch after another, and yield each one's losses, until the schedule ends."""
    schedule, model = task.config.schedule, task
    if torch.distributed.is_initialized():  # a batch may lack one sex, and so leave its network unused
        model = nn.parallel.DistributedDataParallel(task, find_unused_parameters=True)  # type: ignore[assignment]
    scaler = torch.GradScaler(enabled=torch.cuda.is_available())
    batches = iter(DataLoader(_Prepared(task, feed, progress.step), batch_size=None, num_workers=workers))
    started = time.monotonic() - progress.seconds
    while (
        done := _share_done(progress, schedule)
    ) < 1 and progress.validations_since_best < schedule.patience:
        rate = schedule.learning_rate * min(0.02 + done / _WARM_UP_SHARE, 1, 2 * (1 - done))
        for group in optimiser.param_groups:
            group["lr"] = rate * group["share"]
        task.train()
        with mixed_precision():
            losses = model(on_device(next(batches)))
        optimiser.zero_grad()
        scaler.scale(losses["loss"]).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(task.parameters(), 5.0)
        scaler.step(optimiser)
        scaler.update()
        progress.step += 1
        progress.seconds = as_first_rank_has(time.monotonic() - started)
        yield {name: value.detach() for name, value in losses.items()}


class _Prepared(IterableDataset[dict[str, np.ndarray]]):
    def __init__(self, task: Task, feed: Feed, step: int) -> None:
        self._task, self._feed, self._step = task, feed, step

    def __iter__(self) -> Iterator[dict[str, np.ndarray]]:
        for number, batch in enumerate(
            self._feed.training(self._task.config.batch_size, self._step), self._step
        ):
            if prepared := self._task.prepare(batch, np.random.default_rng([number, *batch["index"]]), True):
                yield prepared


def _validation_batches(task: Task, feed: Feed) -> list[dict[str, np.ndarray]]:
    rng, config = np.random.default_rng(0), task.config
    batches = feed.first("validation", config.schedule.validation_samples, config.batch_size)
    if not (prepared := [each for batch in batches if (each := task.prepare(batch, rng, False))]):
        raise SynthgenError("No validation sample is in the capture stance. Lower pose.everyday_share.")
    return prepared


@torch.no_grad()
def _validate(task: Task, batches: list[dict[str, np.ndarray]]) -> dict[str, float]:
    task.eval()
    with mixed_precision():
        scores = [{name: value.item() for name, value in task(on_device(batch)).items()} for batch in batches]
    return pd.DataFrame(scores).mean(skipna=False).to_dict()


def _record(progress: Progress, error: float) -> None:
    if not math.isfinite(error):
        raise SynthgenError("Training has diverged. Resume it with a lower schedule.learning_rate.")
    if progress.best_error is None or error < progress.best_error:
        progress.best_error, progress.validations_since_best = error, 0
    else:
        progress.validations_since_best += 1


def _share_done(progress: Progress, schedule: Schedule) -> float:
    return min(1, max(progress.step / schedule.steps, progress.seconds / 60 / (schedule.minutes or math.inf)))
