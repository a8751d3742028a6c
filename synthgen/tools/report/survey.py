"""One pass over every sample, counting what the report shows in memory that does not grow."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from tqdm import tqdm

from synthgen.arrays import Floats
from synthgen.body.model import JOINT
from synthgen.body.stance import SIDES
from synthgen.geometry.camera import FRAME_MM
from synthgen.geometry.meshes import unit
from synthgen.store.reader import Dataset
from synthgen.tools.tables import blocks, scalar_table

BMI_EDGES = (18.5, 25, 30, 35, 40)
SHARE_EDGES = (0.2, 0.4, 0.6, 0.8)
CROSSED_WITH_BMI = ("skin_tone", "looseness")
_COUNTED = ("split", "sex", "hair", "room_id", "texture_id", "pose_cluster", "camera_cluster")
_EXTREMES = {"bmi": ("Lowest BMI", "Highest BMI"), "height_mm": ("Shortest", "Tallest")}
_STEPS = {"mm": 1.0, "kg": 0.1, "l": 0.1, "bmi": 0.05, "deg": 0.05}  # by the name's last word
_FINEST_STEP = 0.001


class Tally:
    """How often each value occurs, rounded to a step far finer than any chart shows."""

    def __init__(self, name: str) -> None:
        self.step = _STEPS.get(name.rpartition("_")[2], _FINEST_STEP)
        self._steps = np.empty(0)
        self.counts: Floats = np.empty(0)
        self.weights: Floats = np.empty(0)

    def add(self, values: Floats, weights: Floats | None = None) -> None:
        known = np.isfinite(values)
        ones = np.ones(np.count_nonzero(known))
        steps = np.concatenate([self._steps, np.round(values[known] / self.step)])
        self._steps, place = np.unique(steps, return_inverse=True)
        self.counts = np.bincount(place, np.concatenate([self.counts, ones]))
        added = ones if weights is None else weights[known]
        self.weights = np.bincount(place, np.concatenate([self.weights, added]))

    @property
    def values(self) -> Floats:
        return self._steps * self.step

    def quantile(self, share: float, weighted: bool = False) -> float:
        running = np.cumsum(self.weights if weighted else self.counts)
        return float(self.values[np.searchsorted(running, share * running[-1])])


@dataclass
class Survey:
    """Measurements count each subject once; all else counts samples or views."""

    measurements: dict[tuple[str, str], Tally] = field(default_factory=dict)  # by name and sex
    quantities: dict[str, Tally] = field(default_factory=dict)
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    crossed: dict[str, Counter[tuple[int, int]]] = field(default_factory=lambda: defaultdict(Counter))
    extremes: dict[str, tuple[float, int]] = field(default_factory=dict)  # a score and the sample's index
    weighted: bool = False  # whether some bodies were drawn more often than the population holds them


def survey_dataset(dataset: Dataset) -> Survey:
    survey = Survey()
    with tqdm(desc="Surveying", total=len(dataset), unit="sample", disable=None) as progress:
        for rows in blocks(len(dataset)):
            table = scalar_table(dataset, rows)
            _add_bodies(survey, dataset, table)
            _add_looks(survey, table)
            _add_views(survey, dataset, rows)
            progress.update(len(rows))
    return survey


def _add_bodies(survey: Survey, dataset: Dataset, table: pd.DataFrame) -> None:
    subjects = table[table["index"] % dataset.manifest.config["samples_per_subject"] == 0]
    names = [name.partition("/")[2] for name in dataset.manifest.arrays if name.startswith("measurements/")]
    for sex, own in subjects.groupby("sex"):
        survey.counts["subjects"][sex] += len(own)
        for name in names:
            tally = survey.measurements.setdefault((name, sex), Tally(name))
            tally.add(own[name].to_numpy(), own["sample_weight"].to_numpy())
    survey.weighted |= not np.allclose(table["sample_weight"], 1)
    for name, titles in _EXTREMES.items():
        for title, scores in zip(titles, (-table[name], table[name]), strict=True):
            best = scores.max(), int(table["index"][scores.idxmax()])
            survey.extremes[title] = max(survey.extremes.get(title, best), best, key=lambda each: each[0])


def _add_looks(survey: Survey, table: pd.DataFrame) -> None:
    for name in _COUNTED:
        survey.counts[name].update(map(str, table[name].tolist()))
    survey.counts["garments"].update(name for names in table["garments"].tolist() for name in names.split())
    for name in CROSSED_WITH_BMI:
        survey.quantities.setdefault(name, Tally(name)).add(table[name].to_numpy())
        known = table.dropna(subset=name)
        bands = np.digitize(known["bmi"], BMI_EDGES).tolist(), np.digitize(known[name], SHARE_EDGES).tolist()
        survey.crossed[name].update(zip(*bands, strict=True))


def _add_views(survey: Survey, dataset: Dataset, rows: range) -> None:
    def of_views(name: str) -> Floats:
        return np.concatenate(dataset.column(name, rows))

    image, joints = dataset.manifest.config["image"], of_views("joints_3d")
    measured = _cameras(of_views("world_to_camera"), joints) | _poses(joints)
    for name, values in (measured | {"turn_deg": (of_views("turn_deg") + 135) % 360 - 135}).items():
        survey.quantities.setdefault(name, Tally(name)).add(values)
    lenses_mm = of_views("intrinsics")[:, 0, 0] * FRAME_MM / max(image["width"], image["height"])
    survey.counts["lens"].update(f"{lens_mm:.3g} mm" for lens_mm in lenses_mm.tolist())
    pixels = of_views("joints_2d") + 0.5
    whole = ((pixels >= 0) & (pixels < (image["width"], image["height"]))).all(axis=(1, 2))
    survey.counts["framing"].update(np.where(whole, "all joints in frame", "some outside").tolist())


def _cameras(world_to_camera: Floats, joints: Floats) -> dict[str, Floats]:
    """The angles that `Camera.above_origin` was given."""
    right, down, forward = world_to_camera[:, :3, :3].transpose(1, 2, 0)
    centres = -np.einsum("nij,ni->nj", world_to_camera[:, :3, :3], world_to_camera[:, :3, 3])
    return {
        "pitch_deg": np.degrees(np.arcsin(forward[2])),
        "yaw_deg": np.degrees(np.arctan2(-forward[0], forward[1])),
        "roll_deg": np.degrees(np.arctan2(-right[2], -down[2])),
        "height_m": centres[:, 2],
        "distance_m": np.linalg.norm((joints[:, JOINT["pelvis"]] - centres)[:, :2], axis=1),
    }


def _poses(joints: Floats) -> dict[str, Floats]:
    """From the joints alone, so that a licensed body model is not needed."""

    def both(name: str) -> Floats:
        return joints[:, [JOINT[f"{side}_{name}"] for side in SIDES]]

    upper_arms, forearms = unit(both("elbow") - both("shoulder")), unit(both("wrist") - both("elbow"))
    return {
        "arm_raise_deg": np.degrees(np.arccos(-upper_arms[..., 2].clip(-1, 1))).ravel(),
        "elbow_bend_deg": np.degrees(np.arccos((upper_arms * forearms).sum(axis=-1).clip(-1, 1))).ravel(),
        "ankle_gap_m": np.linalg.norm(np.diff(both("ankle"), axis=1), axis=-1).ravel(),
    }
