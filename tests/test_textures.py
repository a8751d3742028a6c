"""Textures from photos: extracting them, rendering with them and withdrawing them."""

import json
import shutil
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from curated import render, run
from fake_factory import InlineCluster, contents
from PIL import ExifTags, Image, ImageCms
from running import assert_same_samples

import synthgen
from synthgen.assets.images import NamedBytes, read_image
from synthgen.assets.people_textures import PeopleTextures
from synthgen.assets.texture_library import TextureLibrary, texture_id
from synthgen.body.anatomy import anatomy_of
from synthgen.body.loading import open_model
from synthgen.body.zones import private_zones, trunk_levels
from synthgen.capture.studio import Studio
from synthgen.config.loading import load_config
from synthgen.config.textures import TexturesConfig
from synthgen.errors import SynthgenError
from synthgen.factory.samples import SampleFactory
from synthgen.labels.rasteriser import Raster
from synthgen.transfer.atlas import atlas_of
from synthgen.transfer.extraction import Extractor
from synthgen.transfer.fitting import fit_person
from synthgen.transfer.painting import paint_texture
from synthgen.transfer.photos import Photo, files_of, read_photos
from synthgen.transfer.zones import zones_of

VIEWS = ("front", "side", "back")
TIGHT = ("engine=raster", "wardrobe.looseness=[0, 0.15]")
SMALL = ("engine=raster", "image={width: 64, height: 96}", "views=front")
NAMES = ("secret-a", "secret-b", "secret-ç")
TERMS = ("--licence", "CC-BY-4.0", "--consent", "Signed forms")
SKIN, ROOM, MARK = (200, 150, 125), (0, 255, 0), (0, 0, 255)


@pytest.fixture(autouse=True)
def cluster(monkeypatch):
    inline = InlineCluster()
    monkeypatch.setattr("synthgen.cluster.workers.Cluster", lambda *_: nullcontext(inline))
    return inline


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Three people with one, two and three photos, and their library, made on Ray."""
    home = tmp_path_factory.mktemp("textures")
    (exif := Image.Exif())[ExifTags.Base.Artist] = "secret-photographer"
    for number, sample in enumerate(synthgen.open(render(home / "photos", 3, *TIGHT, seed=5))):
        (person := home / "people" / NAMES[number]).mkdir(parents=True)
        for at, view in enumerate(VIEWS[: number + 1]):
            Image.fromarray(sample["rgb"][at]).save(person / f"{view}.jpg", exif=exif)
            Image.fromarray(sample["person_mask"][at]).save(person / f"{view}.mask.png")
    assert "3 added" in run("textures", "extract", home / "people", "--out", home / "library", *TERMS)
    return home


@pytest.fixture
def library(home, tmp_path):
    return shutil.copytree(home / "library", tmp_path / "library")


def dataset_with(library, folder, count=10, *overrides):
    return render(
        folder, count, *SMALL, f"textures.libraries={library}", *overrides, preset="measurenet", shard_size=4
    )


@pytest.fixture(scope="module")
def posed():
    """A body's three true scenes, and its fit from nothing but their outlines."""
    config = load_config("default", [*TIGHT, "camera.framing=whole_centred"])
    scenes = [shot.scene for shot in Studio(config, 4).sitting(0).shots]
    rasters = [Raster.empty(each.camera).draw(each.body.vertices, each.body.faces) for each in scenes]
    photos = [
        Photo(view, np.zeros((576, 384, 3), np.uint8), raster.seen, np.ones_like(raster.seen))
        for view, raster in zip(VIEWS, rasters, strict=True)
    ]
    return scenes, rasters, fit_person(Extractor(config)._space, photos)


