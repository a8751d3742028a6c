"""Finding the rings at which a user's own tape measurements were taken."""

from pathlib import Path

import pandas as pd
from tqdm import tqdm

from synthgen.assets.images import images_by_name
from synthgen.body.rings import RING_NAMES
from synthgen.config.tables import TableMapping
from synthgen.errors import SynthgenError
from synthgen.population.tables.measurements import read_measurements
from synthgen.population.tables.reader import read_table
from synthgen.trainer.measurenet.using import MeasureNet
from synthgen.trainer.prediction import predict_girths
from synthgen.trainer.segmenter.using import Segmenter

# The rings among which each girth is looked for. A thigh can match a neck by chance.
_RINGS_OF = {
    **dict.fromkeys(("waist_mm", "navel_waist_mm", "hip_mm", "chest_mm"), "torso"),
    **dict.fromkeys(("thigh_mm", "upper_thigh_mm", "lower_thigh_mm"), "thigh"),
    **{"calf_mm": "calf", "ankle_mm": "calf", "bicep_mm": "upper_arm", "wrist_mm": "forearm"},
    **{"neck_mm": "neck", "head_mm": "head"},
}


def match_tape(
    model: MeasureNet, segmenter: Segmenter, table: Path, people: Path, mapping: TableMapping
) -> tuple[pd.DataFrame, str]:
    """Each girth's best `ring`, and what was left out of the table."""
    rows = read_measurements([table], mapping)
    if not (girths := rows.frame.filter(list(_RINGS_OF))).size:
        raise SynthgenError(f"{table} has no girth, such as waist_cm or hip_cm.")
    text = read_table(table, lambda heading: heading == "person", mapping.sheet, "Add a column `person`.")
    folders = {
        f"{table} row {row}": people / name.strip().removesuffix(".0") for row, name in text["person"].items()
    }
    photos = [[_photo(folders[row], view) for view in model.config.views] for row in rows.frame.index]
    predicted = [
        predict_girths(model, segmenter, paths, row.sex, row.height_mm, row.weight_kg).rings_mm
        for paths, row in zip(tqdm(photos, "Measuring", disable=None), rows.frame.itertuples(), strict=True)
    ]
    return best_rings(pd.DataFrame(predicted, girths.index), girths), rows.summary()


def best_rings(predicted: pd.DataFrame, girths: pd.DataFrame) -> pd.DataFrame:
    """For each column of `girths`, the predicted ring with the least mean miss."""
    matches = {}
    for name, taped in girths.items():
        rings = [ring for ring in RING_NAMES if _RINGS_OF[name] in ring]
        misses = predicted[rings].sub(taped, axis="index").abs().mean()
        matches[name] = {"ring": misses.idxmin(), "mae_mm": misses.min(), "people": taped.count()}
    return pd.DataFrame.from_dict(matches, orient="index")


def _photo(folder: Path, view: str) -> Path:
    found = images_by_name(folder).get(view, [])
    if len(found) != 1:
        raise SynthgenError(f"{folder} must hold one {view} photo, such as {view}.jpg, and has {len(found)}.")
    return found[0]
