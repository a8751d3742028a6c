"""Baked rooms against analytic geometry, and the pool."""

import shutil
import sys
from collections import Counter

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import synthgen
from synthgen.backgrounds import baking, plates, pool
from synthgen.backgrounds.pictures import survey_panorama
from synthgen.backgrounds.pool import RoomPool, bake_missing_rooms, settle_rooms
from synthgen.backgrounds.probes import PROBES_SHAPE, Shell, look_up, panorama_directions
from synthgen.backgrounds.room import Survey, load_room, pack_room
from synthgen.commands import backgrounds, main
from synthgen.config.loading import load_config
from synthgen.config.rooms import MAX_ROOMS, SHIPPED_ROOMS
from synthgen.errors import SynthgenError
from synthgen.geometry.camera import Camera
from synthgen.resources import shipped_folder
from synthgen.store.files import write_file

SHIPPED = sorted(shipped_folder("backgrounds").glob("*.npz"))


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)


def config_with(*overrides):
    return load_config("default", overrides)


def as_room(survey, folder):
    (folder / "room.npz").write_bytes(pack_room(survey, None))
    return load_room(folder / "room.npz")


def pixel_rays(camera):
    x, y = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
    return np.stack([x, y, np.ones_like(x)], -1) @ camera.pixel_to_ray.T


def trace_table(height_m, rays):
    """Steps along each ray, and colours, of a floor, a ceiling, a wall and a table top in front of it."""
    with np.errstate(divide="ignore", invalid="ignore"):
        level = [(z - height_m) / rays[..., 2] for z in (0, 2.7, 0.9)]
        steps = np.stack([*level, 4.5 / rays[..., 1]])
        on_table = (np.abs(steps[2, ..., None] * rays[..., :2] - (0.5, 3.4)) < 0.6).all(axis=-1)
    steps[2][~on_table] = np.inf
    steps[~(steps > 0)] = np.inf
    points = steps.min(axis=0)[..., None] * rays + (0, 0, height_m)
    colours = 0.6 + 0.4 * np.sin(2 * points + steps.argmin(axis=0)[..., None])
    return steps.min(axis=0), colours.astype(np.float32)


@pytest.fixture(scope="module")
def table_room(tmp_path_factory):
    ranges, colours = zip(*(trace_table(z, plates.plate_rays()) for z in plates.PLATE_HEIGHTS_M), strict=True)
    probes, shell = np.ones(PROBES_SHAPE, np.float32), Shell((-9, -9, 0), (9, 4.5, 2.7))
    return as_room(Survey(colours, [1 / r for r in ranges], probes, shell), tmp_path_factory.mktemp("room"))


def random_camera(seed):
    rng = np.random.default_rng(seed)
    size = [(192, 288), (216, 288), (135, 300)][seed % 3]
    return Camera.above_origin(rng.uniform(0.8, 1.6), rng.uniform(-15, 15, 3), rng.uniform(24, 35), *size)


EXTREME_CAMERAS = [
    Camera.above_origin(height_m, 15.0 * np.array(signs), 24, 216, 288)
    for height_m in (0.8, 1.6)
    for signs in ((1, 1, 1), (1, -1, 1), (-1, 1, -1), (-1, -1, -1))
]


@pytest.mark.parametrize("camera", [*map(random_camera, range(9)), *EXTREME_CAMERAS])
def test_backdrops_match_an_analytic_room_from_any_camera(table_room, camera):
    depth_m, colours = trace_table(camera.centre_m[2], pixel_rays(camera))
    (backdrop,) = table_room.backdrops([camera])
    assert backdrop.radiance.dtype == backdrop.depth_m.dtype == np.float32
    # All but the outlines, which are a pixel wide.
    assert np.percentile(np.abs(backdrop.depth_m / depth_m - 1), 99) < 0.005
    assert np.percentile(np.abs(backdrop.radiance - colours).max(axis=-1), 96) < 0.06


def test_a_view_does_not_depend_on_its_companions(table_room):
    cameras = [Camera.above_origin(1.0, np.full(3, angle), 30, 96, 144) for angle in (-12.0, 9.0)]
    together, (alone,) = table_room.backdrops(cameras)[1], table_room.backdrops(cameras[1:])
    assert np.mean(np.abs(together.radiance - alone.radiance) > 0.01) < 0.005


def test_cameras_at_different_heights_are_refused(table_room):
    with pytest.raises(SynthgenError, match="one point"):
        table_room.backdrops([random_camera(0), random_camera(1)])


