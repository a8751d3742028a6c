"""What a dataset says about itself, in its root `zarr.json`."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from synthgen.errors import SynthgenError, refuse_newer
from synthgen.store.fields import Field
from synthgen.store.files import DamagedError
from synthgen.store.folders import Folder

FORMAT_VERSION = 1
MANIFEST = "zarr.json"
SPLITS = ("train", "validation", "test")
_GROUP = {"zarr_format": 3, "node_type": "group"}


class NotADatasetError(SynthgenError):
    pass


@dataclass(frozen=True)
class Manifest:
    """Plain JSON values throughout, so that it outlives changes to the config's classes."""

    synthgen_version: str
    seed: int
    config: dict[str, Any]  # resolved, with each local path cut down to its last name
    provenance: dict[str, Any]  # generator_version, engine, and each asset's sha256 and licence
    body_models: dict[str, dict[str, Any]]  # for each sex: name, licence, sha256, and a file if embedded
    ring_names: list[str]
    part_names: list[str]
    shard_size: int
    first_requested: int  # the size for which the pool of rooms was settled
    requested: int
    finished: int = 0  # samples below this index are in recorded shards
    arrays: dict[str, Field] = field(default_factory=dict)

    def shard_indices(self, number: int) -> range:
        return range(number * self.shard_size, min((number + 1) * self.shard_size, self.finished))


def read_manifest(folder: Folder) -> Manifest:
    try:
        stored = json.loads(folder.read(MANIFEST)).get("attributes", {}).get("synthgen")
        if stored is None:
            raise NotADatasetError(
                f"{folder} is not a synthgen dataset: another program wrote its {MANIFEST}."
            )
        refuse_newer(folder, stored["format_version"], FORMAT_VERSION)
        values = {key.name: stored[key.name] for key in fields(Manifest)}
        values["arrays"] = {
            name: Field(array["dtype"], tuple(array["shape"]), array["chunk"], array["per_view"])
            for name, array in stored["arrays"].items()
        }
    except (FileNotFoundError, NotADirectoryError) as error:
        reason = (
            "it does not exist" if folder.local and not folder.local.exists() else f"it has no {MANIFEST}"
        )
        raise NotADatasetError(f"{folder} is not a synthgen dataset: {reason}.") from error
    except OSError as error:
        raise SynthgenError(f"Cannot read {folder}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedError(f"{folder}/{MANIFEST} is damaged: {type(error).__name__}: {error}") from error
    return Manifest(**values)


def zarr_nodes(manifest: Manifest) -> dict[str, Any]:
    """Each array's and group's metadata. Arrays end at the last finished sample, so none reads as zeros."""
    nodes: dict[str, Any] = {}
    for name, array in manifest.arrays.items():
        nodes |= {parent.as_posix(): _GROUP for parent in Path(name).parents[:-1]}
        nodes[name] = array.zarr_metadata(manifest.finished, manifest.shard_size)
    return nodes


def write_manifest(folder: Folder, manifest: Manifest) -> None:
    def write(key: str, node: Any) -> None:
        folder.write(key, json.dumps(node, indent=1).encode())

    nodes = zarr_nodes(manifest)
    list(folder.map(lambda name: write(f"{name}/{MANIFEST}", nodes[name]), nodes))
    root = {
        "attributes": {"synthgen": {"format_version": FORMAT_VERSION, **asdict(manifest)}},
        # With this, `zarr` lists no folders: HTTPS cannot, and the checksums are no part of the hierarchy.
        "consolidated_metadata": {"kind": "inline", "must_understand": False, "metadata": nodes},
    }
    write(MANIFEST, _GROUP | root)
