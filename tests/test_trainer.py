"""The trainer's commands from end to end, on a dataset and networks too small to learn much."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from curated import render, run
from PIL import Image
from running import free_port

pytest.importorskip("segmentation_models_pytorch", reason="the train extra is not installed")

import safetensors.torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import synthgen
from synthgen.body.rings import RING_NAMES
from synthgen.trainer.checkpoints import load_checkpoint, save_checkpoint
from synthgen.trainer.segmenter.using import Segmentation, Segmenter

SMALL = ("engine=raster", "image={width: 128, height: 192}", "camera.framing=whole_centred")
SHARES = ("store.validation_share=0.15", "store.test_share=0.3")
VIEWS = ("front", "side", "back")


def sets(*overrides):
    return [word for override in overrides for word in ("--set", override)]


def short(steps):
    return sets(f"schedule={{steps: {steps}, validate_every: 4, validation_samples: 2}}", "size=[64, 96]")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("trainer")
    render(home / "data", 48, *SMALL, *SHARES, "samples_per_subject=2", seed=2)
    run(
        "train",
        "segmenter",
        home / "data",
        "--out",
        home / "segmenter",
        *short(70),
        *sets("pretrained=false"),
    )
    run("train", "measurenet", home / "data", "--out", home / "measurenet", *short(4), *sets("batch_size=8"))
    return home


@pytest.fixture
def person(home, tmp_path, monkeypatch):
    """A sample's photos as files, and a segmenter that knows their true labels."""
    sample = synthgen.open(home / "data")[0]
    paths = [tmp_path / "people" / "7" / f"{view}.png" for view in VIEWS]
    paths[0].parent.mkdir(parents=True)
    for path, photo in zip(paths, sample["rgb"], strict=True):
        Image.fromarray(photo).save(path)

    def segment(_, photos):
        for view, known in enumerate(sample["rgb"]):
            if np.array_equal(known[: len(photos[0])], photos[0]):
                labels = (sample[name][view][: len(photos[0])] for name in ("parts", "person_mask"))
                return [Segmentation(*labels, sample["joints_2d"][view])]
        return [
            Segmentation(nothing := np.zeros(photos[0].shape[:2], np.uint8), nothing > 0, np.zeros((24, 2)))
        ]

    monkeypatch.setattr(Segmenter, "__call__", segment)
    measured = sample["measurements"]
    front_only = ["--segmenter", home / "segmenter", "--height-cm", measured["height_mm"] / 10]
    whole = [*front_only, "--weight-kg", measured["weight_kg"], "--sex", sample["sex"].upper()]
    return SimpleNamespace(sample=sample, paths=paths, front_only=front_only, options=whole)


def test_the_segmenter_learns_and_logs(home, tmp_path):
    losses = [
        each.value
        for each in EventAccumulator(str(home / "segmenter" / "logs")).Reload().Scalars("train/loss")
    ]
    assert losses[-1] < 0.8 * losses[0]
    assert "body, " in run("evaluate", home / "segmenter", home / "data", "--n", 4, "--out", tmp_path)
    scores = pd.read_csv(tmp_path / "segmentation.csv", index_col="target")
    assert scores.loc["person", "iou"] > 0.3 and list(scores) == ["accuracy", "precision", "recall", "iou"]


def test_a_segmenter_stands_in_for_the_masks_of_a_texture(home, person, tmp_path, monkeypatch):
    here = SimpleNamespace(address=None, run=lambda work, jobs, **_: ((job, work(job)) for job in jobs))
    monkeypatch.setattr("synthgen.cluster.workers.Cluster", lambda *_: nullcontext(here))
    extract = ("textures", "extract", tmp_path / "people", "--out", tmp_path / "library", "--licence", "MIT")
    assert "give --segmenter" in run(*extract, exit_code=1)
    assert "1 added" in run(*extract, "--segmenter", home / "segmenter")


