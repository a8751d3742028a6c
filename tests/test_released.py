"""What users stored with a release. Never make these files again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from synthgen.assets.texture_library import TextureLibrary
from synthgen.config.loading import load_config, validated
from synthgen.config.training import MeasureNetConfig, SegmenterConfig
from synthgen.factory.samples import GENERATOR_VERSION, SampleFactory
from synthgen.transfer.extraction import person_key


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(
        Path(__file__).with_name("format_1_library_and_models.tar.gz"), folder, filter="data"
    )
    return folder


def test_a_texture_library_keeps_its_hash_its_names_and_its_withdrawals(stored):
    library = TextureLibrary(stored / "library")
    assert library.provenance(2)["sha256"].startswith("7ccee4cc4ddb030e")
    assert library.rows["person"].tolist() == [person_key(library, name) for name in "ab"]
    assert library.rows["withdrawn"].tolist() == [False, True]
    assert np.abs(library.image(library.rows[0]) - np.array([200, 40, 40])).max() < 4


@pytest.mark.parametrize("kind", ["segmenter", "measurenet"])
def test_a_models_header_still_builds_a_network_for_its_weights(stored, kind):
    pytest.importorskip("segmentation_models_pytorch", reason="the train extra is not installed")
    from synthgen.trainer.checkpoints import Header
    from synthgen.trainer.measurenet.network import MeasureNetwork
    from synthgen.trainer.segmenter.network import SegmenterNetwork

    model = json.loads((stored / f"{kind}.json").read_text())
    config, network = (
        (SegmenterConfig, SegmenterNetwork) if kind == "segmenter" else (MeasureNetConfig, MeasureNetwork)
    )
    built = network(validated(config, Header.model_validate_json(model["header"]).config, kind))
    assert {name: list(tensor.shape) for name, tensor in built.state_dict().items()} == model["shapes"]


def test_the_generator_draws_the_samples_that_its_version_stands_for():
    """Loosely, since rounding differs between processors. If this fails, raise GENERATOR_VERSION."""
    factory = SampleFactory(load_config("default", ["engine=raster", "image={width: 64, height: 96}"]), 0)
    samples = [factory.sample(index) for index in range(4)]
    assert GENERATOR_VERSION == 1
    assert samples[3]["garments"] == "ankle_boots shirt flared_skirt overcoat"
    totals = [np.mean([each[key] for each in samples]) for key in ("rings_mm", "rgb", "parts")]
    assert totals == pytest.approx([514.6481, 129.4757, 1.16], rel=0.002)
