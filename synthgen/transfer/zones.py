"""The places on a body that a texture treats specially."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import cKDTree

from synthgen.arrays import Bools, Floats, Ints
from synthgen.body.anatomy import ARMS, Region, anatomy_of
from synthgen.body.model import BodyModel
from synthgen.body.parts import PART_NAMES, part_scores
from synthgen.body.zones import trunk_levels
from synthgen.geometry.filters import ramp
from synthgen.wardrobe.face import face_of

_CLOTH_M = 0.003
_BRIDGE_M, _BRIDGE_REACH_M = 0.02, 0.12  # cloth spans the crotch and the armpits


@dataclass(frozen=True, eq=False)
class Zones:
    """Each has a value for every vertex of the surface."""

    twins: Ints  # the vertex that each becomes in a mirror
    head: Bools
    bulk_m: Floats  # how far hair, shoes and tight cloth usually stand off the skin
    cheeks: Bools
    above_collar: Floats  # 0 to 1
    hands: Floats
    top: Floats  # where a sports top and shorts would be
    shorts: Floats
    past_reach: Floats  # of a hanging hand
    under_hands: Bools  # where a hand may lie on the clothes
    flanks: Floats  # the sides of the trunk, which an arm hides in a side photo


@cache
def zones_of(model: BodyModel) -> Zones:
    anatomy, face, scores = anatomy_of(model), face_of(model), part_scores(model)
    score = dict(zip(PART_NAMES, scores.T, strict=True))
    x, y, z = face.points.T
    head = scores.argmax(axis=1) == PART_NAMES.index("head")
    level = trunk_levels(model)
    hands = ramp(np.maximum(score["left_hand"], score["right_hand"]), -0.005, 0.015)
    feet = np.maximum(score["left_foot"], score["right_foot"]) > 0
    off_arms = ~np.isin(anatomy.regions, ARMS)
    forks = anatomy.vertices[[anatomy.crotch, *anatomy.armpits]]
    bridged = ramp(cKDTree(forks).query(anatomy.vertices)[0], _BRIDGE_REACH_M, 0)
    bulk_m = np.select([head & ((z > 0.05) | (y > 0.05)), feet, hands > 0], [0.012, 0.012, 0], _CLOTH_M)
    return Zones(
        twins=cKDTree(anatomy.vertices).query(anatomy.vertices * [-1, 1, 1])[1],
        head=head,
        bulk_m=bulk_m + _BRIDGE_M * bridged,
        cheeks=head & (y < 0.02) & (abs(x) < 0.05) & (z < 0.03) & (z > -0.08),
        above_collar=ramp(anatomy.inside_m[:, Region.HEAD], 0.0, 0.03),
        hands=hands,
        top=off_arms * ramp(abs(level - 0.88), 0.2, 0.16),
        shorts=off_arms * ramp(abs(level - 0.07), 0.27, 0.23),
        past_reach=off_arms * ramp(level, -0.2, -0.4),
        under_hands=off_arms & (abs(level - 0.25) < 0.7),
        flanks=off_arms * ramp(abs(level - 0.45), 0.7, 0.6),
    )