def transferred(posed, colours, views=3, keep_face=False):
    """The texels and the texture of a body with these vertex colours in a green room."""
    atlas, fitted = atlas_of(model := open_model()), []
    for raster, view in list(zip(*posed[1:], strict=True))[:views]:
        pixels = np.where(raster.seen[..., None], raster.interpolate(model.faces, colours), ROOM)
        fitted.append(replace(view, photo=replace(view.photo, pixels=pixels.astype(np.uint8))))
    painted = paint_texture(fitted, atlas, keep_face)
    firsts = np.unique(atlas.nearest, return_index=True)[1]
    return read_image(NamedBytes("", painted.jpeg)).reshape(-1, 3)[firsts].astype(int), painted


def dressed_colours():
    zones = zones_of(open_model())
    colours = np.tile(np.float32(SKIN), (len(zones.head), 1))
    colours[zones.top > 0], colours[zones.shorts > 0] = (160, 20, 30), (40, 40, 40)
    return colours


def test_the_fit_finds_the_true_vertices_in_each_photo(posed):
    for scene, view in zip(posed[0], posed[2], strict=True):
        misses = view.camera.project(view.vertices) - scene.camera.project(scene.body.vertices)
        assert np.median(np.hypot(*misses.T[:2])) < 0.015 * view.photo.height_px


@pytest.mark.parametrize("views", [1, 3])
def test_colours_land_in_place_and_the_room_stays_out(posed, views):
    texels, painted = transferred(posed, colours := dressed_colours(), views)
    misses = np.abs(texels - atlas_of(open_model()).weights @ colours).max(axis=1)
    assert np.mean(misses < 30) > 0.88 and not painted.covered
    assert np.mean(texels[:, 1] > texels[:, 0] + 12) < 0.001


@pytest.mark.parametrize(("seed", "index"), [(11, 23), (5, 6)], ids=["tilted phone", "wide trunk"])
def test_the_fit_finds_every_limb_from_a_poor_start(seed, index):
    config = load_config("default", [*TIGHT, "views=[front, back]"])
    sample = SampleFactory(config, seed).sample(index)
    views = zip(config.views, sample["rgb"], sample["person_mask"], strict=True)
    photos = [Photo(view, photo, mask, np.ones_like(mask)) for view, photo, mask in views]
    assert min(view.iou for view in fit_person(Extractor(config)._space, photos)) > 0.87


def test_a_hand_on_the_clothes_is_left_out_and_a_white_print_stays(posed):
    model, vertices = open_model(), anatomy_of(open_model()).vertices
    level, colours = trunk_levels(model), dressed_colours()
    colours[zones_of(model).under_hands] = (20, 30, 120)
    patch = (abs(level - 0.45) < 0.12) & (abs(vertices[:, 0]) < 0.06) & (vertices[:, 1] < 0)
    within, reds = atlas_of(model).weights @ patch > 0.9, []
    for colour in (SKIN, (190, 190, 190)):
        colours[patch] = colour
        reds.append(np.median(transferred(posed, colours, 1)[0][within, 0]))
    assert reds[0] < 70 and reds[1] > 160


def test_a_face_is_left_out_unless_it_is_asked_for(posed):
    colours = dressed_colours()
    colours[zones_of(open_model()).cheeks & (np.arange(len(colours)) % 3 == 0)] = MARK
    blue = [
        (texels[:, 2] > texels[:, 0] + 25).sum()
        for texels, _ in (transferred(posed, colours, 3, keep) for keep in (False, True))
    ]
    assert blue[0] == 0 and blue[1] > 1000


def test_a_bare_body_gets_sportswear(posed):
    texels, painted = transferred(posed, np.full_like(dressed_colours(), SKIN))
    assert painted.covered == ("chest", "pelvis")
    for vertices, _ in private_zones(model := open_model()).values():
        within = atlas_of(model).weights @ np.isin(np.arange(model.surface_count), vertices) > 0.5
        assert texels[within].max() < 90


