"""The rooms of a dataset: settling them, baking those that are missing, and drawing from them."""

import hashlib
import shlex
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from platformdirs import user_cache_path

from synthgen.assets.catalogue import Asset, list_assets
from synthgen.assets.images import read_hdr, read_image
from synthgen.backgrounds.baking import bake_rooms, room_name
from synthgen.backgrounds.pictures import survey_panorama, survey_photo
from synthgen.backgrounds.room import BUILDER_VERSION, Room, load_room, pack_room
from synthgen.blender import require_blender
from synthgen.cluster.workers import Cluster
from synthgen.config.rooms import MAX_ROOMS, SHIPPED_ROOMS
from synthgen.config.root import Config
from synthgen.errors import SynthgenError
from synthgen.resources import file_sha256, shipped_folder
from synthgen.seeding import stage_rng
from synthgen.store.files import write_file

SAMPLES_PER_ROOM = 2000
_OWN_LICENCE = "part of synthgen"
_ROOMS_IN_MEMORY = 32  # of about 7 MB each
# In a pool too large for memory, each run of samples keeps to a few rooms, so that it loads only those.
_RUN_SAMPLES, _RUN_ROOMS = 16, 4
_HELD_OUT = slice(1, None, 11)  # 11 has no factor in common with the spacing of outdoor rooms.

_Source = TypeVar("_Source", Path, Asset)
_load_cached = lru_cache(_ROOMS_IN_MEMORY)(load_room)


def settle_rooms(config: Config, sample_count: int) -> Config:
    """`config` with its pool spelled out and checked. Settling it again changes nothing."""
    baked = _baked_files(config)
    rooms = config.rooms.model_copy(
        update={"procedural": _procedural_count(config, sample_count), "baked": baked}
    )
    config = config.model_copy(update={"rooms": rooms})
    RoomPool(config)
    flat = [room.room_id for room in map(load_room, baked) if room.seed is None]
    flat += [asset.name for asset in _pictures(config)]
    if config.cycles.whole_room and flat:
        raise SynthgenError(
            f"cycles.whole_room needs rooms that synthgen can rebuild, and {flat[0]} is not one."
        )
    if missing := missing_room_count(config):
        try:
            require_blender()
        except SynthgenError as error:
            raise SynthgenError(
                f"This run uses {rooms.procedural:,} rooms, and {missing:,} of them must be baked first. "
                f"{error}\n"
                f"Or use only the shipped rooms (--set rooms.procedural={SHIPPED_ROOMS}), or rooms baked on "
                "another machine (--set rooms.baked=FOLDER)."
            ) from error
    return config


def cached_files(config: Config) -> list[Path]:
    """The pool's built-in rooms that are not shipped, baked yet or not."""
    return [_cache() / room_name(seed) for seed in range(SHIPPED_ROOMS, _procedural_count(config))]


def missing_room_count(config: Config) -> int:
    return sum(not path.exists() for path in cached_files(config))


def require_baked(config: Config) -> None:
    if missing := missing_room_count(config):
        raise SynthgenError(
            f"{missing:,} of the rooms have not been baked. Run:\n"
            f"  synthgen backgrounds bake --n {len(cached_files(config))} --out {shlex.quote(str(_cache()))}"
        )


def bake_missing_rooms(config: Config, cluster: Cluster) -> None:
    bake_rooms(range(SHIPPED_ROOMS, _procedural_count(config)), _cache(), cluster)


