"""Rendering a dataset: workers journal its samples, and this process packs them."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from synthgen import __version__
from synthgen.assets.people_textures import settle_textures
from synthgen.backgrounds.pool import bake_missing_rooms, cached_files, settle_rooms
from synthgen.body.parts import PART_NAMES
from synthgen.body.rings import RING_NAMES
from synthgen.cluster.errors import JobError
from synthgen.cluster.workers import Cluster
from synthgen.config.loading import with_paths
from synthgen.config.root import Config
from synthgen.engines.cycles import CyclesEngine
from synthgen.factory.estimates import MakeFactory, forecast, uses_gpus
from synthgen.factory.samples import SampleFactory
from synthgen.factory.shipping import Shipment
from synthgen.factory.withdrawals import note_use, withdrawn_samples
from synthgen.factory.worker import FarFromDriver, Renderer, check_visible
from synthgen.store.body_models import describe_models, embed_models
from synthgen.store.files import unfinished_name
from synthgen.store.folders import open_folder
from synthgen.store.journal import listed_entries
from synthgen.store.manifest import Manifest
from synthgen.store.writer import (
    Repairs,
    Writer,
    open_writer,
    refuse_differences,
    refuse_published,
    stored_manifest,
)

DEFAULT_SHARD_SIZE = 1000
_RASTER_JOB_SAMPLES = 16
_SHORTEST_HANG_S = 300


def render_dataset(
    out: str | os.PathLike[str],
    count: int,
    config: Config,
    cluster: Cluster,
    *,
    seed: int = 0,
    shard_size: int | None = None,
    repair: Repairs | None = None,
    make_factory: MakeFactory = SampleFactory,
) -> Manifest:
    """Create, resume or extend the dataset in `out` to `count` samples, or only `repair` it.

    Either way, samples that show someone who has withdrawn their texture are rendered again first.
    """
    folder = open_folder(out)
    stored = stored_manifest(folder)
    first_requested = stored.first_requested if stored else count
    config = settle_textures(settle_rooms(config, first_requested))
    factory = make_factory(config, seed)
    model_records, model_files = describe_models(factory.models)
    wanted = Manifest(
        synthgen_version=__version__,
        seed=seed,
        config=with_paths(config, lambda path: Path(path.name)).model_dump(mode="json"),
        provenance=factory.provenance(),
        body_models=model_records,
        ring_names=list(RING_NAMES),
        part_names=list(PART_NAMES),
        shard_size=shard_size or (stored.shard_size if stored else DEFAULT_SHARD_SIZE),
        first_requested=first_requested,
        requested=count,
    )
    if stored:
        refuse_differences(folder, stored, wanted)
    if uses_gpus(config) and not cluster.address and isinstance(factory.engine, CyclesEngine):
        _say(f"Cycles runs on {', '.join(factory.engine.device_names())}.")
    if repair is None:
        missing = count - (stored.finished if stored else 0)
        for line in forecast(folder, missing, wanted.shard_size, config, seed, cluster, make_factory):
            _say(line)
    if stale := withdrawn_samples(folder, stored, config) if stored else {}:
        refuse_published(folder)  # its checksums and its preview would still be the old ones
    repairs = stale | dict(repair or {})
    passes: list[Repairs | None] = [repairs] if repair is not None else [repairs, None] if repairs else [None]
    for each in passes:
        with open_writer(folder, wanted, each) as writer:
            for warning in note_use(folder, config):
                _say(warning)
            embed_models(folder, writer.manifest.body_models, model_files)
            if writer.missing_count:
                total = writer.manifest.requested if each is None else writer.missing_count
                _render_missing(writer, Renderer(folder, config, seed, make_factory), cluster, total)
    return writer.manifest


def _render_missing(writer: Writer, renderer: Renderer, cluster: Cluster, total: int) -> None:
    folder, config = renderer.folder, renderer.config
    if cluster.address:
        folder.write(marker := unfinished_name(), b"")
        cluster.on_each_node(partial(check_visible, folder, marker))
    bake_missing_rooms(config, cluster)
    if cluster.address:
        shipment = Shipment(config, cached_files(config), cluster)
        renderer.remote = FarFromDriver(marker, shipment, writer.manifest.provenance)
    finished = cluster.run(
        renderer,
        _jobs(writer, config, cluster.worker_count(uses_gpus(config))),
        total=total,
        unit="sample",
        done=total - writer.missing_count,
        size=len,
        timeout_s=_hang_timeout_s(config),
        on_gpus=uses_gpus(config) and config.cycles.device != "metal",  # a Mac has one, and Ray lists none
    )
    try:
        for indices, _ in finished:
            writer.add(indices)
    except JobError as error:
        culprit = min(set(error.job) - listed_entries(folder), default=error.job[-1])
        raise JobError("sample", culprit, error.cause) from error


def _jobs(writer: Writer, config: Config, workers: int) -> Iterator[list[int]]:
    """Long enough to hide Ray's round trip, and shorter towards the end, which keeps every core busy."""
    longest = _RASTER_JOB_SAMPLES if config.engine == "raster" else 1
    missing, left = writer.missing(), writer.missing_count
    while job := list(islice(missing, max(1, min(longest, left // (2 * workers))))):
        left -= len(job)
        yield job


def _hang_timeout_s(config: Config) -> float:
    """Five minutes, or for settings so heavy that a job might need them, some ten times what it needs."""
    megapixels = len(config.views) * config.image.width * config.image.height / 1e6
    if config.engine == "raster":
        return max(_SHORTEST_HANG_S, _RASTER_JOB_SAMPLES * megapixels)
    return max(_SHORTEST_HANG_S, megapixels * config.cycles.samples * (40 if config.cycles.whole_room else 8))


def _say(line: str) -> None:
    print(line, file=sys.stderr)