def test_looking_up_a_panorama_inverts_its_directions():
    directions = np.random.default_rng(0).normal(size=(500, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    assert np.abs(look_up(panorama_directions(256), directions) - directions).max() < 0.005


def test_a_probe_follows_a_lamp_as_the_person_moves(tmp_path):
    lamp_m = np.array([0.8, 2.0, 3.0])  # on the ceiling of a picture's box
    seen_from_the_lens = lamp_m - (0, 0, 1.4)
    cosines = panorama_directions(256) @ seen_from_the_lens / np.linalg.norm(seen_from_the_lens)
    room = as_room(survey_panorama(np.where(cosines > 0.995, 300, 1.0)[..., None].repeat(3, -1)), tmp_path)
    for position_m in ([0.2, 1.5, 1.1], [-0.3, 2.9, 0.7], [0.0, 2.0, 1.6]):
        probe, directions = room.probe(np.array(position_m))[..., 1], panorama_directions()
        lit = np.maximum(probe - 2 * np.median(probe), 0) * np.hypot(directions[..., 0], directions[..., 1])
        found, wanted = (lit[..., None] * directions).sum(axis=(0, 1)), lamp_m - position_m
        assert found @ wanted / np.linalg.norm(found) / np.linalg.norm(wanted) > np.cos(np.radians(3))


def test_shipped_rooms_are_small_distinct_and_evenly_lit():
    assert len(SHIPPED) == SHIPPED_ROOMS == backgrounds._SHIPPED_ROOMS
    assert backgrounds._MAX_ROOMS == MAX_ROOMS
    assert sum(path.stat().st_size for path in SHIPPED) < 14e6
    directions = panorama_directions()
    solid_angles = np.hypot(directions[..., 0], directions[..., 1]) * (np.pi / 64) ** 2
    facing = np.maximum(directions @ np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]).T, 0)
    for seed, room in enumerate(map(load_room, SHIPPED)):
        assert room.seed == seed
        irradiance = np.einsum(
            "ij,ij,ijk", room.probe(np.array([0, 2.15, 1.1]))[..., 1], solid_angles, facing
        )
        assert 0.5 < irradiance.mean() / np.pi < 1.6


def test_the_pool_grows_with_the_run_and_settles_once(blender):
    counts = [settle_rooms(config_with(), n).rooms.procedural for n in (1, 64_000, 100_000, 1_000_000)]
    assert counts == [32, 32, 50, 500]
    settled = settle_rooms(config_with(), 1_000_000)
    assert settle_rooms(settled, 5) == settled
    assert pool.missing_room_count(settled) == 468


def test_without_blender_a_run_that_needs_baking_says_so_first(monkeypatch):
    monkeypatch.setitem(sys.modules, "bpy", None)
    assert settle_rooms(config_with(), 1000).rooms.procedural == 32
    with pytest.raises(SynthgenError, match=r"(?s)468 of them must be baked.*rooms.procedural=32"):
        settle_rooms(config_with(), 1_000_000)


class StandInCluster:
    """Gives back shipped rooms instead of tracing, and dies after `lasts` of them."""

    def __init__(self, lasts=None):
        self.lasts, self.orders = lasts, []

    def run(self, work, jobs, **progress):
        for order in jobs:
            if len(self.orders) == self.lasts:
                raise KeyboardInterrupt
            self.orders.append(order)
            yield order, SHIPPED[order.seed % 32].read_bytes()


def test_baking_resumes_and_leaves_the_provenance_as_it_was(blender):
    config = settle_rooms(config_with("rooms.procedural=37"), 1)
    before = RoomPool(config).provenance()
    with pytest.raises(KeyboardInterrupt):
        bake_missing_rooms(config, StandInCluster(lasts=2))
    with pytest.raises(SynthgenError, match="3 of the rooms have not been baked"):
        synthgen.stream(config)
    bake_missing_rooms(config, second := StandInCluster())
    assert [order.seed for order in second.orders] == [34, 35, 36]
    assert RoomPool(config).provenance() == before != RoomPool(config_with()).provenance()


def test_a_large_pool_is_drawn_evenly_and_a_run_of_samples_loads_few_rooms(monkeypatch):
    monkeypatch.setattr(pool, "_load_cached", lambda path: path.stem)
    config = config_with("rooms.procedural=50")
    for path in pool.cached_files(config):
        write_file(path, b"")
    rooms = RoomPool(config)
    drawn = [rooms.room_of(0, index) for index in range(16_000)]
    assert len(counts := Counter(drawn)) == 50
    assert 180 < min(counts.values()) <= max(counts.values()) < 480
    assert max(len(set(drawn[start : start + 16])) for start in range(0, 16_000, 16)) == 4
    held, rest = ({rooms.room_of(0, index, kept) for index in range(4000)} for kept in (True, False))
    assert (len(held), len(rest), held & rest) == (5, 45, set())


