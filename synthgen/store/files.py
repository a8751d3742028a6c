"""Files that appear whole or not at all, and bytes that carry their own checksum."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import google_crc32c

from synthgen.errors import SynthgenError

UNFINISHED_FILES = ".synthgen-*.part"
CRC_BYTES = 4


class DamagedError(SynthgenError):
    """Stored bytes are missing, or are not the ones that were written."""


def unfinished_name() -> str:
    """A new name for a file that a dataset's writer will clear away."""
    return UNFINISHED_FILES.replace("*", uuid.uuid4().hex)


@contextmanager
def atomic_file(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that replaces `path` when the block ends. A durable one survives a power cut too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(unfinished_name())
    try:
        with unfinished.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_file(path: Path, content: bytes, durable: bool = True) -> None:
    with atomic_file(path, durable) as file:
        file.write(content)


def require_writable(folder: Path) -> None:
    """Find out before long work starts."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SynthgenError(f"Cannot write to {folder}: {error.strerror}.") from error


def busy(place: object) -> SynthgenError:
    return SynthgenError(f"Another run is writing to {place}. Wait for it to end.")


@contextmanager
def locked(lock: Path) -> Iterator[None]:
    """Keep other runs out of the lock's folder. The lock of a run that was killed is free again."""
    from filelock import FileLock, Timeout  # which a reader need not wait for

    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout as error:
        raise busy(lock.parent) from error
    with held:
        yield


def with_crc(content: bytes) -> bytes:
    """Zarr's `crc32c` codec."""
    return content + _crc(content)


def without_crc(checked: bytes, start: int = 0, stop: int | None = None) -> bytes:
    """The content of `checked[start:stop]`."""
    end = (len(checked) if stop is None else stop) - CRC_BYTES
    content = checked[start:end]
    if checked[end : end + CRC_BYTES] != _crc(content):
        raise DamagedError("a checksum does not match")
    return content


def _crc(content: bytes) -> bytes:
    return google_crc32c.value(content).to_bytes(CRC_BYTES, "little")
