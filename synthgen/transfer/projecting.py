"""What one fitted photo says about each texel, and how far to believe it."""

from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.arrays import Bools, Floats
from synthgen.assets.colour import srgb_to_linear
from synthgen.body.anatomy import ARMS, Region, anatomy_of
from synthgen.body.model import BodyModel
from synthgen.body.zones import trunk_levels
from synthgen.geometry.filters import blurred, blurred_within, disc, grown, hull, ramp
from synthgen.geometry.meshes import unit, vertex_normals
from synthgen.labels.rasteriser import Raster
from synthgen.transfer.atlas import Atlas, sampled
from synthgen.transfer.colours import evened, hands_on, lit_colour
from synthgen.transfer.outlines import Outline
from synthgen.transfer.solving import FittedView
from synthgen.transfer.zones import zones_of

# In heights of the person.
_RIM = 0.003  # of the mask, where the room may be mixed in
_PULL_REACH = 0.018
_HEAD_MARGIN, _HEAD_TURN = 0.008, 0.03
_LIMB_MARGIN = {"front": 0.006, "side": 0.022, "back": 0.006}  # no outline shows an arm before the trunk

_PULL_STEP_PX = 4
_OCCLUDER_M = 0.045
_SIDE_ARM_TRUST, _SIDE_FACE_TRUST = 0.2, 0.05
_MIRRORED_TRUST = {"front": 0.03, "side": 0.3, "back": 0.03}
_BORROWED_TRUST = 0.03
_FLANK_FACING, _FLANK_M, _FLANK_TRUST = 0.5, 0.1, 0.08
_PLACKET_M = 0.055  # to either side of the middle: buttons, necklines and logos, which a back does not have


@dataclass(frozen=True, eq=False)
class Projection:
    colours: Floats  # (T, 3) linear, with the light's direction evened out
    trust: Floats  # (T,), 0 where the photo does not show the texel
    vertex_colours: Floats  # (S, 3), blurred
    vertex_trust: Floats  # (S,)
    face_colour: Floats | None  # (3,), where the photo shows the face


def project(view: FittedView, atlas: Atlas, keep_face: bool, with_back: bool) -> list[Projection]:
    """The photo's own projection, and then stand-ins for what no photo shows: its mirror image, its cloth
    carried round the flanks, and, `with_back`, a whole back."""
    model, photo, height_px = atlas.model, view.photo, view.photo.height_px
    raster = Raster.empty(view.camera).draw(view.vertices, model.faces)
    normals = vertex_normals(view.vertices, model.faces) @ view.camera.rotation.T.astype(np.float32)
    rays = unit(view.vertices - view.camera.centre_m) @ view.camera.rotation.T
    pull = _pull(raster.seen, view)

    def in_photo(vertices: Floats) -> Floats:
        points = view.camera.project(vertices)[:, :2]
        return (points + sampled(pull, (points - (_PULL_STEP_PX - 1) / 2) / _PULL_STEP_PX)).astype(np.float32)

    pulled = in_photo(view.vertices)

    usable = grown(photo.person, -max(1.5, _RIM * height_px))
    linear = evened(srgb_to_linear(photo.pixels), raster.interpolate(model.faces, normals), usable, height_px)
    zones = zones_of(model)
    face = linear[hull(pulled[zones.cheeks], usable.shape) & usable]
    face_colour = lit_colour(face) if photo.view == "front" and len(face) else None
    if not keep_face:  # from the photo itself, so that no misfit can put a face on the neck or a shoulder
        sideways = np.array([[[-1, 0]], [[1, 0]]]) * _HEAD_TURN * height_px
        head = hull(np.concatenate(pulled[zones.head] + sideways), usable.shape)
        usable &= ~grown(head, _HEAD_MARGIN * height_px)

    facing = -(normals * rays).sum(axis=1)
    trust = ramp(facing, -0.05, 1.4).astype(np.float32) ** 1.5
    trust *= _in_clear_view(raster, normals, _LIMB_MARGIN[photo.view] * height_px)
    if photo.view == "side":
        trust[np.isin(anatomy_of(model).regions, ARMS)] *= _SIDE_ARM_TRUST
        trust[zones.cheeks] *= _SIDE_FACE_TRUST
    if face_colour is not None:
        behind_hands = raster.seen & zones.under_hands[model.faces[raster.face_ids, 0]]
        usable &= ~hands_on(behind_hands, linear, usable, face_colour, height_px)
    inside = blurred(usable.astype(np.float32), 0.003 * height_px)
    sharp = np.where(usable[..., None], linear, blurred_within(linear, usable, 0.003 * height_px))
    soft = blurred_within(linear, usable, 0.008 * height_px)

    def projection(places: Floats, believed: Floats) -> Projection:
        texels = atlas.weights @ places
        return Projection(
            sampled(sharp, texels),
            atlas.weights @ believed * _trust_inside(inside, texels),
            sampled(soft, places),
            believed * _trust_inside(inside, places),
            face_colour,
        )

    projections = [
        projection(pulled, trust),
        projection(pulled[zones.twins], _MIRRORED_TRUST[photo.view] * trust[zones.twins]),
    ]
    if photo.view != "side":
        turned_away = (_FLANK_FACING - facing).clip(0)
        inward = -np.sign(normals[:, :1]) * view.camera.rotation[0] * (_FLANK_M * turned_away)[:, None]
        believed = _FLANK_TRUST * zones.flanks * ramp(facing, -0.3, 0.1) * ramp(abs(normals[:, 0]), 0.4, 0.7)
        projections.append(projection(in_photo(view.vertices + inward), believed.astype(np.float32)))
    if with_back:
        aside_m, borrows = _past_placket(model)
        believed = _BORROWED_TRUST * ramp(facing, 0.3, -0.1) * borrows
        projections.append(projection(in_photo(view.vertices + aside_m), believed.astype(np.float32)))
    return projections


