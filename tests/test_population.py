import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import ks_2samp, multivariate_normal
from smpl_files import smpl_config

from synthgen.body.loading import open_model
from synthgen.body.measurements import MEASUREMENT_NAMES, measure_many
from synthgen.body.stance import ANGLE, angle_vector, pose_of_angles
from synthgen.commands import main
from synthgen.config.loading import load_config
from synthgen.config.population import PopulationConfig, TargetConfig
from synthgen.config.root import Config
from synthgen.errors import SynthgenError
from synthgen.population import fitting
from synthgen.population.bodies import fit_rows
from synthgen.population.clustering import fit_mixtures
from synthgen.population.dimensions import CORE, DIMENSIONS, bmi_of, shipped_reference
from synthgen.population.importance import ImportanceSampler
from synthgen.population.plots import ks_distance
from synthgen.population.reference import fit_reference, held_out
from synthgen.population.statistics import load_population, population_path
from synthgen.population.subjects import SubjectSource
from synthgen.population.tables.measurements import read_measurements
from synthgen.tools import population_fit

SHIPPED = population_path(PopulationConfig())


def source_with(*overrides, seed=0):
    return SubjectSource(load_config("default", [f"population.{each}" for each in overrides]), seed)


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def adults():
    return source_with().table(range(4000))


@pytest.fixture
def small_fits(monkeypatch):
    monkeypatch.setattr(fitting, "_SHAPE_MAP_BODIES", 300)
    monkeypatch.setattr(population_fit, "_PLOTTED_BODIES", 100)


def drawn(target, table=None, count=4000):
    """Clusters, core dimensions and weights of men."""
    men = replace(load_population(SHIPPED).sexes["male"], table_target=table)
    sampler, rng = ImportanceSampler(men, 4, target, (15, 60)), np.random.default_rng(0)
    return map(np.array, zip(*(sampler.draw(rng) for _ in range(count)), strict=True))


def test_the_shipped_population_belongs_to_the_shipped_model():
    assert {each.shape_map.model_sha256 for each in load_population(SHIPPED).sexes.values()} == {
        open_model().sha256
    }


def test_a_subject_depends_only_on_the_seed_and_its_number(adults):
    alone = source_with().subject(1234)
    assert alone.measurements == adults.loc[1234, list(MEASUREMENT_NAMES)].to_dict()
    assert np.array_equal(alone.betas, source_with().subjects([7, 1234, 5])[1].betas)
    assert source_with(seed=1).subject(1234).measurements != alone.measurements


def test_sexes_come_in_their_shares_but_in_no_fixed_order(adults):
    women = (adults["sex"] == "female").to_numpy().reshape(-1, 10)
    assert (women.sum(axis=1) == 5).all() and np.ptp(women.mean(axis=0)) < 0.2
    assert (source_with("female_share=0.25").table(range(100))["sex"] == "female").sum() == 25


def test_bodies_of_equal_girths_still_differ(adults):
    men = adults[adults["sex"] == "male"]
    known = np.c_[men[list(CORE)], np.ones(len(men))]
    for name, least, most in (("leg_length_mm", 18, 32), ("neck_mm", 10, 20), ("volume_l", 0.4, 1.2)):
        assert least < np.sqrt(np.linalg.lstsq(known, men[name], rcond=None)[1][0] / len(men)) < most, name


def test_sample_writes_the_same_subjects_and_spares_an_existing_file(tmp_path, adults):
    out = tmp_path / "bodies.csv"
    assert run("sample", "--n", 30, "--out", out).exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv(out), adults[:30], check_dtype=False, rtol=1e-6)
    assert "--overwrite" in run("sample", "--n", 5, "--out", out).output
    assert len(pd.read_csv(out)) == 30
    assert run("sample", "--n", 200, "--out", out, "--config", "measurenet", "--overwrite").exit_code == 0
    assert set(pd.read_csv(out)["cluster"]) == {0, 1, 2, 3}


def test_weights_undo_every_target():
    _, source, ones = drawn(TargetConfig())
    assert (ones == 1).all()

    clusters, core, weights = drawn(TargetConfig(equal_clusters=True))
    assert np.bincount(clusters) / len(clusters) == pytest.approx(0.25, abs=0.025)
    assert ks_distance(bmi_of(core), weights, bmi_of(source), ones) < 0.04

    _, core, weights = drawn(TargetConfig(bmi_range=(40, 55), bmi_share=0.6))
    assert np.mean((bmi_of(core) >= 40) & (bmi_of(core) <= 55)) == pytest.approx(0.6, abs=0.025)
    assert weights.mean() == pytest.approx(1, abs=0.05)
    assert ks_distance(bmi_of(core), weights, bmi_of(source), ones) < 0.045


