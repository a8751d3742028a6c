"""Shapes and poses from a folder of 3D scans of standing adults."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import KDTree
from tqdm import tqdm

from synthgen.arrays import Floats
from synthgen.body.model import BodyModel
from synthgen.cluster.workers import Cluster
from synthgen.config.base import Sex
from synthgen.errors import SynthgenError
from synthgen.geometry.meshes import unit
from synthgen.population.people import HEIGHT_LIMITS_MM, LeftOut, People, Person, files_in, plausible_people
from synthgen.population.scans.registration import (
    SCAN_POINTS,
    Surface,
    distances_m,
    register,
    unmatched_joints,
)

MAX_SCAN_MB = 500
_MIN_VERTICES = 500
_CLOUD_CELLS = 150
_WORTH_A_CLUSTER = 16  # scans
_ENOUGH_BETAS = 30
_MM_PER_UNIT = {"m": 1000.0, "dm": 100.0, "in": 25.4, "cm": 10.0, "mm": 1.0}
_MAX_MEDIAN_MISS_M = 0.008
_MAX_END_SHARE = 0.125  # of the surface in the top and bottom 4% of the height; bodies have 6 to 9%
_STRAY_M, _MAX_STRAY_SHARE = 0.03, 0.03


@dataclass(frozen=True)
class _Fit:
    person: Person
    unit: str
    miss_m: float


def fit_scans(
    folder: Path, models: Mapping[Sex, BodyModel], sex: Sex | None = None, cluster: Cluster | None = None
) -> People:
    """A person for each OBJ or PLY file in or under `folder` that the models fit closely.

    Sex comes from a file's name or folder, else from `sex`. With a cluster, many are fitted in parallel.
    """
    sexes = {}
    for path, named_sex in files_in([folder], (".obj", ".ply")).items():
        if (own_sex := named_sex or sex) is None:
            raise SynthgenError(
                f"The sex of {path} is unknown. Put scans in folders named female and male, or give --sex."
            )
        sexes[path] = own_sex
    work = _Fitter(models, sexes)
    if cluster is None or len(sexes) < _WORTH_A_CLUSTER:
        by_path = {path: work(path) for path in tqdm(sexes, unit="scan", disable=None)}
    else:
        by_path = dict(cluster.run(work, list(sexes), total=len(sexes), unit="scan"))
    results = [by_path[path] for path in sexes]
    fits = [result for result in results if isinstance(result, _Fit)]
    units = ", ".join(f"{count} in {name}" for name, count in Counter(fit.unit for fit in fits).most_common())
    miss_mm = 1000 * sum(fit.miss_m for fit in fits) / max(len(fits), 1)
    notes = [f"Units, told by height: {units}.", f"The scans lie a median {miss_mm:.1f} mm from their fits."]
    if (beta_count := len(models["female"].shape_basis)) < _ENOUGH_BETAS:
        notes.append(f"With only {beta_count} betas, a fit's girths can be centimetres from its scan's.")
    return plausible_people(
        [item.person if isinstance(item, _Fit) else item for item in results], models, notes
    )


@dataclass(frozen=True)
class _Fitter:
    models: Mapping[Sex, BodyModel]
    sexes: Mapping[Path, Sex]

    def __call__(self, path: Path) -> _Fit | LeftOut:
        try:
            scan = _read_scan(path)
        except Exception as error:  # trimesh raises almost anything on a damaged file
            return LeftOut(f"{path} ({error})", "not readable as a scan")
        return _fit(str(path), scan, self.sexes[path], self.models[self.sexes[path]])


def _fit(source: str, scan: Surface, sex: Sex, model: BodyModel) -> _Fit | LeftOut:
    points = scan.points - scan.points.mean(axis=0)
    axes = _body_axes(points)
    levels = points @ axes[:, 2]
    bottom, top = np.quantile(levels, [0.002, 0.998])
    height = top - bottom
    low, high = HEIGHT_LIMITS_MM
    unit_name = next((name for name, mm in _MM_PER_UNIT.items() if low <= height * mm <= high), None)
    if unit_name is None:
        return LeftOut(f"{source} ({height:.4g})", f"not an adult's height in {', '.join(_MM_PER_UNIT)}")
    from_end = np.minimum(levels - bottom, top - levels)
    if (from_end < 0.04 * height).mean() > _MAX_END_SHARE:
        return LeftOut(source, "stands on a floor or platform, which must be cut off")
    metres = _MM_PER_UNIT[unit_name] / 1000
    scan = Surface(points * metres, scan.normals)

    body = register(model, scan, axes, height * metres)
    misses_m = distances_m(model, body, scan)
    miss_m, stray_share = float(np.median(misses_m)), (misses_m > _STRAY_M).mean()
    if miss_m > _MAX_MEDIAN_MISS_M or stray_share > _MAX_STRAY_SHARE:
        detail = f"median {1000 * miss_m:.0f} mm, {stray_share:.0%} beyond {1000 * _STRAY_M:.0f} mm"
        return LeftOut(f"{source} ({detail})", "far from any body (a floor, platform or loose clothes?)")
    if joints := unmatched_joints(model, body, scan):
        return LeftOut(f"{source} ({', '.join(joints)})", "part of the body was not found")
    pose = body.pose.astype(np.float32)
    pose[0] = 0
    return _Fit(Person(source, sex, body.betas.astype(np.float32), pose[None]), unit_name, miss_m)


def _read_scan(path: Path) -> Surface:
    if path.stat().st_size > MAX_SCAN_MB * 1e6:
        raise ValueError(f"larger than the limit of {MAX_SCAN_MB} MB")
    scene = trimesh.load_scene(path, process=False, skip_materials=True)
    if sum(len(part.vertices) for part in scene.geometry.values()) < _MIN_VERTICES:
        raise ValueError(f"fewer than {_MIN_VERTICES} vertices")
    rng, triangles = np.random.default_rng(0), scene.to_mesh()
    if not len(triangles.faces):
        cloud = np.asarray_chkfinite(np.vstack([part.vertices for part in scene.geometry.values()]))
        cells = np.floor(cloud / np.ptp(cloud, axis=0).max() * _CLOUD_CELLS)  # one point each evens it out
        points = rng.permutation(cloud[np.unique(cells, axis=0, return_index=True)[1]])[:SCAN_POINTS]
        return Surface(points, np.zeros_like(points))
    points, faces = trimesh.sample.sample_surface(triangles, SCAN_POINTS, seed=0)
    # One face's normal is noisy, and some scanners wind their faces the other way.
    normals = unit(triangles.face_normals[faces][KDTree(points).query(points, 6)[1]].sum(axis=1))
    return Surface(points, normals * np.sign(np.sum((points - points.mean(axis=0)) * normals)))


def _body_axes(points: Floats) -> Floats:
    """Right-handed columns along which centred points spread second most, least and most."""
    _, breadth, height = np.linalg.eigh(points.T @ points)[1].T
    return np.column_stack([breadth, np.cross(height, breadth), height])