def test_a_rotated_photo_and_any_usual_mask_read_alike(home, tmp_path):
    person = home / "people" / NAMES[0]
    photo, mask = Image.open(person / "front.jpg"), np.array(Image.open(person / "front.mask.png"))

    def file(image, **options):
        image.save(path := tmp_path / "image.png", **options)
        return NamedBytes("image", path.read_bytes())

    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    (clean,) = read_photos({"front": file(photo), "front mask": file(Image.fromarray(mask))}, None)
    cut_out = np.dstack([np.array(photo), mask * np.uint8(255)])
    for levels in (mask.astype(np.uint8), mask[..., None] * np.uint8([128, 0, 0]), cut_out):
        files = {
            "front": file(photo.rotate(90, expand=True), exif=exif),
            "front mask": file(Image.fromarray(levels)),
        }
        (read,) = read_photos(files, None)
        assert np.array_equal(read.pixels, clean.pixels) and np.array_equal(read.person, clean.person)


def test_an_iphones_heic_in_a_wide_gamut_reads_as_srgb(tmp_path):
    # An sRGB profile with two primaries exchanged: its red is sRGB's green.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    photo = Image.new("RGB", (96, 64), (200, 40, 90))
    photo.save(tmp_path / "Front.HEIC", icc_profile=profile, exif=exif.tobytes(), quality=95)
    pixels = read_image(files_of(tmp_path, need_masks=False)["front"])
    assert pixels.shape == (96, 64, 3) and np.abs(pixels - np.array([40, 200, 90])).max() < 5
    photo.save(tmp_path / "broken.png", icc_profile=b"broken")
    assert read_image(tmp_path / "broken.png")[0, 0].tolist() == [200, 40, 90]


def test_a_second_run_resumes_and_names_whom_it_skips(home, library, tmp_path, cluster):
    people = shutil.copytree(home / "people", tmp_path / "people")
    for name in ("no-mask", "broken", "box", "twin"):
        shutil.copytree(people / NAMES[0], people / name)
        with (people / name / "front.jpg").open("ab") as file:
            file.write(name.encode() * (name != "twin"))
    (people / "no-mask" / "front.mask.png").unlink()
    (people / "broken" / "front.jpg").write_text("not a photo")
    Image.fromarray(np.pad(np.ones((400, 300), bool), ((88, 88), (42, 42)))).save(
        people / "box" / "front.mask.png"
    )
    (people / NAMES[1] / "front.jpg").rename(people / NAMES[1] / "Front.JPEG")
    before = contents(library)
    cluster.run = lambda work, jobs, **_: ((job, work(job)) for job in jobs)
    output = run("textures", "extract", people, "--out", library, *TERMS)
    assert "0 added, 3 already there, 4 skipped" in output and contents(library) == before
    for reason in (
        "no-mask: there is no front.mask.png",
        "front.jpg is not a readable",
        "box: no standing",
        "twin: the same",
    ):
        assert reason in output
    assert "not 'MIT'" in run(
        "textures", "extract", people, "--out", library, "--licence", "MIT", exit_code=1
    )
    assert "something other" in run("textures", "extract", people, "--out", people, *TERMS, exit_code=1)


def test_no_name_or_exif_is_stored_and_publish_states_the_consent(home, library, tmp_path):
    dataset = dataset_with(library, tmp_path / "data", 4)
    run("publish", dataset, "--out", tmp_path / "release")
    for folder in (library, dataset, tmp_path / "release"):
        assert not any(
            b"secret-" in content or "secret-" in str(path) for path, content in contents(folder).items()
        )
    assert "Wrote" in run("report", dataset)  # though no one in it wears a garment
    card = (tmp_path / "release" / "README.md").read_text()
    assert "Signed forms" in card and "photos of real people" in card


def test_a_published_copy_is_never_changed_by_a_withdrawal(library, tmp_path):
    run("publish", dataset_with(library, tmp_path / "data", 4), "--out", release := tmp_path / "release")
    before, gone = contents(release), synthgen.open(release)[0]["texture_id"]
    assert "published copy" in run("textures", "withdraw", library, gone, "--dataset", release, exit_code=1)
    with pytest.raises(SynthgenError, match="published copy"):
        dataset_with(library, release, 4)
    assert contents(release) == before