def _past_placket(model: BodyModel) -> tuple[Floats, Bools]:
    """(S, 3) steps aside to where the back borrows from the front, and the vertices that may borrow."""
    anatomy = anatomy_of(model)
    x, over_hips = anatomy.vertices[:, 0], ramp(trunk_levels(model), 0.1, 0.3)
    inside_m = (_PLACKET_M - abs(x)).clip(0) * (anatomy.regions == Region.TRUNK) * over_hips
    on_spine = (abs(x) < 0.002) & (inside_m > 0)
    return np.outer(np.copysign(2 * inside_m, x), [1, 0, 0]), ~on_spine & ~zones_of(model).head


def _pull(drawn_mask: Bools, view: FittedView) -> Floats:
    """A coarse image of smooth shifts that takes the body's outline out to the clothes'."""
    photo = view.photo
    drawn, seen = Outline.of(drawn_mask, photo.known), Outline.of(photo.person, photo.known)
    gaps = seen.points[drawn.nearest_in(seen, photo.height_px)] - drawn.points
    outward = (gaps * drawn.normals).sum(axis=1, keepdims=True)
    weights = 1 / (1 + (np.linalg.norm(gaps, axis=1, keepdims=True) / (0.02 * photo.height_px)) ** 4)
    step = _PULL_STEP_PX
    field = np.zeros((*(np.array(drawn_mask.shape) // step + 1), 3), np.float32)
    np.add.at(
        field,
        tuple(drawn.points.T[::-1] // step),
        weights * np.pad(outward * drawn.normals, ((0, 0), (0, 1)), constant_values=1),
    )
    field = blurred(field, _PULL_REACH * photo.height_px / step)
    return field[..., :2] / (field[..., 2:] + 0.01)


def _in_clear_view(raster: Raster, normals: Floats, margin_px: float) -> Bools:
    """Vertices with nothing in front of them or close beside them. A surface's own slope is allowed for."""
    nearness = cv2.dilate(np.ascontiguousarray(raster.inverse_depth), disc(margin_px))
    points, depth_m = raster.projections[0][:, :2], raster.projections[0][:, 2]
    margin_m = margin_px * depth_m / raster.camera.intrinsics[0, 0]
    slope = np.minimum(np.hypot(normals[:, 0], normals[:, 1]) / np.abs(normals[:, 2]).clip(1e-3), 2.5)
    return sampled(nearness, points) * (depth_m - _OCCLUDER_M / 2 - slope * margin_m) < 1


def _trust_inside(inside: Floats, points: Floats) -> Floats:
    in_photo = ((points > 0) & (points < inside.shape[::-1])).all(axis=1)
    return in_photo * ramp(sampled(inside, points), 0.2, 0.9)
