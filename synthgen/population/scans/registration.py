"""Fitting a body model's shape and pose to points on a scan, by articulated point-to-plane ICP."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from synthgen.arrays import Floats, Ints
from synthgen.body.anatomy import anatomy_of
from synthgen.body.model import JOINT_NAMES, SHARED_JOINT_COUNT, BodyModel
from synthgen.body.stance import angle_vector, pose_of_angles
from synthgen.body.standing import stand
from synthgen.geometry.meshes import unit

_JOINTS = SHARED_JOINT_COUNT  # fingers and jaw stay relaxed
# How far each joint is expected to be from the starting stance, by the last word of its name.
_SPREAD_RAD = {"pelvis": 1.0, "spine1": 0.1, "spine2": 0.1, "spine3": 0.1, "collar": 0.15, "foot": 0.05}
_SPREADS_RAD = np.array([_SPREAD_RAD.get(name.split("_")[-1], 0.35) for name in JOINT_NAMES[:_JOINTS]])
_STARTING_ARMS_DEG = (12, 35, 60, 88)
_TRIED_STARTS = 4
_NEAR_M = 0.025
_SLIDING_M = 0.04
_LEAST_NOISE_M = 0.001
_LOOSE_ENDS = ("wrist", "hand", "ankle", "foot", "head")  # fists, shoes and hair do not spoil a fit


@dataclass(frozen=True)
class Surface:
    """Points in metres, spread evenly and in random order, with unit normals, or zeros where unknown."""

    points: Floats
    normals: Floats

    def __getitem__(self, chosen: slice | Ints) -> "Surface":
        return Surface(self.points[chosen], self.normals[chosen])

    def nearest(self, others: "Surface", facing_m: float = 0.0) -> tuple[Floats, Ints]:
        """For each of `others`, the distance to and index of the nearest point here that faces its way."""
        tree = KDTree(np.hstack([self.points, facing_m * self.normals]), balanced_tree=False)
        return tree.query(np.hstack([others.points, facing_m * others.normals]))


@dataclass(frozen=True)
class Body:
    betas: Floats
    pose: Floats  # (J, 3)
    translation: Floats


@dataclass(frozen=True)
class _Stage:
    steps: int
    points: int
    tolerance_m: float  # points much further than this from the skin hardly pull
    evidence: int  # how many independent measurements the points count as, against the priors
    is_two_way: bool  # whether the scan also attracts skin that no point has chosen


_COARSE = (_Stage(4, 700, 0.1, 6, True), _Stage(6, 700, 0.04, 15, True))
_FINE = (
    _Stage(10, 2000, 0.03, 30, True),
    _Stage(6, 5000, 0.012, 150, False),
    _Stage(5, 15000, 0.006, 1500, False),
)
SCAN_POINTS = _FINE[-1].points


def register(model: BodyModel, scan: Surface, axes: Floats, height_m: float) -> Body:
    """The body nearest to a standing scan, centred on its mean.

    The columns of `axes` are the scan's breadth, depth and height, of unknown sign, and right-handed.
    """
    glimpse = scan[: _COARSE[0].points]

    def misfit(body: Body) -> float:
        skin = _skin(model, body, _even_faces(model)[: 2 * len(glimpse.points)])
        return skin.nearest(glimpse, 0.03)[0].mean() + glimpse.nearest(skin, 0.03)[0].mean()

    starts = sorted(_starts(model, axes, height_m), key=misfit)[:_TRIED_STARTS]
    start, body = min(
        ((start, _descend(model, glimpse, start, start, _COARSE)) for start in starts),
        key=lambda pair: misfit(pair[1]),
    )
    return _descend(model, scan, body, start, _FINE)


def distances_m(model: BodyModel, body: Body, scan: Surface) -> Floats:
    """How far each point of the scan is from the skin."""
    skin = _skin(model, body, np.arange(len(model.faces)))
    reach, nearest = skin.nearest(scan)
    across = np.abs(np.einsum("pc,pc->p", scan.points - skin.points[nearest], skin.normals[nearest]))
    return np.where(reach < _NEAR_M, across, reach)


def unmatched_joints(model: BodyModel, body: Body, scan: Surface) -> list[str]:
    """The joints around which much of the skin has no scan nearby."""
    faces = _even_faces(model)
    is_far = scan.nearest(_skin(model, body, faces), facing_m=_NEAR_M / 2)[0] > _NEAR_M
    owners = model.skin_weights[model.faces[faces, 0]].argmax(axis=1)
    # A limb may hide up to half of its skin against the body, but the whole body may not.
    limit = 0.5 if is_far.mean() < 0.25 else 0.25
    return [
        name
        for joint, name in enumerate(JOINT_NAMES)
        if not name.endswith(_LOOSE_ENDS)
        and is_far[owners == joint].sum() > limit * max((owners == joint).sum(), 20)
    ]


def _starts(model: BodyModel, axes: Floats, height_m: float) -> list[Body]:
    """An ordinary body of that height, each way up and round, with its arms at several angles."""
    count = len(model.shape_basis)
    bodies = stand(model, np.eye(count + 1, count, -1))
    heights = bodies.crown - bodies.floor
    growth = heights[1:] - heights[0]
    betas = growth * (height_m - heights[0]) / (growth @ growth)
    starts = []
    for arms, up, front in product(_STARTING_ARMS_DEG, (1, -1), (1, -1)):
        pose = pose_of_angles(model, model.joint_basis[0], angle_vector({"arm_out": arms, "leg_out": 4}))
        turn = Rotation.from_matrix(axes * [up * front, front, up])
        pose[0] = (turn * Rotation.from_rotvec(pose[0])).as_rotvec()
        centre = _skin(model, Body(betas, pose, np.zeros(3)), _even_faces(model)).points.mean(axis=0)
        starts.append(Body(betas, pose, -centre))
    return starts


def _descend(model: BodyModel, scan: Surface, body: Body, start: Body, stages: tuple[_Stage, ...]) -> Body:
    for stage in stages:
        for _ in range(stage.steps):
            body = _step(model, scan[: stage.points], body, start, stage)
    return body


def _step(model: BodyModel, scan: Surface, body: Body, start: Body, stage: _Stage) -> Body:
    """Match points to skin, then take one Gauss-Newton step in translation, joint turns and betas."""
    faces = _even_faces(model)[: stage.points] if stage.is_two_way else np.arange(len(model.faces))
    skin = _skin(model, body, faces)
    on_scan, on_skin = np.arange(len(scan.points)), skin.nearest(scan, stage.tolerance_m)[1]
    if stage.is_two_way:
        on_scan = np.concatenate([on_scan, scan.nearest(skin, stage.tolerance_m)[1]])
        on_skin = np.concatenate([on_skin, np.arange(len(faces))])
    skin = skin[on_skin]
    gaps = scan.points[on_scan] - skin.points
    directions = _pull_directions(gaps, skin.normals)
    errors = np.einsum("pc,pc->p", gaps, directions)
    noise_m = max(float(np.median(np.abs(errors))), _LEAST_NOISE_M)
    tolerance_m = max(stage.tolerance_m, 6 * noise_m)  # or a stiff model would give up on head and feet
    weights = stage.evidence / (len(errors) * noise_m**2) / (1 + (errors / tolerance_m) ** 2)

    slopes = _slopes(model, body, faces[on_skin], skin.points, directions)
    turns = Rotation.from_rotvec(body.pose[:_JOINTS])
    strayed = (Rotation.from_rotvec(start.pose[:_JOINTS]).inv() * turns).as_rotvec()
    from_prior = np.concatenate([np.zeros(3), strayed.ravel(), body.betas])
    stiffness = np.concatenate([np.ones(3), _SPREADS_RAD.repeat(3) ** -2, np.ones(len(body.betas))])
    weighted = slopes.T * weights
    change = np.linalg.solve(
        weighted @ slopes + np.diag(stiffness), weighted @ errors - stiffness * from_prior
    )

    shift, turn, growth = np.split(change, [3, 3 + 3 * _JOINTS])
    pose = body.pose.copy()
    pose[:_JOINTS] = (turns * Rotation.from_rotvec(turn.reshape(-1, 3))).as_rotvec()
    return Body(body.betas + growth, pose, body.translation + shift)


def _pull_directions(gaps: Floats, normals: Floats) -> Floats:
    """Near points pull across the skin, which may slide. Far ones pull it straight towards them."""
    outwards = np.where((gaps * normals).sum(axis=1, keepdims=True) < 0, -normals, normals)
    farness = np.clip(np.linalg.norm(gaps, axis=1, keepdims=True) / _SLIDING_M - 1, 0, 4)
    return unit(outwards + farness * unit(gaps))


def _slopes(model: BodyModel, body: Body, faces: Ints, points: Floats, directions: Floats) -> Floats:
    """(P, 3 + 66 + B): how fast each point moves in its direction with each parameter."""
    weights, carried, shape_basis = (values[faces] for values in _face_tables(model))
    joints, rotations = model.skeleton(model.shape(body.betas).joints, body.pose)
    arms = points[:, None] - (joints[:_JOINTS] + body.translation)
    torques = carried[..., None] * np.cross(arms, directions[:, None])
    by_turn = (torques.swapaxes(0, 1) @ rotations[:_JOINTS]).swapaxes(0, 1).reshape(len(points), -1)

    pulls = (weights[..., None] * directions[:, None]).reshape(len(points), -1)
    moved_joints = np.array([model.skeleton(change, body.pose)[0] for change in model.joint_basis[1:]])
    shifts = moved_joints - np.einsum("jac,bjc->bja", rotations, model.joint_basis[1:])
    at_rest = (pulls @ rotations.reshape(-1, 3)).astype(np.float32)
    by_beta = (shape_basis @ at_rest[..., None])[..., 0] + pulls @ shifts.reshape(len(shifts), -1).T
    return np.hstack([directions, by_turn, by_beta])


def _skin(model: BodyModel, body: Body, faces: Ints) -> Surface:
    """The centres of some faces."""
    a, b, c = model.pose(model.shape(body.betas), body.pose, body.translation).vertices[model.faces[faces].T]
    return Surface((a + b + c) / 3, unit(np.cross(b - a, c - a)))


@cache
def _even_faces(model: BodyModel) -> Ints:
    """Faces drawn by area, so that the fine mesh of the hands and face does not outweigh the trunk."""
    a, b, c = anatomy_of(model).vertices[model.faces.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    return np.random.default_rng(0).choice(len(areas), 4000, p=areas / areas.sum())


@cache
def _face_tables(model: BodyModel) -> tuple[Floats, Floats, Floats]:
    """Each face's (J,) skin weights, the (22,) share of it that each joint carries, and its (B, 3) basis."""
    weights = model.skin_weights[model.faces].mean(axis=1)
    carried = weights.copy()
    for joint in range(len(model.parents) - 1, 0, -1):
        carried[:, model.parents[joint]] += carried[:, joint]
    a, b, c = model.shape_basis.swapaxes(0, 1)[model.faces.T]
    return weights, carried[:, :_JOINTS], np.ascontiguousarray((a + b + c) / 3)