class RoomPool:
    """Rooms are loaded as they are drawn. An unsettled config has the pool of a small run."""

    def __init__(self, config: Config) -> None:
        shipped_seeds = range(min(SHIPPED_ROOMS, _procedural_count(config)))
        self._shipped = [shipped_folder("backgrounds") / room_name(seed) for seed in shipped_seeds]
        self._cached, self._baked = cached_files(config), _baked_files(config)
        files, pictures = [*self._shipped, *self._cached, *self._baked], _pictures(config)
        _check_unique(files)
        self._picture_share = config.rooms.picture_share
        self._choices = {kept: (_share(files, kept), _share(pictures, kept)) for kept in (None, False, True)}
        if not (files or pictures):
            raise SynthgenError("There is no room to stand in: raise rooms.procedural, or give rooms.baked.")
        if config.store.unseen_in_test and not any(self._choices[True]):
            raise SynthgenError("store.unseen_in_test needs at least two rooms, to keep one for testing.")

    def draw(
        self,
        rng: np.random.Generator,
        held_out: bool | None = None,
        run_rng: np.random.Generator | None = None,
    ) -> Room:
        """`held_out` keeps to the eleventh of the pool that is set aside for testing, or to the rest."""
        files, pictures = self._choices[held_out]
        if pictures and (not files or rng.random() < self._picture_share):
            return _load_cached(_picture_file(_pick(pictures, rng, run_rng or rng)))
        return _load_cached(_pick(files, rng, run_rng or rng))

    def room_of(self, seed: int, index: int, held_out: bool | None = None) -> Room:
        """A sample's room. Consecutive samples share a `run_rng`, which spares loading in a large pool."""
        run_rng = stage_rng(seed, index // _RUN_SAMPLES, "rooms of a run")
        return self.draw(stage_rng(seed, index, "room"), held_out, run_rng)

    def provenance(self) -> dict[str, dict[str, str]]:
        """Hashes and licences, the same before and after baking. The asset library accounts for pictures."""
        shipped = " ".join(map(file_sha256, self._shipped))
        recipe = f"{shipped} and {len(self._cached)} from builder {BUILDER_VERSION}"
        entries = (
            {"room/built-in": (hashlib.sha256(recipe.encode()).hexdigest(), _OWN_LICENCE)} if shipped else {}
        )
        for path in self._baked:
            entries[f"room/{path.stem}"] = (
                file_sha256(path),
                "; ".join(load_room(path).licences) or _OWN_LICENCE,
            )
        return {name: {"sha256": sha256, "licence": licence} for name, (sha256, licence) in entries.items()}


def _cache() -> Path:
    return user_cache_path("synthgen") / f"rooms-{BUILDER_VERSION}"


def _procedural_count(config: Config, sample_count: int = 0) -> int:
    if config.rooms.procedural is not None:
        return config.rooms.procedural
    return 0 if config.rooms.baked else min(max(SHIPPED_ROOMS, sample_count // SAMPLES_PER_ROOM), MAX_ROOMS)


def _baked_files(config: Config) -> tuple[Path, ...]:
    files = []
    for path in config.rooms.baked:
        inside = [file for file in path.glob("[!.]*") if file.suffix.lower() == ".npz"]
        if not (inside or path.is_file()):
            problem = "holds no rooms" if path.exists() else "does not exist"
            raise SynthgenError(f"rooms.baked: {path} {problem}. `synthgen backgrounds bake` makes rooms.")
        files += sorted(inside) or [path]
    return tuple(dict.fromkeys(files))


def _check_unique(files: list[Path]) -> None:
    by_id: dict[str, Path] = {}
    for path in files:
        if (twin := by_id.setdefault(path.stem, path)) != path:
            raise SynthgenError(
                f"The pool has two rooms named {path.stem}: {twin} and {path}. Leave one out, or bake other "
                "rooms with another --first."
            )


def _pictures(config: Config) -> list[Asset]:
    assets = list_assets(config.assets) if config.rooms.picture_share else []
    return [asset for asset in assets if asset.kind in ("panorama", "photo")]


def _picture_file(asset: Asset) -> Path:
    """A picture becomes a room the first time that it is drawn. Its name holds its hash."""
    path = _cache() / f"{asset.name.replace('/', '-')}.npz"
    if not path.exists():
        image = asset.files["image"]
        is_photo = asset.kind == "photo"
        survey = (
            survey_photo(read_image(image), asset.lens_mm) if is_photo else survey_panorama(read_hdr(image))
        )
        write_file(path, pack_room(survey, None, (asset.licence,)))
    return path


def _share(sources: list[_Source], held_out: bool | None) -> list[_Source]:
    kept = range(len(sources))[_HELD_OUT]
    return [source for index, source in enumerate(sources) if held_out in (None, index in kept)]


def _pick(sources: list[_Source], rng: np.random.Generator, run_rng: np.random.Generator) -> _Source:
    if len(sources) <= _ROOMS_IN_MEMORY:
        return sources[rng.integers(len(sources))]
    return sources[run_rng.integers(len(sources), size=_RUN_ROOMS)[rng.integers(_RUN_ROOMS)]]
