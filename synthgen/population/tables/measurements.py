"""Tables of body measurements: NHANES, ANSUR II or a user's own."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from synthgen.config.tables import TableMapping
from synthgen.errors import SynthgenError
from synthgen.population.people import BMI_LIMITS, HEIGHT_LIMITS_MM, ODD_BMI, ODD_HEIGHT, SEX_OF_WORD, Rows
from synthgen.population.tables import surveys
from synthgen.population.tables.columns import Headings, Table, combine, named_columns
from synthgen.population.tables.reader import plain_words, read_table

ADULT_AGE_YEARS = 18

# Median proportions, by which mistakes are caught: from NHANES and ANSUR II, and rough ones for the last
# three lengths. Girths, breadths and depths go with the square root of kilograms per metre of height.
_MM_PER_BULK = {
    "waist_mm": 142, "hip_mm": 152, "chest_mm": 151, "neck_mm": 56, "thigh_mm": 77, "calf_mm": 56,
    "bicep_mm": 48, "navel_waist_mm": 134, "upper_thigh_mm": 91, "lower_thigh_mm": 60, "flexed_bicep_mm": 50,
    "flexed_forearm_mm": 44, "neck_base_mm": 61, "shoulder_girth_mm": 167, "chest_breadth_mm": 42,
    "chest_depth_mm": 37, "waist_breadth_mm": 47, "waist_depth_mm": 33, "hip_breadth_mm": 51,
    "hip_depth_mm": 36, "bideltoid_breadth_mm": 72, "bicristal_breadth_mm": 40,
}  # fmt: skip
_SHARE_OF_HEIGHT = {
    "ankle_mm": 0.13, "wrist_mm": 0.098, "head_mm": 0.33, "biacromial_breadth_mm": 0.23,
    "cervicale_height_mm": 0.86, "suprasternale_height_mm": 0.82, "acromion_height_mm": 0.82,
    "axilla_height_mm": 0.76, "chest_height_mm": 0.73, "tenth_rib_height_mm": 0.64, "navel_height_mm": 0.60,
    "iliac_crest_height_mm": 0.61, "trochanter_height_mm": 0.51, "buttock_height_mm": 0.51,
    "crotch_height_mm": 0.48, "wrist_height_mm": 0.48, "knee_height_mm": 0.28, "ankle_height_mm": 0.041,
    "upper_arm_length_mm": 0.21, "upper_leg_length_mm": 0.23, "forearm_length_mm": 0.15,
    "hand_length_mm": 0.11, "foot_length_mm": 0.15, "head_length_mm": 0.115, "head_breadth_mm": 0.089,
    "foot_breadth_mm": 0.058, "hand_breadth_mm": 0.050, "span_mm": 1.03, "sitting_height_mm": 0.53,
    "shoulder_width_mm": 0.24, "arm_length_mm": 0.33, "leg_length_mm": 0.49,
}  # fmt: skip
_ROW_TOLERANCE = 1.6  # NHANES adults stay within it, bar a handful
_COLUMN_TOLERANCE = 1.3  # pounds taken for kilograms move a girth's proportion by 1.48
_USUAL_HEIGHT_MM, _USUAL_BMI = 1690.0, 26.0
_NUMERIC = ("survey_weight", "age_years", "height_mm", "weight_kg", *_MM_PER_BULK, *_SHARE_OF_HEIGHT)
COLUMN_NAMES = ("sex", "pregnant", *_NUMERIC)


def read_measurements(paths: Sequence[Path], mapping: TableMapping | None = None) -> Rows:
    """Plausible adults, none pregnant, in mm and kg.

    Each row has `sex`, `survey_weight`, `height_mm` and `weight_kg`, and whichever other of
    `COLUMN_NAMES` the tables hold, NaN where missing. NHANES and ANSUR II need no mapping.
    """
    tables = _find_tables(paths, mapping or TableMapping())
    if len({"survey_weight" in table.cells for table, _ in tables}) > 1:
        raise SynthgenError(
            "Some of these tables have survey weights and some do not, so they cannot be mixed."
        )
    return combine([(table, _adults(table, own_mapping)) for table, own_mapping in tables])


def _find_tables(paths: Sequence[Path], mapping: TableMapping) -> list[tuple[Table, TableMapping]]:
    headings = Headings(COLUMN_NAMES, mapping)
    texts = {
        str(path): read_table(
            path,
            lambda heading: heading in surveys.HEADINGS or bool(headings.name_of(heading)),
            mapping.sheet,
        )
        for path in paths
    }
    if nhanes := [texts.pop(label) for label, text in list(texts.items()) if surveys.is_nhanes(text)]:
        texts["NHANES"] = surveys.join_nhanes(nhanes)
    tables = []
    for label, text in texts.items():
        survey = surveys.NHANES if label == "NHANES" else surveys.ANSUR if surveys.is_ansur(text) else None
        own_mapping = surveys.present(survey, text) if survey else mapping
        table = named_columns(label, text, own_mapping.columns if survey else COLUMN_NAMES, own_mapping)
        if survey:
            table.ignored_headings.clear()
        tables.append((table, own_mapping))
    return tables


def _adults(table: Table, mapping: TableMapping) -> pd.DataFrame:
    for name in ("height_mm", "weight_kg"):
        if name not in table.cells:
            raise SynthgenError(
                f"{table.label} has no column for {name}. Name it in a mapping file: "
                f"`columns: {{{name}: {{heading: ..., unit: ...}}}}`."
            )
    numbers = {name: table.numbers(name) for name in _NUMERIC if name in table.cells}
    values = pd.DataFrame({"sex": _sexes(table, mapping), "survey_weight": 1.0} | numbers)
    table.leave_out(values["sex"].isna(), "sex not given or not understood", "sex")
    if "age_years" in values:
        table.leave_out(values["age_years"] < ADULT_AGE_YEARS, f"under {ADULT_AGE_YEARS} years old")
    if "pregnant" in table.cells:
        table.leave_out(table.cells["pregnant"].isin(("1", "1.0", "y", "yes", "true")), "pregnant")
    table.leave_out(values[["height_mm", "weight_kg"]].isna().any(axis="columns"), "no height or no weight")
    table.leave_out(~values["survey_weight"].between(0, np.inf, "neither"), "no positive survey weight")
    _check_units(table, table.kept(values))
    _leave_out_implausible(table, values)
    return values


def _sexes(table: Table, mapping: TableMapping) -> pd.Series:
    if "sex" not in table.cells:
        if mapping.sex is None:
            raise SynthgenError(
                f"{table.label} has no column for sex. In a mapping file, name it with "
                "`columns: {sex: {heading: ...}}`, or give everyone's with `sex: female` or `sex: male`."
            )
        return pd.Series(mapping.sex, table.cells.index)
    codes = SEX_OF_WORD | {plain_words(code): sex for code, sex in mapping.sex_codes.items()}
    cells = table.cells["sex"]
    sexes = cells.map({cell: codes.get(plain_words(cell.removesuffix(".0"))) for cell in set(cells)})
    unknown = cells[sexes.isna() & (cells != "")]
    # Words in another language may be known for one sex only, and must not cost the other.
    if len(unknown) > 1 and unknown.value_counts().iloc[0] > len(cells) / 5:
        raise SynthgenError(
            f"{table.label} gives sex as {', '.join(map(repr, unknown.unique()[:4]))}. Say what the codes "
            "mean in a mapping file, as in `sex_codes: {1: male, 2: female}`."
        )
    return sexes


def _bmis(values: pd.DataFrame) -> pd.Series:
    return values["weight_kg"] / (values["height_mm"] / 1000) ** 2


def _expected(values: pd.DataFrame) -> pd.DataFrame:
    """What each row's other measurements would be at its height and weight."""
    bulk = np.sqrt(1000 * (values["weight_kg"] / values["height_mm"]).abs())
    return pd.DataFrame(
        {name: ratio * bulk for name, ratio in _MM_PER_BULK.items() if name in values}
        | {name: share * values["height_mm"] for name, share in _SHARE_OF_HEIGHT.items() if name in values}
    )


