"""One view's pose and camera as unknowns, and Gauss-Newton steps on matched outline points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from synthgen.arrays import Bools, Floats, Ints
from synthgen.body.model import JOINT_NAMES, BodyModel, Shape
from synthgen.body.stance import ANGLE, ANGLE_NAMES, SIDES, angle_vector, pose_of_angles, twins
from synthgen.capture.poses import RELAXED
from synthgen.config.capture import TURN_DEG
from synthgen.errors import SynthgenError
from synthgen.geometry.camera import Camera
from synthgen.labels.rasteriser import Raster
from synthgen.transfer.outlines import Outline
from synthgen.transfer.photos import Photo
from synthgen.transfer.zones import zones_of

SHAPE_COUNT = 12
_TWINS = twins(JOINT_NAMES)
_PERSON_PX = 400  # the height at which outlines are compared

# A view's unknowns: the stance's angles; heading, pitch and roll in degrees; where the pelvis is, as two
# tangents and the log of the body's size in the photo; the log of the lens.
_STANCE, _TURNS = slice(len(ANGLE_NAMES)), slice(len(ANGLE_NAMES), len(ANGLE_NAMES) + 3)
_HEADING, _PITCH, _ROLL, _ACROSS, _DOWN, _SIZE, _LENS = range(len(ANGLE_NAMES), len(ANGLE_NAMES) + 7)
_USUAL = np.append(angle_vector(RELAXED | {"arm_out": 30, "leg_out": 4}), [0, 0, 0, 0, 0, 0, np.log(28)])
_STANCE_SPREAD_DEG = angle_vector({
    "pelvis_tilt": 3, "chest_bend": 3, "chest_lean": 3, "chest_turn": 3, "head_nod": 5, "head_lean": 5,
    "head_turn": 4, "shrug": 3, "arm_out": 25, "arm_forward": 6, "arm_turn_in": 20, "elbow_bend": 12,
    "palm_turn_back": 20, "wrist_bend_in": 10, "leg_out": 6, "leg_forward": 4, "knee_bend": 5, "toe_out": 8,
})  # fmt: skip
_SPREAD = np.append(_STANCE_SPREAD_DEG, [6, 10, 10, 9, 9, 9, 0.35])
_BETWEEN_VIEWS = np.append(0.3 * _STANCE_SPREAD_DEG, [np.inf, 4, 4, np.inf, np.inf, np.inf, 0.01])
_NUDGE = np.append(np.full(_TURNS.stop, 0.5), [1e-3] * 4)
_STARTS_DEG = {"arm_out": (6, 14, 22, 30, 38, 48, 60, 75), "leg_out": (-8, -5, -2, 1, 4, 7, 11)}
# Misses count for less beyond this share of the person's height, which shrinks as the fit settles.
TOLERANCES = np.geomspace(0.04, 0.005, 8)
_LONGEST_STEP_DEG = 6
_WIDEST_LENS_MM = 18  # or a stride is explained as perspective
_ERROR_PER_MISS = 1.2
_USUAL_BULK_M = 0.01
_END_TRUST = 3  # of the crown and the lowest toe, which keep the whole body from shrinking
_HAIR, _SOLE = 0.01, 0.018  # in heights
_OUTLINE_ERROR, _LANDMARK_ERROR = 0.015, 0.015  # in heights; neighbouring points err together


@dataclass(frozen=True, eq=False)
class FittedView:
    photo: Photo
    camera: Camera
    vertices: Floats  # (S, 3), facing -Y with the pelvis at the origin
    iou: float


class ViewFit:
    def __init__(self, model: BodyModel, photo: Photo) -> None:
        self._model, self._photo = model, photo
        self._size = np.round(np.array(photo.person.shape[::-1]) * _PERSON_PX / photo.height_px).astype(int)
        self._mask, self._known = (self._reduced(mask) for mask in (photo.person, photo.known))
        self.usual, self.unknowns = _USUAL.copy(), _USUAL.copy()

    def start(self, shape: Shape, front: "ViewFit") -> None:
        """Place the mean body over the mask, facing the better way and with the limbs that fit best."""
        tried = []
        for heading_deg in {TURN_DEG[self._photo.view] * way for way in (1, -1)} - {-180}:
            self.usual[_HEADING] = heading_deg
            self.unknowns = np.append(front.unknowns[_STANCE], self.usual[_STANCE.stop :])
            tried += [self._placed(shape, share) for share in self._shares_in_frame()]
        if self._photo.view == "side":
            self.unknowns = min(
                (self._settled(shape, unknowns) for unknowns in tried), key=lambda each: each[0]
            )[1]
        else:
            self.unknowns = max(tried, key=lambda unknowns: self._iou(shape, unknowns))
        self.usual[_HEADING] = 90 * round(self.unknowns[_HEADING] / 90)
        if self is front:  # the other views start from its stance
            for _ in range(2):
                self.try_limbs(shape)

    def try_limbs(self, shape: Shape) -> None:
        """Swing each limb to where it fits best. Small steps cannot find an arm that is far off."""
        for (angle, starts_deg), side in product(_STARTS_DEG.items(), SIDES):
            options = np.tile(self.unknowns, (1 + len(starts_deg), 1))
            options[1:, ANGLE[f"{side}_{angle}"]] = starts_deg
            self.unknowns = max(options, key=lambda unknowns: self._iou(shape, unknowns))

    def slopes(self, shapes: list[Shape]) -> Floats:
        """(points, 2, unknowns): how each vertex and joint moves in the photo, by shape and then the rest."""
        camera, nudged = self._camera(self.unknowns), self.unknowns + np.diag(_NUDGE)
        bodies = [self._points(shape, self.unknowns) for shape in shapes]
        bodies += [self._points(shapes[0], unknowns) for unknowns in nudged[_STANCE]]
        base, *moved = (camera.project(points)[:, :2] for points in bodies)
        moved += [self._camera(unknowns).project(bodies[0])[:, :2] for unknowns in nudged[_STANCE.stop :]]
        changes = np.array(moved, np.float32) - base.astype(np.float32)
        return changes.transpose(1, 2, 0) / np.append(np.ones(len(shapes) - 1), _NUDGE).astype(np.float32)

    def misses(self, shape: Shape, slopes: Floats, tolerance: float) -> tuple[Floats, Floats]:
        """Weighted misses, and their rows of slopes."""
        raster = self._raster(shape, self.unknowns)
        drawn, (own, seen) = self._matched(raster)
        x, y = drawn.points[own].T
        normals = drawn.normals[own]
        vertices = self._model.faces[raster.face_ids[y, x], 0]
        bulk_m = zones_of(self._model).bulk_m[vertices]
        bulk_px = bulk_m * raster.camera.intrinsics[0, 0] * raster.inverse_depth[y, x]
        gaps = (drawn.points[own] + bulk_px[:, None] * normals - self._outline.points[seen]) / _PERSON_PX
        outside, apart = (gaps * normals).sum(axis=1), np.linalg.norm(gaps, axis=1)
        # Hair, shoes and cloth may lie outside the body, but the body never lies outside the mask.
        error = max(_OUTLINE_ERROR, _ERROR_PER_MISS * apart.mean())  # a poor fit leans on what is usual
        weights = 1 / error / np.hypot(1, apart / (tolerance * np.where(outside > 0, 2, 1)))
        weights /= np.hypot(1, bulk_m / _USUAL_BULK_M)
        rows = np.einsum("nc,ncu->nu", normals * weights[:, None] / _PERSON_PX, slopes[vertices])
        points = raster.projections[0][:, :2]
        marks, wanted = self._landmarks(points)
        off = (points[marks] - wanted) / _PERSON_PX
        trust = (np.linalg.norm(off, axis=1, keepdims=True) / _LANDMARK_ERROR).clip(
            1
        ) ** -0.5 / _LANDMARK_ERROR
        trust[: len(self._ends)] *= _END_TRUST
        mark_rows = (slopes[marks] * trust[..., None] / _PERSON_PX).reshape(off.size, -1)
        return np.vstack([rows, mark_rows]), np.append(outside * weights, off * trust)

    def result(self, shape: Shape) -> FittedView:
        camera = self._camera(self.unknowns, self._photo.person.shape[::-1])
        vertices = self._points(shape, self.unknowns)[: self._model.surface_count]
        return FittedView(self._photo, camera, vertices, self._iou(shape, self.unknowns))

    @cached_property
    def _outline(self) -> Outline:
        return Outline.of(self._mask, self._known)

    @cached_property
    def _ends(self) -> Floats:
        """Where the crown is, and the lowest toe if it is in the photo."""
        rows, columns = np.nonzero(self._mask)
        ends = [
            (columns[abs(rows - row) < 0.02 * _PERSON_PX].mean(), row + inward * _PERSON_PX)
            for row, inward in ((rows.min(), _HAIR), (rows.max(), -_SOLE))
        ]
        return np.array(ends[: 1 if self._mask[-1].any() else 2])

    def _landmarks(self, points: Floats) -> tuple[Ints, Floats]:
        """Some of the body's points, and where the photo shows them."""
        ends = self._ends.copy()
        marks = np.array([points[:, 1].argmin(), points[:, 1].argmax()][: len(ends)])
        ends[1:, 0] = points[marks[1:], 0]  # either foot will do
        if self._photo.joints is None:
            return marks, ends
        joints = (self._photo.joints + 0.5) * self._size[1] / len(self._photo.person) - 0.5
        # A segmenter may take a front for a back, and so exchange left and right.
        own, other = np.linalg.norm(np.stack([joints, joints[_TWINS]]) - points[-len(joints) :], axis=2)
        joints = np.where((other + other[_TWINS] < own + own[_TWINS])[:, None], joints[_TWINS], joints)
        return np.append(marks, np.arange(-len(joints), 0)), np.vstack([ends, joints])

    def _reduced(self, mask: Bools) -> Bools:
        return cv2.resize(mask * np.uint8(255), self._size, interpolation=cv2.INTER_AREA) > 127

    def _shares_in_frame(self) -> tuple[float, ...]:
        return (1, 0.92, 0.84, 0.76, 0.68) if self._mask[-1].any() else (1,)

    def _placed(self, shape: Shape, share_in_frame: float) -> Floats:
        rows, columns = np.nonzero(self._mask)
        unknowns, top, height = self.unknowns.copy(), rows.min(), np.ptp(rows) / share_in_frame
        unknowns[_SIZE], unknowns[_ROLL] = -1, np.degrees(np.arctan(np.polyfit(rows, columns, 1)[0]))
        points = self._points(shape, unknowns)
        for _ in range(4):
            camera = self._camera(unknowns)
            x, y, _ = camera.project(points).T
            unknowns[_SIZE] += np.log(height / np.ptp(y))
            shift = np.median(columns) - x[-24], top + height / 2 - (y.min() + y.max()) / 2
            unknowns[[_ACROSS, _DOWN]] += np.array(shift) / max(self._size)
        return unknowns

    def _settled(self, shape: Shape, unknowns: Floats) -> tuple[float, Floats]:
        """A few steps for this view alone, and how well it then fits."""
        self.unknowns, self.usual[_HEADING] = unknowns, unknowns[_HEADING]
        slopes = np.pad(self.slopes([shape]), ((0, 0), (0, 0), (SHAPE_COUNT, 0)))
        for tolerance in TOLERANCES[:4]:
            step(shape, np.zeros(SHAPE_COUNT), [self], [slopes], tolerance)
        oddness = np.mean(((self.unknowns - self.usual) / _SPREAD) ** 2)
        return self._distance(shape, self.unknowns) * (1 + oddness), self.unknowns

    def _points(self, shape: Shape, unknowns: Floats) -> Floats:
        """The surface's vertices, then the joints."""
        pose = pose_of_angles(self._model, shape.joints, unknowns[_STANCE])
        body = self._model.pose(shape, pose, -shape.joints[0])
        return np.vstack([body.vertices[: self._model.surface_count], body.joints], dtype=np.float32)

    def _camera(self, unknowns: Floats, size: Sequence[int] | None = None) -> Camera:
        (heading, pitch, roll), lens_mm = unknowns[_TURNS], np.exp(unknowns[_LENS])
        camera = Camera.above_origin(0, np.array([pitch, 0, roll]), lens_mm, *(size or self._size.tolist()))
        focal = camera.intrinsics[0, 0] / max(camera.width, camera.height)
        placed = np.eye(4)
        placed[:3, :3] = camera.rotation @ Rotation.from_rotvec([0, 0, np.radians(heading)]).as_matrix()
        placed[:3, 3] = np.array([unknowns[_ACROSS], unknowns[_DOWN], focal]) / np.exp(unknowns[_SIZE])
        return Camera(camera.intrinsics, placed, camera.width, camera.height)

    def _raster(self, shape: Shape, unknowns: Floats) -> Raster:
        return Raster.empty(self._camera(unknowns)).draw(self._points(shape, unknowns), self._model.faces)

    def _matched(self, raster: Raster) -> tuple[Outline, tuple[Ints, Ints]]:
        """The body's outline, and pairs of its points and the mask's, found from both sides."""
        drawn, seen = Outline.of(raster.seen, self._known), self._outline
        if not (len(drawn.points) and len(seen.points)):
            raise SynthgenError(f"no standing body fits the {self._photo.view} outline")
        own = np.append(np.arange(len(drawn.points)), seen.nearest_in(drawn, _PERSON_PX))
        return drawn, (own, np.append(drawn.nearest_in(seen, _PERSON_PX), np.arange(len(seen.points))))

    def _distance(self, shape: Shape, unknowns: Floats) -> float:
        drawn, (own, seen) = self._matched(self._raster(shape, unknowns))
        return float(np.linalg.norm(drawn.points[own] - self._outline.points[seen], axis=1).mean())

    def _iou(self, shape: Shape, unknowns: Floats) -> float:
        drawn, mask = self._raster(shape, unknowns).seen[self._known], self._mask[self._known]
        return float((drawn & mask).sum() / (drawn | mask).sum())


