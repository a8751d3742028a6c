"""Publishing: verify the dataset, copy it, and add what a stranger needs."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import yaml
from tqdm import tqdm

from synthgen.errors import SynthgenError
from synthgen.store.files import DamagedError
from synthgen.store.folders import Folder, LocalFolder
from synthgen.store.manifest import MANIFEST, SPLITS, Manifest, write_manifest
from synthgen.store.reader import Dataset
from synthgen.store.shards import record_key
from synthgen.tools.licences import ingredients, write_licences
from synthgen.tools.preview import contact_sheet
from synthgen.tools.publish.card import card_markdown
from synthgen.tools.publish.copying import copy_file, destination, sha256_of
from synthgen.tools.publish.croissant import croissant_metadata
from synthgen.tools.publish.release import (
    CHECKSUMS,
    CROISSANT,
    PREVIEW,
    RECIPE,
    TABLES,
    Release,
    Statement,
    without_private_text,
)
from synthgen.tools.tables import TableWriter, blocks, scalar_table
from synthgen.tools.verify import find_problems

_PREVIEW_SAMPLES = 9
_MOST_PROBLEMS_SHOWN = 5


def publish_dataset(dataset: Dataset, out: Folder, statement: Statement) -> Release:
    """The copy's manifest comes last, so nothing opens it as a dataset until it is whole."""
    if f"{out}/".startswith(f"{dataset.folder}/"):
        raise SynthgenError(f"{out} is inside the dataset. Give --out a place of its own.")
    manifest = _public(dataset.manifest)
    statement = Statement(**without_private_text(asdict(statement)))
    identity = sha256_of(dataset.folder, MANIFEST).encode()
    with destination(out, identity) as target, tempfile.TemporaryDirectory(prefix="synthgen-") as scratch:
        _require_sound(dataset)
        added = LocalFolder(Path(scratch))
        release = Release(manifest, statement, _write_tables(dataset, added.local / TABLES))
        sha256 = _write_descriptions(dataset, release, added)
        with (added.local / CHECKSUMS).open("w", newline="\n") as listing:
            listing.writelines(f"{digest}  {key}\n" for key, digest in _copy_data(dataset, target))
            listing.writelines(f"{digest}  {key}\n" for key, digest in sha256.items())
        sha256[CHECKSUMS] = sha256_of(added, CHECKSUMS)
        for key in sorted(sha256, key=lambda key: key == MANIFEST):
            copy_file(added, target, key, sha256[key])
    return release


def _public(manifest: Manifest) -> Manifest:
    typed_in = ("config", "provenance", "body_models")
    return replace(manifest, **{key: without_private_text(getattr(manifest, key)) for key in typed_in})


def _require_sound(dataset: Dataset) -> None:
    if problems := find_problems(dataset):
        lines = [f"  {problem}" for problem in problems[:_MOST_PROBLEMS_SHOWN]]
        advice = "`synthgen verify` lists all that is wrong, and its --repair renders those shards again."
        raise DamagedError(
            "\n".join([f"{dataset.folder} is damaged, so it was not published:", *lines, advice])
        )


def _write_tables(dataset: Dataset, folder: Path) -> dict[str, int]:
    sizes: Counter[str] = Counter()
    with (
        ExitStack() as files,
        tqdm(desc="Tabulating", total=len(dataset), unit="sample", disable=None) as progress,
    ):
        tables = {}
        for rows in blocks(len(dataset)):
            for split, own in scalar_table(dataset, rows).groupby("split"):
                if split not in tables:
                    tables[split] = files.enter_context(TableWriter(folder / f"{split}.parquet"))
                tables[split].write(own)
                sizes[split] += len(own)
            progress.update(len(rows))
    return {split: sizes[split] for split in SPLITS if sizes[split]}


def _write_descriptions(dataset: Dataset, release: Release, added: LocalFolder) -> dict[str, str]:
    """Returns the SHA-256 of every file in `added`."""
    write_manifest(added, release.manifest)
    write_licences(added.local, ingredients(release.manifest))
    config = yaml.safe_dump(release.manifest.config, sort_keys=False, default_flow_style=None)
    added.write(RECIPE, f"# {release.command}\n{config}".encode())
    added.write("README.md", card_markdown(release).encode())
    shown = np.unique(np.linspace(0, len(dataset) - 1, _PREVIEW_SAMPLES, dtype=int)).tolist()
    contact_sheet(dataset, shown, photos_only=True).save(added.local / PREVIEW, quality=85)
    sha256 = {key: sha256_of(added, key) for key in sorted(added.keys())}
    added.write(CROISSANT, json.dumps(croissant_metadata(release, sha256), indent=1).encode())
    return sha256 | {CROISSANT: sha256_of(added, CROISSANT)}


def _copy_data(dataset: Dataset, target: Folder) -> Iterator[tuple[str, str]]:
    """Copy all but the Zarr metadata, yielding each file's key and SHA-256."""
    source = dataset.folder

    def copy(file: tuple[str, str]) -> tuple[str, str]:
        copy_file(source, target, *file)
        return file

    models = {model["file"] for model in dataset.manifest.body_models.values() if model["file"]}
    yield from map(copy, ((key, Path(key).stem) for key in sorted(models)))  # named by their checksums
    for number in tqdm(range(dataset.shard_count), desc="Copying", unit="shard", disable=None):
        files = {key: record["sha256"] for key, record in dataset.shard(number).records.items()}
        files[record_key(number)] = sha256_of(source, record_key(number))
        yield from (target if source.local else source).map(copy, files.items())
