"""Where a dataset lives: a local folder, or a URL. Files are named by keys such as `parts/zarr.json`."""

import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from synthgen.errors import SynthgenError
from synthgen.store.files import atomic_file, locked

LOCK = ".synthgen.lock"

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Folder(ABC):
    """Failures are OSErrors. A folder keeps nothing open of its own, so it can be forked and pickled."""

    local: Path | None = None
    parallel_requests = 1

    @abstractmethod
    def read(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        """The bytes from `start` to `stop`, or as many of them as there are."""

    @abstractmethod
    def writing(self, key: str, durable: bool = True) -> AbstractContextManager[BinaryIO]:
        """A file that appears, whole, when the block ends."""

    @abstractmethod
    def keys(self, prefix: str = "") -> Iterator[str]:
        """Every file under a sub-folder, at any depth."""

    @abstractmethod
    def delete(self, keys: Iterable[str]) -> None: ...

    @abstractmethod
    def locked(self) -> AbstractContextManager[None]:
        """Keep other writers out. The lock of a run that was killed is free again."""

    def write(self, key: str, content: bytes, durable: bool = True) -> None:
        with self.writing(key, durable) as file:
            file.write(content)

    def map(self, request: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        """`map`, with a few calls under way at once where each is a round trip."""
        return map_ahead(request, items, self.parallel_requests)


def open_folder(location: "str | os.PathLike[str] | Folder") -> Folder:
    if isinstance(location, Folder):
        return location
    scheme, is_url, _ = os.fspath(location).partition("://")
    if not is_url:
        return LocalFolder(Path(location).expanduser().resolve())
    from synthgen.store.remote import S3Folder, WebFolder

    if scheme.lower() not in ("s3", "https", "http"):
        raise SynthgenError(f"A dataset is a folder, an s3:// URL or an https:// URL, not {scheme}://.")
    return S3Folder(os.fspath(location)) if scheme.lower() == "s3" else WebFolder(os.fspath(location))


def map_ahead(
    function: Callable[[_Item], _Result], items: Iterable[_Item], threads: int
) -> Iterator[_Result]:
    """Results in order, with no more than `threads` of them made ahead."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[_Result]] = deque()
        for item in items:
            ahead.append(pool.submit(function, item))
            if len(ahead) >= threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


class LocalFolder(Folder):
    local: Path

    def __init__(self, path: Path) -> None:
        self.local = path

    def __str__(self) -> str:
        return str(self.local)

    def read(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        with open(f"{self.local}/{key}", "rb") as file:  # noqa: PTH123 (a Path costs as much as the read)
            file.seek(start)
            return file.read(None if stop is None else stop - start)

    def writing(self, key: str, durable: bool = True) -> AbstractContextManager[BinaryIO]:
        return atomic_file(self.local / key, durable)

    def keys(self, prefix: str = "") -> Iterator[str]:
        for parent, _, names in os.walk(self.local / prefix):
            inside = Path(parent).relative_to(self.local)
            yield from ((inside / name).as_posix() for name in names)

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            with suppress(FileNotFoundError):
                (self.local / key).unlink()

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.local / LOCK)