def test_a_baked_folder_replaces_the_shipped_rooms_and_strays_are_ignored(tmp_path):
    (mine := tmp_path / "mine").mkdir()
    shutil.copy(SHIPPED[0], mine / "Den.NPZ")
    for stray in ("notes.txt", "._Den.npz"):
        (mine / stray).write_text("not a room")
    config = settle_rooms(config_with("rooms.baked=[mine]"), 1_000_000)
    assert (config.rooms.procedural, config.rooms.baked) == (0, (mine / "Den.NPZ",))
    assert RoomPool(config).room_of(0, 0).room_id == "Den"
    assert list(RoomPool(config).provenance()) == ["room/Den"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["rooms.baked=[absent]"], "does not exist"),
        (["rooms.baked=[empty]"], "holds no rooms"),
        (["rooms.procedural=0"], "no room to stand in"),
        (["rooms.baked=[room-00000.npz]", "rooms.procedural=1"], "two rooms named room-00000"),
        (["rooms.procedural=1", "store.unseen_in_test=true"], "at least two rooms"),
    ],
)
def test_an_unusable_pool_is_refused_by_name(tmp_path, overrides, message):
    (tmp_path / "empty").mkdir()
    shutil.copy(SHIPPED[0], tmp_path)
    with pytest.raises(SynthgenError, match=message):
        settle_rooms(config_with(*overrides), 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer synthgen"),
        ({"header": np.zeros(4, np.uint8)}, "damaged"),
        ({"atlas": np.zeros(99, np.uint8)}, "damaged"),
        ({"run_lengths": np.ones(5, np.uint16)}, "damaged"),
        ({"probes": np.array([ValueError], object)}, "damaged"),
    ],
)
def test_a_damaged_or_later_room_is_named(tmp_path, change, message):
    np.savez(tmp_path / "bad.npz", **{**np.load(SHIPPED[0]), **change})
    with pytest.raises(SynthgenError, match=f"bad.npz.*{message}"):
        settle_rooms(config_with("rooms.baked=[bad.npz]"), 1)


def add_assets(*sources):
    result = CliRunner().invoke(main, ["assets", "add", *map(str, sources), "--licence", "CC-BY-4.0"])
    assert result.exit_code == 0, result.output
    return config_with("assets.libraries=[asset-library]", "rooms.picture_share=1")


def test_a_photo_becomes_an_upright_unmirrored_room(tmp_path):
    photo = np.full((300, 200, 3), 120, np.uint8)
    photo[:150, :100] = (220, 40, 40)
    (tmp_path / "photos").mkdir()
    Image.fromarray(photo).save("photos/den.png")
    config = add_assets("photos")
    room = RoomPool(settle_rooms(config, 1)).room_of(0, 0)
    (backdrop,) = room.backdrops([Camera.above_origin(1.4, np.zeros(3), 35, 64, 96)])
    is_red = backdrop.radiance[..., 0] > 3 * backdrop.radiance[..., 1]
    assert is_red[[10, 10, 85, 85], [10, 54, 10, 54]].tolist() == [True, False, False, False]
    assert room.room_id.startswith("photo-den")
    assert (room.seed, room.licences) == (None, ("CC-BY-4.0",))
    with pytest.raises(SynthgenError, match="whole_room"):
        settle_rooms(config_with("assets.libraries=[asset-library]", "cycles.whole_room=true"), 1)


def test_a_panoramas_floor_stays_on_the_ground_as_the_camera_drops():
    below = panorama_directions(512)
    range_m = 1.4 * np.hypot(below[..., 0], below[..., 1]) / np.maximum(-below[..., 2], 1e-6)
    cv2.imwrite(
        "ring.hdr", np.where(np.abs(range_m - 2.5) < 0.05, 4, 1).astype(np.float32)[..., None].repeat(3, -1)
    )
    room = RoomPool(add_assets("ring.hdr")).room_of(0, 0)
    for height_m in (0.8, 1.2, 1.6):
        camera = Camera.above_origin(height_m, np.array([-10.0, 0, 0]), 28, 385, 576)
        column = room.backdrops([camera])[0].radiance[:, 192, 1]
        ring_rows = np.flatnonzero(column > 2 * np.median(column))
        assert ring_rows.mean() == pytest.approx(camera.project(np.array([[0, 2.5, 0]]))[0, 1], abs=1.5)


def test_real_panoramas_and_surfaces_are_used(outside_data, blender, tmp_path):
    config = add_assets(outside_data / "panoramas" / "lebombo_1k.hdr", outside_data / "surfaces")
    room = RoomPool(config).room_of(0, 0)
    assert 0.3 < np.median(room.backdrops([random_camera(0)])[0].radiance) < 2
    surfaces = pool.list_assets(config.assets, "surface")
    baking.bake_rooms([2, 3], tmp_path / "rooms", cluster := StandInCluster(), surfaces, 1.0)
    indoors, outdoors = cluster.orders
    assert set(indoors.surfaces["floor"]) == {"albedo", "normal", "roughness"}
    assert (indoors.licences, outdoors.surfaces) == (("CC-BY-4.0",), {})


def test_bake_refuses_a_folder_that_it_cannot_write_before_starting_ray(blender, tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(main, ["backgrounds", "bake", "--n", "1", "--out", "file/rooms"])
    assert "Cannot write to file/rooms" in result.output
