"""`synthgen export`: each format, read back by its own library."""

import io
import json
from collections import Counter

import datasets
import numpy as np
import pandas as pd
import pytest
import trimesh
import webdataset
from curated import AWKWARD_LICENCE, COUNT, altered_copy, damaged_copy, peak_bytes, repeated_copy, run
from fake_factory import contents
from filelock import FileLock
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import synthgen
from synthgen.body.model import JOINT
from synthgen.tools import tables
from synthgen.tools.export import exporting, folders, tars
from synthgen.tools.export.format import Options
from synthgen.tools.export.keypoints import HIDDEN, OUTSIDE, VISIBLE, keypoints
from synthgen.tools.export.views import read_samples

pytest_plugins = ["curated"]
# These come from the libraries that read the exports.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation", "ignore::ResourceWarning")


def export(dataset, out, format_name, *options, exit_code=0):
    return run("export", dataset, "--format", format_name, "--out", out, *options, exit_code=exit_code)


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)))


def test_webdataset_holds_every_sample_once_and_whole(plain, tmp_path, monkeypatch):
    monkeypatch.setattr(tars, "SAMPLES_PER_TAR", 2)
    export(plain, tmp_path, "webdataset")
    dataset, seen = synthgen.open(plain), []
    shards = sorted(map(str, tmp_path.glob("*/*.tar")))
    assert len(shards) == sum(-(-size // 2) for size in Counter(dataset.column("split")).values())
    for item in webdataset.WebDataset(shards, shardshuffle=False).decode():
        values = item["json"]
        sample, photos = dataset[values["index"]], dataset.read(values["index"], ["rgb_jpeg"])["rgb_jpeg"]
        seen.append(int(item["__key__"]))
        assert f"/{sample['split']}/" in item["__url__"]
        assert values["measurements"] == sample["measurements"]
        assert np.array_equal(values["rings_mm"], sample["rings_mm"])
        for at, view in enumerate(dataset.views):
            assert item[f"{view}.jpg"] == photos[at]
            for name in ("parts", "garment_classes"):
                assert np.array_equal(pixels(item[f"{view}.{name}.png"]), sample[name][at])
            for name in ("body_mask", "person_mask"):
                assert np.array_equal(pixels(item[f"{view}.{name}.png"]), 255 * sample[name][at])
            for name in ("depth", "normals"):
                assert np.array_equal(item[f"{view}.{name}.npy"], sample[name][at])
            for name in ("joints_2d", "intrinsics", "pose"):
                assert np.array_equal(values["views"][view][name], sample[name][at])
    assert sorted(seen) == list(range(COUNT))


def test_lossless_photos_stay_lossless_and_json_has_no_nan(supplied, tmp_path):
    output = export(supplied, tmp_path, "webdataset", "--n", 1)
    (item,) = webdataset.WebDataset([*map(str, tmp_path.glob("*/*.tar"))], shardshuffle=False).decode("rgb8")
    assert np.array_equal(item["side.png"], synthgen.open(supplied)[0]["rgb"][0])
    assert item["json"]["skin_tone"] is None
    assert "Non-commercial" in output
    assert f"'{AWKWARD_LICENCE}" in pd.read_csv(tmp_path / "licences.csv")["licence"].tolist()


def test_coco_masks_are_exact(plain, tmp_path):
    export(plain, tmp_path, "coco")
    dataset, image_count = synthgen.open(plain), 0
    for folder in filter(lambda path: path.is_dir(), tmp_path.iterdir()):
        person, body, parts = (COCO(folder / f"{name}.json") for name in ("person", "body", "parts"))
        assert {number: each["name"] for number, each in parts.cats.items()} == dict(
            enumerate(dataset.part_names[1:], 1)
        )
        assert len(parts.anns) == len(parts.dataset["annotations"])
        for image_id, image in person.imgs.items():
            image_count += 1
            sample = dataset.read(image["index"], views=[image["view"]])
            photo = np.asarray(Image.open(folder / image["file_name"]))
            assert np.abs(photo.astype(int) - sample["rgb"][0]).mean() < 1
            for coco, label in ((person, "person_mask"), (body, "body_mask"), (parts, "parts")):
                annotations = coco.imgToAnns[image_id]
                assert np.array_equal(
                    sum(each["category_id"] * coco.annToMask(each) for each in annotations), sample[label][0]
                )
                for each in annotations:
                    assert each["area"] == coco_mask.area(coco.annToRLE(each))
                    assert each["bbox"] == coco_mask.toBbox(coco.annToRLE(each)).tolist()
            (annotation,) = body.imgToAnns[image_id]
            points = np.reshape(annotation["keypoints"], (24, 3))
            inside = points[:, 2] > 0
            assert annotation["num_keypoints"] == inside.sum() > 12
            assert np.abs(points[inside, :2] - sample["joints_2d"][0][inside]).max() < 0.006
    assert image_count == 3 * COUNT


@pytest.mark.parametrize("task", ["segm", "keypoints"])
def test_coco_scores_the_truth_as_perfect(plain, tmp_path, task):
    export(plain, tmp_path, "coco", "--split", "train")
    truth = COCO(tmp_path / "train" / "person.json")
    guesses = [each | {"segmentation": truth.annToRLE(each), "score": 1.0} for each in truth.anns.values()]
    scoring = COCOeval(truth, truth.loadRes(guesses), task)
    scoring.params.kpt_oks_sigmas = np.full(24, 0.07)
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)


def test_keypoint_visibility_agrees_with_rays_through_the_mesh(plain):
    dataset, agreed = synthgen.open(plain), []
    for sample in read_samples(dataset, range(3)):
        for view in sample.views:
            flags = np.array(keypoints(view, dataset.part_names)[2::3])
            if view.name == "side":
                assert (flags[JOINT["left_shoulder"]], flags[JOINT["right_hip"]]) == (VISIBLE, HIDDEN)
            # A limb's joint is in plain sight if the first skin on the ray to it is close by.
            limbs = [at for name, at in JOINT.items() if name.endswith(("elbow", "wrist", "knee", "ankle"))]
            limbs = [at for at in limbs if flags[at] != OUTSIDE]
            eye, joints = (
                np.linalg.inv(view.values["world_to_camera"])[:3, 3],
                view.values["joints_3d"][limbs],
            )
            mesh = trimesh.Trimesh(*dataset.mesh(sample.index, view.name), process=False)
            hits, rays, _ = mesh.ray.intersects_location(
                [eye] * len(limbs), joints - eye, multiple_hits=False
            )
            close = np.linalg.norm(hits - joints[rays], axis=1) < 0.11
            agreed += list(close == (flags[limbs][rays] == VISIBLE))
    assert len(agreed) > 50 and np.mean(agreed) > 0.95


def test_joints_outside_the_photo_are_unlabelled(plain):
    dataset = synthgen.open(plain)
    view = next(read_samples(dataset, [0])).views[0]
    view.values["joints_2d"][:3] = [(-0.6, 5), (5, 143.6), (95.4, -0.4)]
    assert keypoints(view, dataset.part_names)[:9] == [0, 0, OUTSIDE, 0, 0, OUTSIDE, 95.4, -0.4, VISIBLE]


@pytest.mark.parametrize("table", ["parquet", "csv"])
def test_image_folders_load_in_hugging_face_datasets(plain, tmp_path, table, monkeypatch):
    monkeypatch.setattr(folders, "_BLOCK_ROWS", 4)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    export(plain, tmp_path / "out", "images", "--table", table)
    loaded = datasets.load_dataset("imagefolder", data_dir=tmp_path / "out", cache_dir=tmp_path / "cache")
    dataset = synthgen.open(plain)
    assert loaded.num_rows == {split: 3 * size for split, size in Counter(dataset.column("split")).items()}
    for split, rows in loaded.items():
        for row in rows:
            sample = dataset.read(row["index"], views=[row["view"]])
            assert np.abs(np.asarray(row["image"], int) - sample["rgb"][0]).mean() < 1
            assert np.array_equal(row["parts"], sample["parts"][0])
            assert np.array_equal(np.load(tmp_path / "out" / split / row["depth_array"]), sample["depth"][0])
            assert row["waist_mm"] == pytest.approx(sample["measurements"]["waist_mm"])
            assert row[f"ring_{dataset.ring_names[40]}_mm"] == pytest.approx(sample["rings_mm"][40])
            joints = json.loads(row["joints_3d"]) if table == "csv" else row["joints_3d"]
            assert np.array_equal(joints, sample["joints_3d"][0])


@pytest.mark.parametrize("mesh_format", ["ply", "obj"])
def test_meshes_have_their_measurements_and_fit_their_cameras(plain, tmp_path, mesh_format):
    export(plain, tmp_path, "meshes", "--n", 1, "--mesh-format", mesh_format)
    (table,) = tmp_path.glob("*/metadata.parquet")
    masks = synthgen.open(plain)[0]["body_mask"]
    for row, mask in zip(pd.read_parquet(table).itertuples(), masks, strict=True):
        standing, posed = (trimesh.load(table.parent / name) for name in (row.measuring_mesh, row.mesh))
        assert standing.is_watertight
        assert 1000 * standing.volume == pytest.approx(row.volume_l, rel=0.01)
        assert 1000 * standing.bounds[1, 2] == pytest.approx(row.height_mm, rel=0.01)
        seen = (
            trimesh.transform_points(posed.vertices, np.stack(row.world_to_camera))
            @ np.stack(row.intrinsics).T
        )
        left, top = (seen[:, :2] / seen[:, 2:]).min(axis=0)
        assert top == pytest.approx(np.flatnonzero(mask.any(axis=1))[0], abs=1.5)
        assert max(left, 0) == pytest.approx(np.flatnonzero(mask.any(axis=0))[0], abs=2.5)


def test_only_meshes_need_a_licensed_model(licensed, tmp_path):
    dataset, naming = licensed
    assert "--config" in export(dataset, tmp_path / "meshes", "meshes", exit_code=1)
    assert not (tmp_path / "meshes").exists()
    assert "Non-commercial" in export(dataset, tmp_path / "meshes", "meshes", "--set", naming)
    assert len(list(tmp_path.rglob("*.ply"))) == 4
    export(dataset, tmp_path / "coco", "coco")


def test_nothing_is_overwritten_or_left_half_written(plain, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "notes.txt"):
        assert "already holds something" in export(plain, out, "coco", exit_code=1)
    assert "Cannot write" in export(plain, tmp_path / "notes.txt" / "out", "coco", exit_code=1)
    assert "local folder" in export(plain, "s3://bucket/out", "coco", exit_code=2)
    assert list(contents(tmp_path).values()) == [b"mine"]

    damaged = damaged_copy(plain, tmp_path / "damaged", "rgb_jpeg/c.2.0")
    for format_name in ("webdataset", "coco", "images"):
        assert "Shard 2 is damaged" in export(damaged, tmp_path / "out", format_name, exit_code=1)
        assert not (tmp_path / "out").exists()


def test_a_live_export_is_left_alone_and_a_killed_one_is_cleared(plain, tmp_path):
    (left := tmp_path / ".synthgen-unfinished" / "train").mkdir(parents=True)
    with FileLock(tmp_path / ".synthgen-output.lock"):
        assert "Another run" in export(plain, tmp_path, "coco", exit_code=1)
    assert left.exists()
    export(plain, tmp_path, "coco", "--split", "test")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["licences.csv", "synthgen.json", "test"]


def test_an_unfinished_dataset_or_an_empty_split_is_refused(plain, licensed, tmp_path):
    unfinished = altered_copy(plain, tmp_path / "unfinished", finished=5)
    assert "--partial" in export(unfinished, tmp_path / "out", "webdataset", exit_code=1)
    assert "Exported 5 samples" in export(unfinished, tmp_path / "out", "webdataset", "--partial")
    absent = "test" if synthgen.open(licensed[0])[0]["split"] == "train" else "train"
    assert absent in export(licensed[0], tmp_path / "none", "coco", "--split", absent, exit_code=1)


@pytest.mark.parametrize("format_name", ["webdataset", "coco", "images"])
def test_memory_does_not_grow_with_the_samples(plain, tmp_path, format_name, monkeypatch):
    for module, name in (
        (tables, "_BLOCK_SAMPLES"),
        (exporting, "_BATCH"),
        (tars, "SAMPLES_PER_TAR"),
        (folders, "_BLOCK_ROWS"),
    ):
        monkeypatch.setattr(module, name, 2)
    monkeypatch.setattr(exporting, "_THREADS", 1)
    dataset = synthgen.open(repeated_copy(plain, tmp_path / "large", 6))
    _, few, many = (
        peak_bytes(
            lambda count=count: exporting.export_dataset(
                dataset, tmp_path / str(count), format_name, Options(), limit=count
            )
        )
        for count in (1, 10, 30)
    )
    assert many < 1.25 * few