def test_a_run_resumes_only_as_it_was_set_up(home, tmp_path):
    copy = shutil.copytree(home / "measurenet", tmp_path / "run")
    command = ("train", "measurenet", home / "data", "--out", copy)
    assert "config.batch_size: 8 there, 32 now" in run(*command, *short(6), exit_code=1)
    assert "Trained for 6 steps" in run(*command, *short(6), *sets("batch_size=8"))
    tensors = load_checkpoint(copy / "state.safetensors")[1]
    assert tensors["optimiser/0/step"] == 6
    assert "something other than a run" in run(
        "train", "measurenet", home / "data", "--out", home / "data", exit_code=1
    )


def test_training_stops_when_validation_no_longer_improves(home, tmp_path):
    schedule = (
        "schedule={steps: 500, validate_every: 1, patience: 2, learning_rate: 1.0e-20, validation_samples: 2}"
    )
    run(
        "train",
        "measurenet",
        home / "data",
        "--out",
        tmp_path,
        *sets(schedule, "batch_size=4", "views=front"),
    )
    last, best = (
        load_checkpoint(tmp_path / name)[0].progress for name in ("state.safetensors", "model.safetensors")
    )
    assert last.step == best.step + 2 < 500


def test_two_ranks_train_a_network_for_each_sex_under_torchrun(home, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    options = [*short(4), *sets("batch_size=2", "per_sex=true", "input=silhouettes", "views=[front, side]")]
    command = ["-m", "synthgen", "train", "measurenet", home / "data", "--out", tmp_path, *options]
    done = subprocess.run(
        [*launch, f"--master-port={free_port()}", *command],
        capture_output=True,
        text=True,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
    )
    assert done.stdout.count("Trained for 4 steps") == 1, done.stderr
    assert any(name.startswith("towers.1.") for name in load_checkpoint(tmp_path)[1])


def test_measurenet_trains_on_a_segmenters_view_of_a_stream(home, tmp_path):
    (config := tmp_path / "small.yaml").write_text(
        "image: {width: 64, height: 96}\nstore: {validation_share: 0.3}"
    )
    options = [*short(2), *sets("batch_size=2", "calibration_samples=8", "views=side")]
    run(
        "train",
        "measurenet",
        "--stream",
        config,
        "--segmenter",
        home / "segmenter",
        "--out",
        tmp_path / "run",
        *options,
    )
    header = load_checkpoint(tmp_path / "run")[0]
    assert header.segmenter_sha256 == Segmenter(home / "segmenter").sha256 and header.source.subjects is None


def test_evaluation_matches_its_own_predictions(home, tmp_path):
    assert "Repeatability" in run("evaluate", home / "measurenet", home / "data", "--out", tmp_path)
    dataset, rows = synthgen.open(home / "data"), pd.read_csv(tmp_path / "predictions.csv")
    waists = rows[rows["measurement"] == "waist_mm"]
    assert waists["index"].tolist() == np.flatnonzero(dataset.column("split") == "test").tolist()
    np.testing.assert_allclose(waists["true"], dataset.column("waist_mm")[waists["index"]], rtol=1e-5)
    scores = pd.read_csv(tmp_path / "accuracy.csv", index_col=["group", "measurement"])
    for method in ("model", "regression"):
        misses = (waists[method] - waists["true"]).abs()
        assert scores.loc[("all", "waist_mm"), f"{method}_mae"] == pytest.approx(misses.mean(), rel=1e-3)
    pairs = waists["model"].to_numpy().reshape(-1, 2)
    repeatability = pd.read_csv(tmp_path / "repeatability.csv", index_col=0).loc["waist_mm", "model_mean"]
    assert repeatability == pytest.approx(np.ptp(pairs, axis=1).mean() / 2, rel=1e-3)
    assert Image.open(tmp_path / "agreement.png").width > 1000


def test_bodies_that_were_trained_on_are_not_scored(home, tmp_path):
    render(tmp_path / "again", 4, *SMALL, "samples_per_subject=1", preset="repeatability", seed=2)
    output = run(
        "evaluate", home / "measurenet", tmp_path / "again", "--out", tmp_path / "scores", exit_code=1
    )
    assert "another --seed" in output


def test_segment_follows_a_phones_rotation_and_spares_files(home, tmp_path):
    photo = Image.fromarray(synthgen.open(home / "data")[0]["rgb"][0]).resize((300, 450))
    photo.save(tmp_path / "upright.png")
    (exif := Image.Exif())[0x0112] = 6
    photo.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.PNG", exif=exif)
    command = ("segment", home / "segmenter", tmp_path / "upright.png", tmp_path / "turned.PNG", "--out")
    for target in ("parts", "body"):
        run(*command, tmp_path / target, "--target", target)
    parts, turned, body = (
        np.array(Image.open(tmp_path / name))
        for name in ("parts/upright.png", "parts/turned.png", "body/upright.png")
    )
    assert parts.shape == (450, 300) and parts.any() and np.array_equal(parts, turned)
    assert np.array_equal(body, 255 * (parts > 0))
    assert "--overwrite" in run(*command, tmp_path / "body", exit_code=1)
    assert "its own mask" in run(*command, tmp_path, "--overwrite", exit_code=1)


def test_predict_gives_girths_widths_and_an_overlay(home, person, tmp_path):
    options = ("--measurenet", home / "measurenet", *person.options)
    found = json.loads(run("predict", *person.paths, *options, "--json", "--overlay", tmp_path / "seen.png"))
    true = person.sample["measurements"]
    assert found["measurements"]["waist_mm"] == pytest.approx(true["waist_mm"], rel=0.2)
    assert tuple(found["rings_mm"]) == RING_NAMES and Image.open(tmp_path / "seen.png").size == (384, 192)
    assert "front, side, back" in run("predict", person.paths[0], *options, exit_code=1)
    assert "seems to be from the back" in run("predict", *person.paths[::-1], *options, exit_code=1)
    assert "hip_width_mm" in run("predict", person.paths[0], *person.front_only)


@pytest.mark.parametrize(
    ("rows", "blank", "cause"), [(150, False, "feet are cut off"), (192, True, "no one")]
)
def test_a_photo_without_a_whole_person_is_refused(person, tmp_path, rows, blank, cause):
    Image.fromarray(person.sample["rgb"][0][:rows] * (not blank)).save(tmp_path / "bad.png")
    assert cause in run("predict", tmp_path / "bad.png", *person.front_only, exit_code=1)


def test_a_tape_measurement_picks_its_ring(home, person, tmp_path):
    def predicted(model):
        return json.loads(run("predict", *person.paths, "--measurenet", model, *person.options, "--json"))

    taped_mm, true = predicted(home / "measurenet")["rings_mm"]["torso_20"], person.sample["measurements"]
    (tmp_path / "tape.csv").write_text(
        "Fitting day\n\nPerson;Sex;Height (cm);Weight (kg);Waist (mm)\n"
        f"7;{person.sample['sex']};{true['height_mm'] / 10};{true['weight_kg']};{taped_mm}\n"
    )
    inputs = (
        home / "measurenet",
        tmp_path / "tape.csv",
        tmp_path / "people",
        "--segmenter",
        home / "segmenter",
    )
    assert "torso_20" in run("train", "tape", *inputs, "--out", tmp_path / "mine.safetensors")
    assert predicted(tmp_path / "mine.safetensors")["measurements"]["waist_mm"] == taped_mm


def test_a_wrong_damaged_or_later_model_is_named(home, tmp_path):
    def refusal(model):
        return run(
            "evaluate",
            home / "measurenet",
            home / "data",
            "--segmenter",
            model,
            "--out",
            tmp_path,
            exit_code=1,
        )

    header, tensors = load_checkpoint(home / "segmenter")
    save_checkpoint(tmp_path / "later", header.model_copy(update={"format_version": 2}), tensors)
    save_checkpoint(tmp_path / "hollow", header, {})
    safetensors.torch.save_file({"weight": tensors["head.bias"]}, tmp_path / "foreign")
    (tmp_path / "short").write_bytes((home / "segmenter" / "model.safetensors").read_bytes()[:-9])
    assert "is a measurenet" in refusal(home / "measurenet") and "no model" in refusal(home / "data")
    assert "upgrade" in refusal(tmp_path / "later") and "do not fit" in refusal(tmp_path / "hollow")
    assert all("not a synthgen model" in refusal(tmp_path / name) for name in ("foreign", "short"))
