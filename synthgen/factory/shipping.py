"""Bringing the user's files to nodes that share no disk with the driver."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from synthgen.assets.texture_library import LISTING_FILES, TextureLibrary
from synthgen.cluster.workers import Cluster
from synthgen.config.loading import with_paths
from synthgen.config.root import Config
from synthgen.store.files import atomic_file

_PIECE_BYTES = 16 << 20


class Shipment:
    """Every file that a config names, and some from the driver's cache. Each node fetches them once.

    Real people's textures stay with the driver, which serves each as it is drawn: a library may be huge, and
    a withdrawal could not reach a copy.
    """

    def __init__(self, config: Config, cached_files: Iterable[Path], cluster: Cluster) -> None:
        self._config, self._driver_node = config, cluster.node_id()
        self._server = cluster.start_here(_FileServer)
        self._sources = {path.relative_to(_cache()): path for path in cached_files}  # by place in a cache
        self._shipped_config = with_paths(config, self._add)

    def unpack(self) -> Config:
        """On a worker: the config, with paths that are valid there."""
        if self._beside_driver():
            return self._config
        _cache().mkdir(parents=True, exist_ok=True)
        with FileLock(_cache() / "fetching.lock"):
            for place, source in self._sources.items():
                if not (_cache() / place).exists():
                    self._fetch(source, _cache() / place)
        return with_paths(self._shipped_config, lambda place: _cache() / place)

    def serve_textures(self, libraries: Sequence[TextureLibrary]) -> None:
        """On a worker: have the unpacked config's libraries read their images from the driver."""
        if not self._beside_driver():
            for library, source in zip(libraries, self._config.textures.libraries, strict=True):
                library.read_file = partial(self._read_texture, source)

    def _beside_driver(self) -> bool:
        import ray

        return ray.get_runtime_context().get_node_id() == self._driver_node

    def _add(self, path: Path) -> Path:
        """A file's or folder's place in a cache, which changes when anything in it does."""
        if path in self._config.textures.libraries:
            files = [path / name for name in LISTING_FILES]
        else:
            files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
        listing = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        place = Path("inputs", hashlib.sha256(repr(listing).encode()).hexdigest()[:24], path.name)
        self._sources |= {place / file.relative_to(path): file for file in files}
        return place

    def _fetch(self, source: Path, target: Path) -> None:
        with atomic_file(target) as file:
            while file.write(self._read_piece(source, start=file.tell())) == _PIECE_BYTES:
                pass

    def _read_texture(self, library_folder: Path, inside: Path) -> bytes:
        return self._read_piece(library_folder / inside, start=0)

    def _read_piece(self, path: Path, start: int) -> bytes:
        import ray

        return ray.get(self._server.read.remote(path, start))


class _FileServer:
    def read(self, path: Path, start: int) -> bytes:
        with path.open("rb") as file:
            file.seek(start)
            return file.read(_PIECE_BYTES)


def _cache() -> Path:
    return user_cache_path("synthgen")
