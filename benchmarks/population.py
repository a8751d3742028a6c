"""The shipped population against real people: `python benchmarks/population.py DATA [KEY=VALUE]...`.

DATA holds nhanes/P_BMX.csv, nhanes/P_DEMO.csv and ANSUR II's two files in ansur2/.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from synthgen.body.measurements import measure_many
from synthgen.config.base import SEXES
from synthgen.config.loading import load_config
from synthgen.population.bodies import fit_rows
from synthgen.population.plots import ks_distance
from synthgen.population.reference import held_out
from synthgen.population.subjects import SubjectSource
from synthgen.population.tables.measurements import read_measurements

BODIES = 20_000
COMPARED = ("height_mm", "weight_kg", "bmi", "waist_mm", "hip_mm", "whr")
ANSUR_GIVEN = (
    "height_mm", "weight_kg", "hip_mm", "chest_mm", "navel_waist_mm", "upper_thigh_mm", "neck_mm", "calf_mm",
    "flexed_bicep_mm",
)  # fmt: skip
ANSUR_UNSEEN = (
    *(f"{site}_{extent}_mm" for site in ("chest", "waist", "hip") for extent in ("breadth", "depth")),
    *(
        f"{site}_height_mm"
        for site in ("acromion", "axilla", "chest", "iliac_crest", "navel", "buttock", "knee")
    ),
    "leg_length_mm",
)


def spread_left(table, name, weights):
    """The weighted standard deviation that a linear regression on height and weight leaves."""
    predictors = np.c_[table["height_mm"], table["weight_kg"], np.ones(len(table))]
    roots = np.sqrt(weights / weights.sum())
    return np.sqrt(np.linalg.lstsq(predictors * roots[:, None], table[name] * roots, rcond=None)[1][0])


def against_nhanes(sampled, nhanes):
    nhanes = nhanes.eval("bmi = weight_kg / (height_mm / 1000) ** 2\nwhr = waist_mm / hip_mm")
    own_weights, figures = sampled["sample_weight"].to_numpy(), {}
    for name in COMPARED:
        rows = nhanes.dropna(subset=name)
        weights = rows["survey_weight"].to_numpy()
        figures[f"KS {name}"] = ks_distance(rows[name], weights, sampled[name], own_weights)
        if name in ("waist_mm", "hip_mm"):
            figures[f"spread left {name}, sampled"] = spread_left(sampled, name, own_weights)
            figures[f"spread left {name}, NHANES"] = spread_left(rows, name, weights)
    return figures | {"least BMI": sampled["bmi"].min(), "greatest BMI": sampled["bmi"].max()}


def misses(model, sex, rows, given):
    """Measurements of bodies fitted to the given columns alone, less the people's own."""
    fitted = pd.DataFrame(
        measure_many(model, fit_rows(model, sex, rows.filter(given))[1], sex)[1], rows.index
    )
    return fitted - rows.rename(columns={"crotch_height_mm": "leg_length_mm"}).select_dtypes("number")


def main(data, overrides):
    source = SubjectSource(load_config("default", overrides), seed=0)
    source.table(range(10))
    started = time.process_time()
    sampled = source.table(range(BODIES))
    print(f"{BODIES / (time.process_time() - started):,.0f} bodies for each second of CPU time")
    nhanes = read_measurements([data / "nhanes" / "P_BMX.csv", data / "nhanes" / "P_DEMO.csv"]).frame
    ansur = read_measurements(sorted((data / "ansur2").glob("*.csv"))).frame
    figures = {}
    for sex in SEXES:
        civilians, soldiers = nhanes[nhanes["sex"] == sex], ansur[ansur["sex"] == sex]
        of_civilians = misses(source.models[sex], sex, civilians.iloc[::4], civilians.columns)
        of_soldiers = misses(source.models[sex], sex, soldiers[held_out(soldiers)], ANSUR_GIVEN)
        figures[sex] = pd.concat(
            [
                pd.Series(against_nhanes(sampled[sampled["sex"] == sex], civilians)),
                of_civilians.abs().mean().dropna().add_prefix("NHANES mean miss "),
                of_soldiers.filter(ANSUR_GIVEN).abs().mean().dropna().add_prefix("ANSUR mean miss "),
                of_soldiers.filter(ANSUR_UNSEEN).mean().add_prefix("ANSUR bias of unfitted "),
            ]
        )
    print(pd.DataFrame(figures).round(4).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
