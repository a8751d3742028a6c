"""SMPL's 24 joints and their skin weights on the hm08 mesh."""

import re

import numpy as np

from synthgen.arrays import Floats
from synthgen.body.builder.canvas import Canvas
from synthgen.body.builder.makehuman import MakeHuman
from synthgen.body.model import JOINT, JOINT_NAMES
from synthgen.body.stance import twins

_LEAST_WEIGHT = 0.01
# Each joint as a blend of hm08's joint cubes. "*" is the side.
_CUBES = {
    "pelvis": {"pelvis": 0.5, "spine-4": 0.5},
    "spine1": {"spine-3": 1.0},
    "spine2": {"spine-2": 0.6, "spine-1": 0.4},
    "spine3": {"spine-1": 1.0},
    "neck": {"neck": 1.0},
    "head": {"head": 1.0},
    "hip": {"*-upper-leg": 1.0},
    "knee": {"*-knee": 0.96, "*-ankle": 0.04},
    "ankle": {"*-ankle": 1.0},
    "foot": {"*-foot-1": 1.0},
    "collar": {"*-clavicle": 0.7, "*-shoulder": 0.3},
    "shoulder": {"*-shoulder": 1.0},
    "elbow": {"*-elbow": 1.0},
    "wrist": {"*-hand": 1.0},
    "hand": {"*-finger-3-1": 1.0},
}
# The joints that share each of Anny's bones equally.
_BONES = {
    "root|pelvis|spine05": ["pelvis"],
    "spine04": ["pelvis", "spine1"],
    "spine03": ["spine1"],
    "spine02": ["spine2"],
    "spine01": ["spine3"],
    "neck0[12]": ["neck"],
    "neck03": ["neck", "head"],
    "head|eye": ["head"],
    "upperleg": ["hip"],
    "lowerleg": ["knee"],
    "foot": ["ankle"],
    "toe": ["foot"],
    "clavicle": ["collar"],
    "shoulder01": ["collar", "shoulder"],
    "upperarm": ["shoulder"],
    "lowerarm": ["elbow"],
    "wrist|metacarpal|finger1": ["wrist"],
    "finger": ["hand"],
}


def joint_regressor(source: MakeHuman) -> Floats:
    """(24, N)"""
    regressor = np.zeros((len(JOINT_NAMES), len(source.template)), np.float32)
    for row, name in zip(regressor, JOINT_NAMES, strict=True):
        for cube, share in _CUBES[name.split("_")[-1]].items():
            corners = source.groups[f"joint-{cube.replace('*', name[0])}"]
            row[corners] = share / len(corners)
    return regressor


def skin_weights(canvas: Canvas) -> Floats:
    """(N, 24), spread out at the shoulders and hips, where fewer joints than Anny's share each bend."""
    source = canvas.source
    weights = np.zeros((len(source.template), len(JOINT_NAMES)))
    for bone, bone_weights in source.bone_weights.items():
        joints = next(joints for pattern, joints in _BONES.items() if re.match(pattern, bone))
        side = "left" if bone.endswith(".L") else "right"
        for joint in joints:
            weights[:, JOINT[joint if joint in JOINT else f"{side}_{joint}"]] += bone_weights / len(joints)
    spread = np.minimum(
        1,
        1.5 * (canvas.near(canvas.joint("l-shoulder"), 0.1) + canvas.near(canvas.joint("l-upper-leg"), 0.1)),
    )
    weights += spread[:, None] * (canvas.smoothed(weights, 0.018) - weights)
    weights = np.maximum((weights + weights[source.mirror][:, twins(JOINT_NAMES)]) / 2 - _LEAST_WEIGHT, 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