def _check_units(table: Table, values: pd.DataFrame) -> None:
    medians = values.median(numeric_only=True)
    table.check_unit("height_mm", medians["height_mm"], _USUAL_HEIGHT_MM, _COLUMN_TOLERANCE)
    believed = values[_bmis(values).between(*BMI_LIMITS)]
    expected = _expected(believed)
    usual = {name: expected[name][believed[name].notna()].median() for name in expected}
    # Girths tell heavy people from weights in pounds. Without them, only an ordinary BMI is believed.
    ratios = [believed[name].median() / usual[name] for name in usual if name in _MM_PER_BULK]
    if not any(1 / _COLUMN_TOLERANCE < ratio < _COLUMN_TOLERANCE for ratio in ratios):
        usual_kg = _USUAL_BMI * (medians["height_mm"] / 1000) ** 2
        table.check_unit("weight_kg", medians["weight_kg"], usual_kg, _ROW_TOLERANCE)
    for name in usual:
        table.check_unit(name, believed[name].median(), usual[name], _COLUMN_TOLERANCE)


def _leave_out_implausible(table: Table, values: pd.DataFrame) -> None:
    table.leave_out(~values["height_mm"].between(*HEIGHT_LIMITS_MM), ODD_HEIGHT, "height_mm")
    table.leave_out(~_bmis(values).between(*BMI_LIMITS), ODD_BMI, "weight_kg")
    for name, usual in _expected(values).items():
        odd = (values[name] < usual / _ROW_TOLERANCE) | (values[name] > usual * _ROW_TOLERANCE)
        table.leave_out(odd, f"{name} does not go with the height and weight", name)
