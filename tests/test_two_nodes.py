"""A real Ray cluster whose working node shares neither the driver's assets nor its output folder."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from fake_factory import InlineCluster
from PIL import Image
from running import Render, assert_same_samples

import synthgen
from synthgen.assets.texture_library import Terms, TextureLibrary, texture_id
from synthgen.commands import main
from synthgen.config.loading import load_config
from synthgen.factory.rendering import render_dataset
from synthgen.store.folders import open_folder

pytest_plugins = ["servers"]
COUNT = 60
_TESTS = str(Path(__file__).parent)


@pytest.fixture
def nodes(s3_server, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", _TESTS, prepend=os.pathsep)
    (private := tmp_path / "private").mkdir()
    command = [sys.executable, "-m", "ray_nodes", private, tmp_path / "node cache"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def order(word):
            print(word, file=process.stdin, flush=True)
            assert process.stdout.readline()

        head = json.loads(process.stdout.readline())
        assert head["address"].startswith("127.0.0.1:")
        order("join")
        yield SimpleNamespace(**head | {"env": os.environ | head["env"]}, private=private, order=order)


def test_assets_reach_nodes_that_come_and_go_and_write_to_s3(nodes, s3_server, tmp_path):
    library, image = nodes.private / "library", nodes.private / "tartan.png"
    Image.effect_noise((64, 64), 80).convert("RGB").save(image)
    adding = ["assets", "add", str(image), "--kind", "fabric", "--licence", "CC0", "--library", str(library)]
    assert CliRunner().invoke(main, adding).exit_code == 0
    people, terms = nodes.private / "people", Terms(licence="CC0", consent="", mesh="hm08")
    with TextureLibrary.editing(people, terms) as opened:
        opened.add(image.read_bytes(), person=b"a", photo=b"a", sex=None, own_face=False, skin_tone=0.5)
    settings = [
        "engine=raster",
        "image={width: 32, height: 48}",
        f"assets.libraries={library}",
        "assets.fabric_share=1",
        f"textures.libraries={people}",
    ]
    options = [f"--set={setting}" for setting in settings]

    run = Render(
        s3_server, *options, "--n", COUNT, "--shard-size", 40, "--address", nodes.address, env=nodes.env
    )
    run.wait_for(lambda: any(open_folder(s3_server).keys("journal")))
    nodes.order("lose the node")
    assert len(synthgen.open(s3_server, partial=True)) < COUNT
    nodes.order("join")
    assert run.finish().code == 0, run.stderr

    render_dataset(tmp_path / "alone", COUNT, load_config("default", settings), InlineCluster())
    assert_same_samples(tmp_path / "alone", s3_server, COUNT)
    assert list((tmp_path / "node cache").rglob("library"))
    assert texture_id(opened.rows[0]) in synthgen.open(s3_server).column("texture_id")
    (kept,) = (tmp_path / "node cache").rglob("people")
    assert {path.name for path in kept.iterdir()} == {"textures.json", "index.npy"}


def test_gpus_are_shared_out_and_an_unshared_output_is_refused(nodes, tmp_path):
    script = """
import sys, pathlib, cluster_jobs
from synthgen.cluster.workers import Cluster
with Cluster(sys.argv[1]) as cluster:
    jobs = [pathlib.Path(sys.argv[2])] * 2
    results = cluster.run(cluster_jobs.visible_gpu, jobs, total=2, unit="job", on_gpus=True)
    print(sorted(gpu for _, gpu in results))
"""
    (meeting_place := tmp_path / "meeting").mkdir()
    command = [sys.executable, "-c", script, nodes.address, meeting_place]
    assert subprocess.check_output(command, env=nodes.env, text=True) == "['0', '1']\n"

    if not nodes.hidden:
        pytest.skip("hiding a folder from a node needs the right to mount")
    run = Render(
        nodes.private / "data", "--engine=raster", "--n=1", "--address", nodes.address, env=nodes.env
    )
    assert run.finish().code == 1
    assert "is not the folder that the driver sees" in run.stderr
    assert "Samples" not in run.stderr
