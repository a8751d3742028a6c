"""A library of real people's textures on disk. Opening one reads a small index and no image."""

import hashlib
import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field

from synthgen.arrays import Bytes
from synthgen.assets.images import NamedBytes, read_image
from synthgen.config.base import Sex
from synthgen.errors import SynthgenError, refuse_newer
from synthgen.store.files import UNFINISHED_FILES, atomic_file, locked, write_file

FORMAT_VERSION = 1
ID_PREFIX = "person/"
_HEADER, _INDEX, _LOCK = "textures.json", "index.npy", ".lock"
LISTING_FILES = (_HEADER, _INDEX)  # all that it takes to open one
# Rows are only ever added, so that a withdrawal leaves every other sample's draw as it was.
_ROW = np.dtype([
    ("id", "S16"), ("sex", "S6"), ("own_face", "?"), ("person", "S16"), ("photo", "S16"),
    ("skin_tone", "<f4"), ("withdrawn", "?"),
])  # fmt: skip


class Terms(BaseModel):
    """What holds for every texture of a library."""

    licence: str
    consent: str
    mesh: str


class _Header(Terms):
    version: int = FORMAT_VERSION
    library_id: str = Field(default_factory=lambda: uuid.uuid4().hex, pattern="^[0-9a-f]{32}$")


class TextureLibrary:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.read_file: Callable[[Path], bytes] = lambda inside: (folder / inside).read_bytes()
        if not (folder / _HEADER).is_file():
            raise SynthgenError(
                f"{folder} is not a texture library. Make one with: synthgen textures extract"
            )
        try:
            stored = json.loads((folder / _HEADER).read_bytes())
            refuse_newer(folder, stored["version"], FORMAT_VERSION)
            self.header = _Header.model_validate(stored)
            self.rows = np.load(folder / _INDEX).astype(_ROW, casting="no", copy=False)
        except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
            raise SynthgenError(f"The texture library {folder} is damaged: {error}") from error

    @classmethod
    @contextmanager
    def editing(cls, folder: Path, terms: Terms | None = None) -> Iterator[Self]:
        """With `terms`, a library is started if there is none, and one under other terms is refused."""
        if terms and not (folder / _HEADER).exists():
            _start(folder, terms)
        header = cls(folder).header
        for name, wanted in terms or ():
            if (stored := getattr(header, name)) != wanted:
                raise SynthgenError(
                    f"The {name} of {folder} is '{stored}', not '{wanted}'. Use another --out."
                )
        with locked(folder / _LOCK):
            library = cls(folder)
            library._delete_unlisted()
            yield library

    @property
    def name(self) -> str:
        """Its key among a dataset's assets."""
        return f"people/{self.header.library_id[:12]}"

    def key(self, secret: bytes) -> bytes:
        """What stands in the index for a person's folder name, or for their photo."""
        return hashlib.sha256(self.header.library_id.encode() + secret).hexdigest()[:16].encode()

    def provenance(self, count: int) -> dict[str, Any]:
        """Of the first `count` rows. A withdrawal does not change it."""
        columns = b"".join(self.rows[name][:count].tobytes() for name in ("id", "sex", "own_face"))
        terms = self.header.model_dump(include={"licence", "consent"})
        return {"sha256": hashlib.sha256(columns).hexdigest(), **terms, "real_people": True}

    def withdrawn_ids(self) -> list[str]:
        return [texture_id(row) for row in self.rows[self.rows["withdrawn"]]]

    def image(self, row: np.void) -> Bytes:
        path = _image_path(row["id"])
        try:
            content = self.read_file(path)
        except FileNotFoundError:
            content = b""
        if _id_of(content) != row["id"]:
            raise SynthgenError(
                f"{path.name} in the library {self.folder.name} is missing or damaged. Restore it, or "
                f"drop it with: synthgen textures withdraw LIBRARY {texture_id(row)}"
            )
        return read_image(NamedBytes(path.name, content))

    def add(
        self, jpeg: bytes, *, person: bytes, photo: bytes, sex: Sex | None, own_face: bool, skin_tone: float
    ) -> None:
        identity = _id_of(jpeg)
        write_file(self.folder / _image_path(identity), jpeg)
        row = identity, sex or "", own_face, person, photo, skin_tone, False
        self.rows = np.append(self.rows, np.array([row], _ROW))
        _write_index(self.folder, self.rows)

    def withdraw(self, numbers: list[int]) -> None:
        self.rows["withdrawn"][numbers], self.rows["skin_tone"][numbers] = True, np.nan
        _write_index(self.folder, self.rows)
        self._delete_unlisted()

    def _delete_unlisted(self) -> None:
        """Withdrawn textures, and any that an interrupted command wrote and never listed."""
        listed = {f"{each.decode()}.jpg" for each in self.rows["id"][~self.rows["withdrawn"]]}
        for pattern in ("[0-9a-f]" * 16 + ".jpg", UNFINISHED_FILES):
            for path in self.folder.glob(f"images/??/{pattern}"):
                if path.name not in listed:
                    path.unlink()


def _image_path(identity: bytes) -> Path:
    """Inside the library's folder."""
    return Path("images", identity[:2].decode(), f"{identity.decode()}.jpg")


def texture_id(row: np.void) -> str:
    return ID_PREFIX + row["id"].decode()


def _id_of(jpeg: bytes) -> bytes:
    return hashlib.sha256(jpeg).hexdigest()[:16].encode()


def _start(folder: Path, terms: Terms) -> None:
    if folder.is_file() or any(folder.glob("*")):
        raise SynthgenError(f"{folder} holds something other than a texture library. Use another --out.")
    _write_index(folder, np.empty(0, _ROW))
    write_file(folder / _HEADER, _Header(**dict(terms)).model_dump_json(indent=1).encode())


def _write_index(folder: Path, rows: np.ndarray) -> None:
    with atomic_file(folder / _INDEX) as file:
        np.save(file, rows)
