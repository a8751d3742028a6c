"""Tables of logged phone angles and heights."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from synthgen.config.capture import CAMERA_HEIGHT_LIMITS_M, MAX_CAMERA_ANGLE_DEG
from synthgen.config.tables import TableMapping
from synthgen.errors import SynthgenError
from synthgen.population.people import Rows
from synthgen.population.tables.columns import Headings, Table, combine, named_columns
from synthgen.population.tables.reader import read_table

_ANGLES = ("pitch_deg", "yaw_deg", "roll_deg")
COLUMN_NAMES = (*_ANGLES, "height_m")
_USUAL_HEIGHT_M = 1.2
_STEADIEST_HAND_DEG = 0.6


def read_cameras(
    paths: Sequence[Path], mapping: TableMapping | None = None, max_angle_deg: float = MAX_CAMERA_ANGLE_DEG
) -> Rows:
    """Complete rows inside the camera limits, with whichever of `COLUMN_NAMES` the tables hold."""
    mapping = mapping or TableMapping()
    headings = Headings(COLUMN_NAMES, mapping)
    tables = [
        named_columns(
            str(path),
            read_table(path, lambda heading: bool(headings.name_of(heading)), mapping.sheet),
            COLUMN_NAMES,
            mapping,
        )
        for path in paths
    ]
    parts = [(table, _inside_limits(table, mapping, max_angle_deg)) for table in tables]
    if len({tuple(values) for _, values in parts}) > 1:
        raise SynthgenError("The camera tables do not all have the same columns.")
    return combine(parts)


def _inside_limits(table: Table, mapping: TableMapping, max_angle_deg: float) -> pd.DataFrame:
    values = pd.DataFrame({name: table.numbers(name) for name in table.cells}).dropna(
        axis="columns", how="all"
    )
    table.leave_out(values.isna().any(axis="columns"), "a cell is empty")
    angles = table.kept(values).filter(_ANGLES)
    unit_is_certain = mapping.columns.keys() & _ANGLES or "rad" in table.units.values()
    if 0 < angles.abs().max(axis=None) < _STEADIEST_HAND_DEG and not unit_is_certain:
        raise SynthgenError(
            f"{table.label}: no angle reaches {_STEADIEST_HAND_DEG} degrees. Are they in radians? "
            "Give their unit in a mapping file, as in `columns: {pitch_deg: {unit: rad}}`."
        )
    for name in angles:
        table.leave_out(values[name].abs() > max_angle_deg, f"{name} beyond {max_angle_deg:g}", name)
    if "height_m" in values:
        table.check_unit("height_m", values["height_m"].median(), _USUAL_HEIGHT_M, tolerance=2)
        reason = "height_m outside {:g} to {:g}".format(*CAMERA_HEIGHT_LIMITS_M)
        table.leave_out(~values["height_m"].between(*CAMERA_HEIGHT_LIMITS_M), reason, "height_m")
    return values
