"""A library on disk: `library.json` lists the assets, and `files/` holds their files, named by hash."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError

from synthgen.config.assets import AssetsConfig
from synthgen.config.base import Sex
from synthgen.errors import SynthgenError, nearest_name, refuse_newer
from synthgen.resources import file_sha256
from synthgen.store.files import write_file

FORMAT_VERSION = 1
INDEX_NAME = "library.json"
_LOCK_NAME = ".lock"

ImageKind = Literal["photo", "panorama", "surface", "fabric", "skin"]
Slot = Literal["outfit", "shoes", "hair", "eyebrows", "eyes"]
Kind = ImageKind | Slot
Zone = Literal["chest", "pelvis", "feet"]


class Asset(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str  # such as "photo/kitchen-3fa2c1d0"; the suffix starts its sha256
    kind: Kind
    licence: str
    files: dict[str, Path]  # by role: image, albedo, normal, roughness or binding
    tags: tuple[str, ...] = ()  # the lower-case words of its file name
    mesh: str | None = None  # the topology that it fits
    sex: Sex | None = None  # None suits both
    covers: tuple[Zone, ...] = ()
    lens_mm: float | None = None  # a photo's, as a 35 mm equivalent
    tile_m: float | None = None  # the side of a fabric's image

    @property
    def sha256(self) -> str:
        """Of everything about it that can change a picture."""
        hashes = {role: path.stem for role, path in self.files.items()}
        facts = [self.kind, hashes, self.mesh, self.sex, self.covers, self.lens_mm, self.tile_m]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()

    def within(self, folder: Path) -> "Asset":
        return self.model_copy(
            update={"files": {role: folder / path.name for role, path in self.files.items()}}
        )


class _Index(BaseModel):
    version: int
    assets: list[Asset] = []


def read_library(library: Path) -> list[Asset]:
    path = library / INDEX_NAME
    if not path.is_file():
        raise SynthgenError(
            f"{library} is not an asset library. Make one with: synthgen assets add SOURCE --library FOLDER"
        )
    try:
        stored = json.loads(path.read_bytes())
        refuse_newer(library, stored["version"], FORMAT_VERSION)
        return [asset.within(library / "files") for asset in _Index.model_validate(stored).assets]
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise SynthgenError(f"{path} is damaged: {error}") from error


def list_assets(config: AssetsConfig, kind: Kind | None = None) -> list[Asset]:
    """The assets of the config's libraries, each once, sorted by name."""
    by_name = {asset.name: asset for library in config.libraries for asset in read_library(library)}
    return [asset for _, asset in sorted(by_name.items()) if kind in (None, asset.kind)]


def check_intact(assets: Iterable[Asset]) -> None:
    """Name every file that is missing or has changed since it was added."""
    problems = [
        f"{asset.name}: {path}" for asset in assets for path in asset.files.values() if not _is_intact(path)
    ]
    if problems:
        advice = "These library files are missing or damaged. Add their assets again, or remove them:"
        raise SynthgenError("\n  ".join([advice, *problems]))


def check_writable(library: Path) -> None:
    """A library is never started among other files."""
    if (library / INDEX_NAME).exists():
        read_library(library)
    elif library.is_file() or any(path.name != _LOCK_NAME for path in library.glob("*")):
        raise SynthgenError(
            f"{library} holds something other than an asset library. Choose another --library."
        )


def store_assets(library: Path, assets: list[Asset]) -> list[Asset]:
    """Copy assets in and return those that were new. They appear all at once or not at all."""
    new = []
    with _editing(library) as listed:
        if len(meshes := {asset.mesh for asset in listed + assets if asset.mesh}) > 1:
            raise SynthgenError(
                f"{library} would hold assets for the {' and '.join(sorted(meshes))} meshes, and no body "
                "model has both. Give each mesh a --library of its own."
            )
        known = {asset.sha256: asset for asset in listed}
        for asset in assets:
            twin = known.setdefault(asset.sha256, asset)
            if twin is asset:
                new.append(asset)
            elif twin.licence != asset.licence:
                raise SynthgenError(
                    f"{twin.name} is already in {library} under the licence '{twin.licence}'. "
                    "Remove it first to record another."
                )
            for path in asset.files.values():
                if not _is_intact(library / "files" / path.name):
                    shutil.copyfile(path, library / "files" / path.name)
        listed += new
    return new


def remove_assets(library: Path, names: Iterable[str]) -> None:
    read_library(library)
    with _editing(library) as listed:
        known = [asset.name for asset in listed]
        for name in set(names).difference(known):
            hint = f" Did you mean {nearest_name(name, known)}?" if known else ""
            raise SynthgenError(f"{library} holds no asset named {name}.{hint}")
        listed[:] = [asset for asset in listed if asset.name not in names]


@contextmanager
def _editing(library: Path) -> Iterator[list[Asset]]:
    """The library's assets, as a list to change. Files that no asset needs afterwards are deleted."""
    library.mkdir(parents=True, exist_ok=True)
    with FileLock(library / _LOCK_NAME):
        check_writable(library)
        if not (library / INDEX_NAME).exists():
            _write_index(library, [])
        (library / "files").mkdir(exist_ok=True)
        listed = read_library(library)
        try:
            yield listed
            _write_index(library, listed)
        finally:
            needed = {path.name for asset in read_library(library) for path in asset.files.values()}
            for path in (library / "files").glob("[0-9a-f]" * 64 + ".*"):
                if path.name not in needed:
                    path.unlink()


def _write_index(library: Path, assets: list[Asset]) -> None:
    index = _Index(version=FORMAT_VERSION, assets=[asset.within(Path()) for asset in assets])
    write_file(library / INDEX_NAME, index.model_dump_json(indent=1, exclude_defaults=True).encode())


def _is_intact(path: Path) -> bool:
    return path.is_file() and file_sha256(path) == path.stem