@pytest.mark.parametrize("engine", ["raster", "cycles"])
def test_a_texture_is_worn_alone_or_under_clothes(library, tmp_path, engine, request):
    if engine == "cycles":
        request.getfixturevalue("blender")
    alone, under = (
        synthgen.open(
            dataset_with(
                library, tmp_path / str(share), 2, f"engine={engine}", f"textures.wardrobe_share={share}"
            )
        )
        for share in (0, 1)
    )
    assert set(alone.column("garments")) == {""} and all(under.column("garments"))
    assert all(name.startswith("person/") for name in alone.column("texture_id"))
    assert np.array_equal(alone.column("texture_id"), under.column("texture_id"))


def test_a_withdrawal_renders_only_their_samples_again_even_after_the_library_grew(
    library, tmp_path, cluster
):
    dataset = dataset_with(library, tmp_path / "data")
    with TextureLibrary.editing(library) as opened:
        gone, image = texture_id(opened.rows[1]), next(library.rglob("*.jpg")).read_bytes()
        opened.add(image + b" ", person=b"a", photo=b"b", sex=None, own_face=False, skin_tone=0.5)
    theirs = np.flatnonzero(synthgen.open(dataset).column("texture_id") == gone)
    assert 0 < len(theirs) < 10
    assert "holds no one named" in run("textures", "withdraw", library, "nobody", exit_code=1)

    cluster.limit = 1
    run("textures", "withdraw", library, NAMES[1], exit_code=130 if len(theirs) > 1 else 0)
    cluster.limit = None
    run("textures", "withdraw", library, NAMES[1])
    assert sorted(cluster.rendered) == theirs.tolist() and not list(library.rglob(f"{gone[7:]}*"))
    assert gone not in synthgen.open(dataset).column("texture_id") and "sound" in run("verify", dataset)
    assert_same_samples(dataset, dataset_with(library, tmp_path / "fresh", 10, "textures.counts=3"), 10)


def test_a_moved_dataset_is_reported_and_cleaned_when_it_is_next_rendered(home, library, tmp_path):
    moved = dataset_with(library, tmp_path / "data").rename(tmp_path / "moved")
    gone = synthgen.open(moved)[9]["texture_id"]
    assert "is gone" in run("textures", "withdraw", library, gone)
    assert gone not in synthgen.open(dataset_with(library, moved, 11)).column("texture_id")
    assert "have withdrawn" in run("textures", "extract", home / "people", "--out", library, *TERMS)


def test_draws_keep_to_a_sex_and_to_a_side_of_the_split(library):
    with TextureLibrary.editing(library) as opened:
        image = next(library.rglob("*.jpg")).read_bytes()
        opened.add(image + b" ", person=b"a", photo=b"b", sex="male", own_face=False, skin_tone=0.5)
    textures, rng = PeopleTextures(TexturesConfig(libraries=[library], share=1)), np.random.default_rng(0)
    drawn = pd.Series(
        {
            (sex, side): {textures.draw(rng, sex, side).texture_id for _ in range(20)}
            for sex in ("female", "male")
            for side in (False, True)
        }
    )
    assert drawn["male", False] - drawn["female", False] == {texture_id(opened.rows[3])}
    assert not drawn["male", True] & drawn["male", False]


def test_a_damaged_or_newer_library_is_named(library):
    opened = TextureLibrary(library)
    next(library.rglob(f"{texture_id(opened.rows[0])[7:]}*")).write_bytes(b"")
    with pytest.raises(SynthgenError, match="missing or damaged"):
        opened.image(opened.rows[0])
    np.save(library / "index.npy", np.array([{}]))
    with pytest.raises(SynthgenError, match="is damaged"):
        TextureLibrary(library)
    (library / "textures.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(SynthgenError, match="newer synthgen"):
        TextureLibrary(library)
