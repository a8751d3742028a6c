"""Scans of known bodies. Run as a script, it measures how well `fit_scans` recovers them."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from synthgen.body.loading import open_model
from synthgen.body.measurements import measure
from synthgen.body.stance import ANGLE_NAMES, angle_vector, pose_of_angles
from synthgen.config.root import Config
from synthgen.geometry.meshes import vertex_normals
from synthgen.population.scans.fitting import fit_scans
from synthgen.population.subjects import SubjectSource

GIRTHS = ("waist_mm", "hip_mm", "chest_mm", "neck_mm", "thigh_mm", "calf_mm", "bicep_mm")


def posed_mesh(model, betas, rng, arm_out=None):
    """A body with its arms anywhere from nearly down to a T, and every other angle a little off."""
    stance = {"arm_out": arm_out or rng.uniform(15, 90), "leg_out": rng.uniform(3, 9), "toe_out": 8}
    stance |= {"elbow_bend": rng.uniform(0, 35), "arm_forward": rng.uniform(-8, 20)}
    stance |= {"palm_turn_back": rng.uniform(-45, 80)}
    spreads = [2.0 if "leg" in name else 4.0 for name in ANGLE_NAMES]
    shape = model.shape(betas)
    pose = pose_of_angles(model, shape.joints, angle_vector(stance) + rng.normal(0, spreads))
    body = model.pose(shape, pose)
    vertices = body.vertices[: model.surface_count]
    return trimesh.Trimesh(vertices, model.faces, process=False, metadata={"joints": body.joints})


def scanned(mesh, rng, units_per_metre=1.0, noise_m=0.001):
    """The mesh with noise and ten holes 6 cm wide, turned any way up and moved off the origin."""
    holes = mesh.triangles_center[rng.choice(len(mesh.faces), 10)]
    whole = np.linalg.norm(mesh.triangles_center[:, None] - holes, axis=2).min(axis=1) > 0.03
    vertices = Rotation.random(random_state=rng).apply(rng.normal(mesh.vertices, noise_m)) + rng.normal(
        size=3
    )
    return trimesh.Trimesh(vertices * units_per_metre, mesh.faces[whole])


def _voxel_remeshed(mesh, voxel_m=0.006):
    """Blender's remesh, which like a scanner sees no skin where thighs or arms touch."""
    import bpy

    data = bpy.data.meshes.new("scan")
    data.from_pydata(mesh.vertices.tolist(), [], mesh.faces.tolist())
    scan = bpy.data.objects.new("scan", data)
    bpy.context.collection.objects.link(scan)
    scan.modifiers.new("remesh", "REMESH").voxel_size = voxel_m
    result = scan.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    vertices, faces = [v.co[:] for v in result.vertices], [f.vertices[:] for f in result.loop_triangles]
    bpy.data.objects.remove(scan)
    return trimesh.Trimesh(vertices, faces)


def _lumpy(model, rng, rms_m):
    """The model with smooth bumps 15 to 40 cm long, which its shape space does not hold."""
    waves = (
        Rotation.random(12, random_state=rng).apply([1, 0, 0]) * 2 * np.pi / rng.uniform(0.15, 0.4, (12, 1))
    )
    bumps = np.sin(model.template @ waves.T + rng.uniform(0, 7, 12)).sum(axis=1, keepdims=True) / np.sqrt(6)
    template = model.template + rms_m * bumps * vertex_normals(model.template, model.faces)
    return replace(model, template=template.astype(np.float32))


def _report(title, lumps_m, count=24):
    rng, model, truths = np.random.default_rng(0), open_model(), {}
    with tempfile.TemporaryDirectory() as folder:
        for index, subject in enumerate(SubjectSource(Config(), seed=0).subjects(range(count))):
            source, path = _lumpy(model, rng, lumps_m), Path(folder, f"{subject.sex}_{index}.ply")
            mesh = _voxel_remeshed(posed_mesh(source, subject.betas, rng))
            scanned(mesh, rng, rng.choice([1, 100, 1000, 39.37]), noise_m=0.002).export(path)
            truths[str(path)] = measure(source, subject.betas, subject.sex)[1]
        started = time.process_time()
        people = fit_scans(Path(folder), {"female": model, "male": model})
    bmis = [truth["bmi"] for truth in truths.values()]
    seconds = (time.process_time() - started) / count
    print(
        f"{title}, BMI {min(bmis):.0f} to {max(bmis):.0f}, {seconds:.1f} s of CPU a scan\n{people.summary()}"
    )
    fits = {person.source: measure(model, person.betas, person.sex)[1] for person in people.kept}
    for name in (*GIRTHS, "height_mm", "weight_kg"):
        errors = np.abs([fit[name] - truths[source][name] for source, fit in fits.items()])
        print(f"  {name:10} mean error {errors.mean():4.1f}, worst {errors.max():4.1f}")


if __name__ == "__main__":
    _report("Bodies of the default population", lumps_m=0)
    _report("The same with bumps of 2 mm RMS", lumps_m=0.002)