def step(
    shape: Shape, amounts: Floats, views: list[ViewFit], slopes: list[Floats], tolerance: float
) -> Floats:
    """Move every view's unknowns, and return the new amounts of shape."""
    state = np.concatenate([amounts, *(view.unknowns for view in views)])
    places = np.arange(SHAPE_COUNT, len(state)).reshape(len(views), -1)
    curvature, gradient = np.zeros((len(state),) * 2), np.zeros(len(state))

    def add(at: Ints, rows: Floats, misses: Floats) -> None:
        curvature[np.ix_(at, at)] += rows.T @ rows
        gradient[at] += rows.T @ misses

    add(np.arange(SHAPE_COUNT), np.eye(SHAPE_COUNT), amounts)
    for view, own, slope in zip(views, places, slopes, strict=True):
        add(np.append(np.arange(SHAPE_COUNT), own), *view.misses(shape, slope, tolerance))
        add(own, np.diag(1 / _SPREAD), (view.unknowns - view.usual) / _SPREAD)
        if view is not views[0]:
            tie = np.diag(1 / _BETWEEN_VIEWS)
            add(np.append(own, places[0]), np.hstack([tie, -tie]), tie @ (view.unknowns - views[0].unknowns))
    change = np.linalg.solve(curvature, gradient)
    state -= change / max(1, np.abs(change[places[:, : _TURNS.stop]]).max() / _LONGEST_STEP_DEG)
    state[places[:, _LENS]] = state[places[:, _LENS]].clip(np.log(_WIDEST_LENS_MM))
    for view, own in zip(views, places, strict=True):
        view.unknowns = state[own]
    return state[:SHAPE_COUNT]
