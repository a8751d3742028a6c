"""Presets, YAML files and --set."""

from pathlib import Path

import pytest

from synthgen.commands._options import config as config_option
from synthgen.config.loading import load_config, preset_names
from synthgen.config.root import Config
from synthgen.errors import SynthgenError
from synthgen.tools.config_table import refreshed


def test_presets():
    presets = {name: load_config(name) for name in preset_names()}
    assert presets["default"] == Config()
    centred = presets["body-under-clothing"]
    assert (centred.views, centred.image.width, centred.image.height) == (("front",), 600, 900)
    assert centred.camera.framing == "whole_centred"
    (option,) = config_option(lambda: None).__click_params__
    assert all(name in option.help for name in presets)


def test_overrides_change_only_their_own_key():
    config = load_config("body-under-clothing", ["image.width=300", "image.width = 400", "views=side"])
    assert (config.image.width, config.image.height, config.views) == (400, 900, ("side",))


def test_paths_are_relative_to_where_they_were_written(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "mine.yaml").write_text("assets:\n  libraries: [../library, ~/shared]\n")
    monkeypatch.chdir(tmp_path)
    config = load_config("project/mine.yaml", ["rooms.baked=rooms", "body.model=open"])
    assert config.assets.libraries == (tmp_path / "library", Path.home() / "shared")
    assert config.rooms.baked == (tmp_path / "rooms",)
    assert config.body.model == "open"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    (path := tmp_path / "mine.yaml").write_bytes("# größer\r\nimage:\r\n  height: 700\r\n".encode(encoding))
    assert load_config(path).image.height == 700


def test_a_section_whose_keys_are_commented_out_keeps_its_defaults(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("cycles:\n  # samples: 4\n")
    assert load_config(path) == Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cycles:\n  sampels: 4", r"cycles.sampels: no such key. Did you mean cycles.samples\?"),
        ("width: 4", r"Did you mean image.width\?"),
        ("image:\n  width: 40\n  width: 50", r"(?s)`width` is given twice.*line 3"),
        ("image:\n  width: 4", r"image.width: .* 32 \(got 4\)"),
        ("image: 4", "image: this is a section"),
        ("pose:\n  variation: .nan", "pose.variation"),
        ("store: {test_share: 0.7, validation_share: 0.7}", "more than 1"),
        ("- views", "must hold `key: value` lines"),
        ("views: [front", "Cannot read"),
        ("views: !!python/object/apply:os.getcwd []", "Cannot read"),
        ("views: &loop [*loop]", "alias"),
        ("#" * (2 << 20), "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_in_a_file_are_named(tmp_path, text, message):
    (path := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(SynthgenError, match=message):
        load_config(path)


@pytest.mark.parametrize("override", ["cycles.samples", "=4", "cycles.samples=", "views=[front"])
def test_malformed_overrides(override):
    with pytest.raises(SynthgenError, match="--set"):
        load_config("default", [override])


@pytest.mark.parametrize("name", ["configuration.md", "training.md"])
def test_the_manual_lists_every_key(name):
    page = Path(__file__).parents[1] / "docs" / name
    assert page.read_text("utf-8") == refreshed(page), "run `make docs`"


def test_a_choice_may_have_any_letter_case():
    config = load_config("default", ["engine=RASTER", "views=[Front, Side]"])
    assert (config.engine, config.views) == ("raster", ("front", "side"))
