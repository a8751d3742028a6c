"""Baking procedural rooms into a folder, on Ray."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from synthgen.arrays import Bytes
from synthgen.assets.catalogue import Asset
from synthgen.assets.colour import srgb_to_linear
from synthgen.assets.images import read_image
from synthgen.backgrounds.room import pack_room
from synthgen.backgrounds.scenery.design import is_outdoors
from synthgen.backgrounds.scenery.kit import Finish, Texture
from synthgen.blender import require_blender
from synthgen.cluster.workers import Cluster
from synthgen.seeding import stage_rng
from synthgen.store.files import require_writable, write_file

ROOM_CPU_SECONDS = 45  # for estimates; `time_one_room` measures it
_HANG_S = 10 * ROOM_CPU_SECONDS
_SURFACE_WIDTH_M = 2.0
_USES = ("floor", "wall")


@dataclass(frozen=True)
class Order:
    """One room to bake. It holds the user's images themselves, because a worker may be on another machine."""

    seed: int
    surfaces: dict[str, dict[str, Bytes]]  # by use, then by role
    licences: tuple[str, ...] = ()

    def __str__(self) -> str:
        return str(self.seed)


def room_name(seed: int, surfaces: Iterable[Asset] = ()) -> str:
    hashes = " ".join(asset.sha256 for asset in surfaces)
    return (
        f"room-{seed:05d}"
        + (f"-{hashlib.sha256(hashes.encode()).hexdigest()[:8]}" if hashes else "")
        + ".npz"
    )


def bake_rooms(
    seeds: Iterable[int],
    folder: Path,
    cluster: Cluster,
    surfaces: Sequence[Asset] = (),
    surface_share: float = 0.5,
) -> int:
    """Bake those of the rooms that `folder` lacks, and say how many that was."""
    chosen = {seed: _choose_surfaces(seed, surfaces, surface_share) for seed in seeds}
    paths = {seed: folder / room_name(seed, own.values()) for seed, own in chosen.items()}
    missing = [seed for seed, path in paths.items() if not path.exists()]
    if missing:
        require_blender()
        require_writable(folder)
    orders = (_order(seed, chosen[seed]) for seed in missing)
    for order, room in cluster.run(
        bake_room, orders, total=len(paths), done=len(paths) - len(missing), unit="room", timeout_s=_HANG_S
    ):
        write_file(paths[order.seed], room)
    return len(missing)


def bake_room(order: Order) -> bytes:
    """The contents of a room's file. It replaces this process's Blender scene."""
    require_blender()
    from synthgen.blender_scripts.room_baker import survey_room
    from synthgen.blender_scripts.room_builder import build_room
    from synthgen.blender_scripts.session import reset_scene

    reset_scene(threads=1)
    floor, walls = (_finish(order.surfaces[use], use) if use in order.surfaces else None for use in _USES)
    survey = survey_room(build_room(order.seed, floor=floor, walls=walls).shell)
    return pack_room(survey, None if order.surfaces else order.seed, order.licences)


def time_one_room(seed: int = 0) -> tuple[float, int]:
    """The CPU seconds and the bytes of one room, baked in this process."""
    require_blender()
    started = time.process_time()
    room = bake_room(Order(seed, {}))
    return time.process_time() - started, len(room)


def _choose_surfaces(seed: int, surfaces: Sequence[Asset], share: float) -> dict[str, Asset]:
    """A surface whose name says "floor" or "wall" serves only as that."""
    rng, chosen = stage_rng(seed, 0, "room surfaces"), {}
    for use in _USES:
        suited = [asset for asset in surfaces if use in asset.tags or set(asset.tags).isdisjoint(_USES)]
        if suited and not is_outdoors(seed) and rng.random() < share:
            chosen[use] = suited[rng.integers(len(suited))]
    return chosen


def _order(seed: int, chosen: dict[str, Asset]) -> Order:
    images = {
        use: {role: read_image(path) for role, path in asset.files.items()} for use, asset in chosen.items()
    }
    return Order(seed, images, tuple(sorted({asset.licence for asset in chosen.values()})))


def _finish(images: dict[str, Bytes], use: str) -> Finish:
    normal, roughness = (
        images[role] / np.float32(255) if role in images else None for role in ("normal", "roughness")
    )
    texture = Texture(srgb_to_linear(images["albedo"]), _SURFACE_WIDTH_M, normal, roughness)
    return Finish(texture=texture, roughness=0.45 if use == "floor" else 0.8)
