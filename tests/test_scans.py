from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scan_files import GIRTHS, posed_mesh, scanned
from scipy.spatial.distance import pdist
from smpl_files import decimated, smpl_config

from synthgen.body.loading import load_body_models, open_model
from synthgen.body.measurements import measure
from synthgen.config.body import BodyConfig
from synthgen.errors import SynthgenError
from synthgen.population.scans.fitting import fit_scans


@pytest.fixture(scope="module")
def models():
    return load_body_models(BodyConfig())


def girths(model, betas, sex):
    measured = measure(model, betas, sex)[1]
    return {name: measured[name] for name in (*GIRTHS, "height_mm")}


def test_noisy_remeshed_scans_give_back_girths_and_stance(models, tmp_path):
    model, rng, truths = models["male"], np.random.default_rng(0), {}
    faces, _ = decimated(model.template, model.faces, model.uv, 9000, rng)
    cases = [("women/1.OBJ", "female", 15, 1000), ("Male_2.ply", "male", 88, 39.37), ("3.ply", "male", 40, 1)]
    (tmp_path / "women").mkdir()
    (tmp_path / "notes.txt").write_text("not a scan")
    for name, sex, arm_out, units_per_metre in cases:
        betas = rng.normal(size=len(model.shape_basis))
        mesh = posed_mesh(replace(model, faces=faces), betas, rng, arm_out)
        scan = scanned(mesh.subdivide(), rng, units_per_metre)
        if name == "Male_2.ply":
            scan.invert()
        (trimesh.PointCloud(scan.sample(30000, seed=0)) if name == "3.ply" else scan).export(tmp_path / name)
        truths[str(tmp_path / name)] = sex, mesh.metadata["joints"], girths(model, betas, sex)

    people = fit_scans(tmp_path, models, sex="male")
    assert len(people.kept) == 3
    assert "1 in m, 1 in in, 1 in mm" in people.summary()
    for person in people.kept:
        sex, joints, truth = truths[person.source]
        assert person.sex == sex
        assert girths(model, person.betas, sex) == pytest.approx(truth, abs=5)
        fitted = model.pose(model.shape(person.betas), person.poses[0]).joints
        assert np.abs(pdist(fitted[:22]) - pdist(joints[:22])).max() < 0.01  # hands can settle 1 cm off


def test_an_smpl_model_is_fitted_to_a_scan_of_the_open_model(models, tmp_path):
    rng, betas = np.random.default_rng(1), np.zeros(len(open_model().shape_basis))
    betas[:16] = rng.normal(size=16)
    scanned(posed_mesh(models["female"], betas, rng), rng, 100).export(tmp_path / "female.ply")
    (folder := tmp_path.with_name("scan_model")).mkdir()
    smpl = load_body_models(smpl_config(folder, "smplh", betas=16))
    people = fit_scans(tmp_path, smpl)
    (person,) = people.kept
    assert person.poses.shape == (1, 52, 3)
    assert "only 16 betas" in people.summary()
    expected = girths(models["female"], betas, "female")
    assert girths(smpl["female"], person.betas, "female") == pytest.approx(expected, abs=10)


def test_bad_scans_are_named_and_never_fitted(models, tmp_path):
    rng = np.random.default_rng(2)
    body = posed_mesh(models["male"], np.zeros(len(open_model().shape_basis)), rng, arm_out=45)
    trimesh.Trimesh(body.vertices, body.faces[body.triangles_center[:, 0] < 0.3]).export(tmp_path / "arm.ply")
    platform = trimesh.creation.cylinder(0.2, 0.02).apply_translation([0, 0, body.bounds[0, 2]])
    (body + platform).export(tmp_path / "platform.ply")
    body.apply_scale(0.3).export(tmp_path / "doll.ply")
    trimesh.creation.icosphere(4).apply_scale([0.5, 0.4, 0.85]).export(tmp_path / "egg.obj")
    (tmp_path / "empty.obj").touch()
    (tmp_path / "cut.ply").write_bytes((tmp_path / "doll.ply").read_bytes()[:2000])
    with pytest.raises(SynthgenError, match="is unknown"):
        fit_scans(tmp_path, models)
    with pytest.raises(SynthgenError, match="No usable body") as refusal:
        fit_scans(tmp_path, models, "male")
    reasons = {"arm": "not found", "doll": "adult's height", "egg": "Left out", "empty": "not readable"}
    for name, reason in (reasons | {"cut": "not readable", "platform": "cut off"}).items():
        assert any(reason in line and f"{name}." in line for line in str(refusal.value).splitlines()), name


def test_a_folder_without_scans_is_refused(models, tmp_path):
    with pytest.raises(SynthgenError, match=r"no \.obj or \.ply file"):
        fit_scans(tmp_path, models)
