"""Running jobs on Ray, embedded or at an address."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from tqdm import tqdm

from synthgen.cluster.capacity import WORKER_BYTES, WORKERS_PER_GPU, default_worker_count, gpu_share
from synthgen.cluster.errors import cause_of
from synthgen.cluster.session import embedded_ray, existing_ray
from synthgen.errors import SynthgenError

Job = TypeVar("Job")
Result = TypeVar("Result")

# Parallelism comes from one worker per core. OIDN is Cycles' denoiser.
ONE_THREAD = dict.fromkeys(
    (
        "MKL_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "OIDN_NUM_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)
_BAR = "{desc} {percentage:3.0f}% |{bar}| {n_fmt}/{total_fmt}, {rate_fmt}, {remaining} left{postfix}"
_RECOUNT_NODES_S = 3


class Cluster:
    """Ray starts when it is first needed, and stops when the `with` block ends."""

    def __init__(self, address: str | None = None, workers: int | None = None) -> None:
        self.address = address
        self._asked_workers = workers
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def worker_count(self, on_gpus: bool = False) -> int:
        """As many as were asked for, or as many as there is room for now."""
        if self._asked_workers:
            return self._asked_workers
        cores = self._resource("CPU") if self.address else self._local_workers
        return max(1, min(cores, WORKERS_PER_GPU * (self._resource("GPU") or 1)) if on_gpus else cores)

    def run(
        self,
        work: Callable[[Job], Result],
        jobs: Iterable[Job],
        *,
        total: int,
        unit: str,
        done: int = 0,
        size: Callable[[Job], int] = lambda job: 1,
        timeout_s: float | None = None,
        on_gpus: bool = False,
    ) -> Iterator[tuple[Job, Result]]:
        """Yield `(job, work(job))` as jobs finish, under a progress bar that counts from `done` to `total`.

        `work` is pickled once to each of a fresh set of processes, which calls its `prepare()` if it has
        one. An object with `__call__` thus keeps its state between jobs. Jobs are taken only as workers fall
        free. One whose process dies or outlasts `timeout_s` is tried again, so it must be safe to repeat;
        one that raises ends the run with a JobError.
        """
        if done >= total:
            return
        options = self._worker_options(on_gpus)
        from synthgen.cluster.crew import Crew  # imports ray, which must wait until it is confined

        home = None if self.address else str(Path.home())
        with (
            closing(Crew(work, jobs, unit, timeout_s, home, **options)) as crew,
            _bar(unit, done, total) as bar,
        ):
            recount_s = 0.0
            while crew.has_work:
                if (elapsed_s := bar.format_dict["elapsed"]) >= recount_s:
                    workers, recount_s = self.worker_count(on_gpus), elapsed_s + _RECOUNT_NODES_S
                    bar.set_postfix_str(f"{crew.busy_count} at work", refresh=os.isatty(2))
                for job, result in crew.step(min(workers, total - int(bar.n))):
                    bar.update(size(job))
                    yield job, result
            bar.set_postfix_str("", refresh=False)

    def on_each_node(self, check: Callable[[], None]) -> None:
        """Run `check` on every node that could take a worker, and raise what it raises."""
        ray, calls = self._ray, {}
        for node in ray.nodes():
            if node["Alive"] and node["Resources"].get("CPU"):
                calls[self._on_node(lambda: check(), node["NodeID"])] = node["NodeManagerAddress"]
        for call, node in calls.items():
            with suppress(ray.exceptions.RayError):  # the node has left
                try:
                    ray.get(call)
                except ray.exceptions.RayTaskError as error:
                    raise SynthgenError(f"On the node at {node}: {cause_of(error)}") from error

    def start_here(self, actor: type) -> Any:
        """A handle on an instance that lives on this process's node, and that any worker may call."""
        return self._on_node(actor, self.node_id(), enable_task_events=False)

    def node_id(self) -> str:
        """Of the node that this process runs on."""
        return self._ray.get_runtime_context().get_node_id()

    @cached_property
    def _local_workers(self) -> int:
        return self._asked_workers or default_worker_count()

    @cached_property
    def _ray(self) -> Any:
        self._cleanup.enter_context(
            existing_ray(self.address) if self.address else embedded_ray(self._local_workers)
        )
        import ray

        return ray

    def _on_node(self, remote: Callable[[], object], node_id: str, **options: Any) -> Any:
        ray = self._ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        there = NodeAffinitySchedulingStrategy(node_id, soft=False)
        return ray.remote(remote).options(num_cpus=0, scheduling_strategy=there, **options).remote()

    def _resource(self, name: str) -> int:
        return int(self._ray.cluster_resources().get(name, 0))

    def _worker_options(self, on_gpus: bool) -> dict[str, Any]:
        options = {"num_cpus": 1, "runtime_env": {"env_vars": ONE_THREAD}, "enable_task_events": False}
        gpus = self._resource("GPU")
        if self.address:
            options["memory"] = WORKER_BYTES
        if on_gpus and gpus:
            options["num_gpus"] = gpu_share(self.worker_count(on_gpus), gpus)
        elif on_gpus and self.address:
            options["num_gpus"] = 1 / WORKERS_PER_GPU  # waits for a GPU node, which an autoscaler may add
        return options


def _bar(unit: str, done: int, total: int) -> tqdm:
    return tqdm(
        desc=f"{unit.capitalize()}s",
        total=total,
        initial=done,
        unit=unit,
        bar_format=_BAR,
        smoothing=0.05,
        mininterval=0.2 if os.isatty(2) else 30,  # a log file gets few lines
    )