def test_draws_follow_a_target_table_that_is_within_reach():
    rng = np.random.default_rng(0)
    heights_mm, bmis = rng.normal(1720, 60, 1500), rng.lognormal(np.log(25), 0.14, 1500)
    table = pd.DataFrame(
        {"height_mm": heights_mm, "weight_kg": bmis * heights_mm**2 / 1e6, "survey_weight": 1.0}
    )
    _, core, weights = drawn(TargetConfig(), fitting.fit_table_target("male", table), 2000)
    assert ks_2samp(bmi_of(core), bmis).statistic < 0.06 and ks_2samp(core[:, 0], heights_mm).statistic < 0.06
    assert np.average(bmi_of(core), weights=weights) > bmis.mean() + 2
    with pytest.raises(SynthgenError, match="unlike anyone"):
        drawn(TargetConfig(), fitting.fit_table_target("male", table * [1.2, 1.2, 1]))


def test_bic_finds_the_clusters_and_weights_set_their_shares():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(centre, 1, (300, 2)) for centre in (0, 8, 16)])
    mixtures, bics = fit_mixtures(rows, np.repeat([1.0, 2, 5], 300), 5, 0.01)
    best = mixtures[np.argmin(bics)]
    assert np.sort(best.weights) == pytest.approx([1 / 8, 2 / 8, 5 / 8], abs=0.01)
    parts = zip(best.weights, best.means, best.covariances, strict=True)
    density = sum(
        weight * multivariate_normal(mean, covariance).pdf(rows) for weight, mean, covariance in parts
    )
    assert np.allclose(best.log_density(rows), np.log(density))


def test_ks_distance_equals_scipys_on_repeated_rows():
    rng = np.random.default_rng(0)
    first, counts, second = rng.integers(0, 30, 200), rng.integers(1, 4, 200), rng.integers(3, 30, 150)
    expected = ks_2samp(first.repeat(counts), second).statistic
    assert ks_distance(first, counts, second, np.ones(150)) == pytest.approx(expected)


def test_bodies_fit_rows_with_gaps(adults):
    rows = adults[adults["sex"] == "female"][:120][list(CORE)]
    rows.loc[rows.index[::3], ["hip_mm", "chest_mm"]] = np.nan
    fitted = pd.DataFrame(
        measure_many(open_model(), fit_rows(open_model(), "female", rows)[1], "female")[1], rows.index
    )
    misses = (fitted[list(CORE)] - rows).abs().mean()
    assert misses.pop("weight_kg") < 1.5 and misses.max() < 3


def test_a_users_table_becomes_a_population(tmp_path, adults, small_fits):
    tall_men = adults[(adults["sex"] == "male") & (adults["height_mm"] > 1820)][:200]
    table = tall_men[["sex", "height_mm", "weight_kg", "waist_mm"]].copy()
    table.iloc[0, 1] /= 10
    table.to_csv(tmp_path / "men.csv", index=False)
    rng = np.random.default_rng(0)
    pd.DataFrame({"pitch_deg": rng.normal(-6, 2, 200), "height_m": rng.normal(1.3, 0.05, 200)}).to_csv(
        tmp_path / "cameras.csv", index=False
    )
    out = tmp_path / "men.json"
    options = (
        "--cameras",
        tmp_path / "cameras.csv",
        "--clusters",
        2,
        "--bmi-range",
        32,
        45,
        "--bmi-share",
        0.7,
    )
    result = run("population", "fit", tmp_path / "men.csv", "--out", out, *options)
    assert result.exit_code == 0 and "Left out 1, height" in result.output
    assert {path.name for path in tmp_path.glob("*.png")} == {"men.bic.png", "men.distributions.png"}

    source = source_with(f"file={out}")
    sampled = source.table(range(600))
    assert set(sampled["sex"]) == {"male"} and set(sampled["cluster"]) == {0, 1}
    assert sampled["bmi"].between(32, 45).mean() == pytest.approx(0.7, abs=0.06)
    for name, within in (("height_mm", 8), ("waist_mm", 25), ("chest_mm", 25)):
        mean = np.average(sampled[name], weights=sampled["sample_weight"])
        assert mean == pytest.approx(tall_men[name].mean(), abs=within)
    assert source.camera_mixture.weights @ source.camera_mixture.means == pytest.approx(
        [-6, 0, 0, 1.3], abs=0.4
    )
    with pytest.raises(SynthgenError, match="everyone in it is male"):
        source_with(f"file={out}", "female_share=0.9")


