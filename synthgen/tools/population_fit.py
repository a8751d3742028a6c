"""`synthgen population fit`: from the user's files to a population file and its plots."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from synthgen.body.loading import load_body_models
from synthgen.body.model import BodyModel
from synthgen.cluster.workers import Cluster
from synthgen.config.base import SEXES, Sex
from synthgen.config.population import TargetConfig
from synthgen.config.root import Config
from synthgen.config.tables import TableMapping
from synthgen.errors import SynthgenError
from synthgen.population.bodies import Bodies, bodies_from_betas, bodies_from_table
from synthgen.population.fitting import fit_cameras, fit_poses, fit_sex, fit_table_target
from synthgen.population.people import Person, Rows
from synthgen.population.plots import bic_figure, distributions_figure
from synthgen.population.statistics import Population, save_population
from synthgen.population.subjects import SubjectSource
from synthgen.population.tables.cameras import read_cameras
from synthgen.population.tables.measurements import read_measurements
from synthgen.store.files import atomic_file

_PLOTTED_BODIES = 10_000
_FEW_PEOPLE = 50


@dataclass(frozen=True)
class FitInputs:
    sources: Sequence[Path]  # tables, or .npz parameters, or folders of scans
    mapping: TableMapping
    sex: Sex | None
    targets: Sequence[Path]
    target_mapping: TableMapping
    cameras: Sequence[Path]
    camera_mapping: TableMapping


def outputs_of(out: Path) -> tuple[Path, Path, Path]:
    """The population file and its two plots."""
    return out, out.with_suffix(".distributions.png"), out.with_suffix(".bic.png")


def fit_population(inputs: FitInputs, config: Config, out: Path, say: Callable[[str], None]) -> None:
    def reported(rows: Rows) -> pd.DataFrame:
        say(rows.summary())
        return rows.frame

    # Whatever is quick to read comes first, so that a mistake in it costs no time.
    models = load_body_models(config.body)
    cameras = target_rows = None
    if inputs.cameras:
        log = reported(read_cameras(inputs.cameras, inputs.camera_mapping, config.camera.max_angle_deg))
        cameras = fit_cameras(log, config.camera)
    if inputs.targets:
        target_rows = reported(read_measurements(inputs.targets, inputs.target_mapping))
    bodies, people = _fit_bodies(inputs, models, say)
    targets = {}
    if target_rows is not None:
        targets = {sex: fit_table_target(sex, target_rows[target_rows["sex"] == sex]) for sex in bodies}

    sexes = {}
    for sex, own in bodies.items():
        sexes[sex] = fit_sex(models[sex], sex, own, config.population.clusters, targets.get(sex))
        few = " So few people describe a population only roughly." if len(own.weights) < _FEW_PEOPLE else ""
        say(f"Clusters for {len(own.weights):,} {sex} bodies: {sexes[sex].clusters}.{few}")
    names = [path.name for path in inputs.sources]
    population = Population(
        names, sexes, config.population.target or TargetConfig(), fit_poses(people, models, say), cameras
    )
    _write(population, bodies, config, out)


def _fit_bodies(
    inputs: FitInputs, models: dict[Sex, BodyModel], say: Callable[[str], None]
) -> tuple[dict[Sex, Bodies], list[Person]]:
    tables = [path for path in inputs.sources if not (path.is_dir() or path.suffix.lower() == ".npz")]
    if not tables:
        people = _read_people(inputs, models, say)
        betas = {sex: [person.betas for person in people if person.sex == sex] for sex in SEXES}
        return {
            sex: bodies_from_betas(models[sex], sex, np.array(own)) for sex, own in betas.items() if own
        }, people
    if any(path.suffix.lower() in (".obj", ".ply") for path in tables):
        raise SynthgenError("Give the folder that holds the scans, not the scans one by one.")
    if len(tables) < len(inputs.sources):
        raise SynthgenError(
            "Tables cannot be mixed with shapes or scans. To match a table, give it as --target."
        )
    rows = read_measurements(
        tables, inputs.mapping.model_copy(update={"sex": inputs.sex or inputs.mapping.sex})
    )
    say(rows.summary())
    bodies = {}
    for sex in SEXES:
        if len(own := rows.frame[rows.frame["sex"] == sex]):
            bodies[sex] = bodies_from_table(models[sex], sex, own)
            say("\n".join(bodies[sex].notes))
            if len(bodies[sex].weights) < len(own) / 2:
                raise SynthgenError(f"Most {sex} rows match no body. Check the columns and their units.")
    return bodies, []


def _read_people(inputs: FitInputs, models: dict[Sex, BodyModel], say: Callable[[str], None]) -> list[Person]:
    from synthgen.population.parameters import read_parameters
    from synthgen.population.scans.fitting import fit_scans

    def holds_scans(path: Path) -> bool:
        return any(file.suffix.lower() in (".obj", ".ply") for file in path.rglob("*"))

    scans = [path for path in inputs.sources if holds_scans(path)]
    parameters = [path for path in inputs.sources if path not in scans]
    found = [read_parameters(parameters, models, inputs.sex)] if parameters else []
    with Cluster() as cluster:
        found += [fit_scans(folder, models, inputs.sex, cluster) for folder in scans]
    say("\n".join(people.summary() for people in found))
    return [person for people in found for person in people.kept]


def _write(population: Population, bodies: dict[Sex, Bodies], config: Config, out: Path) -> None:
    """Nothing is written unless bodies can be drawn from the file."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / out.name
        save_population(population, draft)
        drawing = config.population.model_copy(update={"file": draft, "female_share": 0.5})
        sampled = SubjectSource(config.model_copy(update={"population": drawing}), 0).table(
            range(_PLOTTED_BODIES)
        )
        figures = distributions_figure(bodies, sampled), bic_figure(population)
        for path, figure in zip(outputs_of(out)[1:], figures, strict=True):
            with atomic_file(path) as file:
                figure.savefig(file, format="png", dpi=90)
        with atomic_file(out) as file:
            file.write(draft.read_bytes())