def test_shapes_and_standing_poses_become_a_population(tmp_path, small_fits):
    model, women = open_model(), source_with("female_share=1").subjects(range(12))
    stances = [{"arm_out": 25 + index % 3, "knee_bend": 90 * (index == 0)} for index in range(12)]
    poses = [pose_of_angles(model, model.joint_basis[0], angle_vector(stance)).ravel() for stance in stances]
    np.savez(tmp_path / "people.npz", betas=[each.betas for each in women], poses=poses)
    result = run(
        "population", "fit", tmp_path / "people.npz", "--sex", "female", "--out", tmp_path / "out.json"
    )
    assert "Fitted 11 poses, and left out 1" in result.output

    source = source_with(f"file={tmp_path / 'out.json'}")
    assert source.pose_mixture.means[:, ANGLE["left_arm_out"]] == pytest.approx(26, abs=1.5)
    waists_mm = [each.measurements["waist_mm"] for each in women]
    assert source.table(range(300))["waist_mm"].median() == pytest.approx(np.median(waists_mm), abs=50)


def test_the_shipped_statistics_carry_over_to_smpl(tmp_path, adults):
    config = Config(body=smpl_config(tmp_path, betas=10), population=PopulationConfig(female_share=0))
    sampled, men = SubjectSource(config, 0).table(range(1000)), adults[adults["sex"] == "male"]
    for name in ("height_mm", "weight_kg", "waist_mm", "hip_mm"):
        assert ks_2samp(sampled[name], men[name]).statistic < 0.07, name


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "not a population file"),
        (lambda text: "[1, 2]", "not a population file"),
        (lambda text: json.dumps(json.loads(text) | {"format_version": 99}), "upgrade"),
        (lambda text: text.replace('"weights":[1.0]', '"weights":[NaN]'), "sexes.female.mixtures.0.weights"),
        (lambda text: text.replace('"centre_mm":[', '"centre_mm":[1,'), "differ in size"),
    ],
)
def test_a_damaged_population_file_is_refused(tmp_path, damage, message):
    (tmp_path / "bad.json").write_text(damage(SHIPPED.read_text()))
    with pytest.raises(SynthgenError, match=message):
        load_population(tmp_path / "bad.json")


def test_the_reference_recovers_known_proportions_from_two_partial_surveys():
    known, rng = shipped_reference("male").proportions, np.random.default_rng(0)
    people = pd.DataFrame(
        np.exp(rng.multivariate_normal(known.mean, known.covariance, 2000)[:, :-1]), columns=DIMENSIONS
    )
    civilians = people[:1000][["height_mm", "weight_kg", "waist_mm", "thigh_mm", "bicep_mm"]]
    soldiers = people[1000:].assign(upper_thigh_mm=people["thigh_mm"] / 0.85).drop(columns="thigh_mm")
    fitted = fit_reference(civilians, soldiers)
    assert fitted.stand_in_ratios["thigh_mm"] == pytest.approx(0.85, abs=0.01)
    assert fitted.proportions.covariance.diagonal()[:-1] == pytest.approx(
        known.covariance.diagonal()[:-1], rel=0.2
    )


@pytest.mark.parametrize("sex", ["female", "male"])
def test_sampled_bodies_match_nhanes(outside_data, adults, sex):
    rows = read_measurements(
        [outside_data / "nhanes" / name for name in ("P_BMX.csv", "P_DEMO.csv")]
    ).frame.dropna()
    rows, own = rows[rows["sex"] == sex].eval("whr = waist_mm / hip_mm"), adults[adults["sex"] == sex]
    for name in ("height_mm", "weight_kg", "waist_mm", "hip_mm", "whr"):
        # 2,000 bodies add noise of their own; benchmarks/population.py holds 10,000 to 0.03.
        assert ks_distance(rows[name], rows["survey_weight"].to_numpy(), own[name], np.ones(len(own))) < 0.055


def test_girths_give_unseen_soldiers_their_proportions(outside_data):
    rows = read_measurements([outside_data / "ansur2" / "ANSUR II FEMALE Public.csv"]).frame
    rows = rows[held_out(rows)]
    given = rows[["height_mm", "weight_kg", "hip_mm", "chest_mm", "navel_waist_mm", "upper_thigh_mm"]]
    fitted = measure_many(open_model(), fit_rows(open_model(), "female", given)[1], "female")[1]
    for name in ("chest_depth_mm", "waist_breadth_mm", "hip_depth_mm", "navel_height_mm", "knee_height_mm"):
        assert fitted[name].mean() == pytest.approx(rows[name].mean(), abs=10), name
