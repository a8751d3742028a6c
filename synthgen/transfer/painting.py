"""One texture from a person's views: blended and filled, with no face and no bare chest or pelvis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import cv2
import numpy as np

from synthgen.arrays import Floats
from synthgen.body.zones import private_zones
from synthgen.config.capture import View
from synthgen.errors import SynthgenError
from synthgen.transfer.atlas import Atlas
from synthgen.transfer.colours import BLACK, albedo_gains, like_skin
from synthgen.transfer.projecting import Projection, project
from synthgen.transfer.solving import FittedView
from synthgen.transfer.zones import zones_of
from synthgen.wardrobe.skin import as_skin

_WHITEST = 0.78
_LEAST_TRUST = 0.012  # under which a texel is filled in
_SPORTSWEAR = np.array([0.025, 0.027, 0.04], np.float32)
_BARE_SHARE = 0.6
_DISAGREEMENT = 0.07  # between the roots of two linear colours


@dataclass(frozen=True, eq=False)
class Painted:
    jpeg: bytes  # of pixels alone
    skin_tone: float
    covered: tuple[str, ...]  # the zones that looked bare, and were painted over


def paint_texture(views: Sequence[FittedView], atlas: Atlas, keep_face: bool) -> Painted:
    has_back = views[-1].photo.view == "back"
    by_view = {
        view.photo.view: project(view, atlas, keep_face, view is views[0] and not has_back) for view in views
    }
    if (face_colour := by_view["front"][0].face_colour) is None:
        raise SynthgenError("the face is hidden in the front photo, so the skin's colour is unknown")
    colours = _merged(_agreeing(by_view, atlas), atlas)
    gains = albedo_gains(colours[::50], face_colour)
    albedo, seen_skin = _under_white(gains * colours), gains * face_colour
    (tone, skin), zones, covered = as_skin(seen_skin), zones_of(atlas.model), []

    def cover(colour: Floats, amounts: Floats) -> None:
        albedo[:] += (atlas.weights @ amounts.astype(np.float32))[:, None] * (colour - albedo)

    for name, garment in (("chest", zones.top), ("pelvis", zones.shorts)):
        if _looks_bare(albedo, atlas, name, seen_skin):
            cover(_SPORTSWEAR, garment)
            covered.append(name)
    cover(skin, zones.hands if keep_face else np.maximum(zones.hands, zones.above_collar))
    jpeg = cv2.imencode(".jpg", atlas.image(albedo)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
    return Painted(jpeg.tobytes(), tone, tuple(covered))


def _agreeing(by_view: Mapping[View, list[Projection]], atlas: Atlas) -> list[Projection]:
    """The views at one exposure. The side counts only where its colours fit between the front's and back's,
    for elsewhere it probably shows an arm."""
    if "side" not in by_view:
        return by_view["front"] + by_view.get("back", [])
    gains = {view: _gain_to_match(by_view[view][0], by_view["side"][0]) for view in by_view if view != "side"}
    to_mean = np.exp(-np.log(list(gains.values())).mean(axis=0))
    faces = [_scaled(each, gain * to_mean) for view, gain in gains.items() for each in by_view[view]]
    between = np.sqrt(np.exp(_broad_colours(faces, atlas)[1]))
    sides = []
    for each in by_view["side"]:
        each = _scaled(each, to_mean)
        apart = np.linalg.norm(np.sqrt(each.vertex_colours + BLACK) - between, axis=1, keepdims=True)
        apart = atlas.spread(apart, 0.3 * each.vertex_trust)[:, 0]
        belief = 1 / (1 + (apart / _DISAGREEMENT / (0.6 + between.mean(axis=1))) ** 6)
        belief = np.maximum(belief, zones_of(atlas.model).past_reach).astype(np.float32)
        sides.append(
            replace(
                each, trust=each.trust * (atlas.weights @ belief), vertex_trust=each.vertex_trust * belief
            )
        )
    return faces + sides


def _gain_to_match(view: Projection, other: Projection) -> Floats:
    shared = np.minimum(view.vertex_trust, other.vertex_trust) > 0.05
    ratios = (other.vertex_colours[shared] + BLACK) / (view.vertex_colours[shared] + BLACK)
    return np.median(ratios, axis=0) if len(ratios) > 100 else np.ones(3, np.float32)


def _scaled(view: Projection, gain: Floats) -> Projection:
    return replace(view, colours=view.colours * gain, vertex_colours=view.vertex_colours * gain)


def _broad_colours(views: Sequence[Projection], atlas: Atlas) -> tuple[Floats, Floats]:
    """Logs at the vertices: the views' mean, and that mean carried on to what none of them saw."""
    total = sum(each.vertex_trust**2 for each in views) + np.full(1, 1e-12, np.float32)
    mean = (
        sum(each.vertex_trust[:, None] ** 2 * np.log(each.vertex_colours + BLACK) for each in views)
        / total[:, None]
    )
    return mean, atlas.spread(mean, 20 * total)


def _merged(views: Sequence[Projection], atlas: Atlas) -> Floats:
    """Detail comes from the best view, and broad colour from a mix of all, so that no seam shows."""
    broad, filled = _broad_colours(views, atlas)
    albedo = np.exp(atlas.weights @ filled) * _LEAST_TRUST**3
    weight = np.full(len(albedo), _LEAST_TRUST**3, np.float32)
    for each in views:
        shift = (broad - np.log(each.vertex_colours + BLACK)).clip(-0.4, 0.4)
        levelling = np.exp(atlas.weights @ atlas.spread(shift, 0.05 * each.vertex_trust))
        albedo += (each.colours + BLACK) * levelling * each.trust[:, None] ** 3
        weight += each.trust**3
    return np.maximum(albedo / weight[:, None] - BLACK, 0)


def _under_white(albedo: Floats) -> Floats:
    """Rolls off what would reflect more than cloth can, and keeps its hue and folds."""
    brightest = reduce(np.maximum, albedo.T)[:, None]
    return albedo / (1 + (brightest / _WHITEST) ** 4) ** 0.25


def _looks_bare(albedo: Floats, atlas: Atlas, zone: str, skin: Floats) -> bool:
    """From in front or from behind."""
    vertices, outward = private_zones(atlas.model)[zone]
    for side in np.unique(outward[:, 1]):
        marked = np.zeros(atlas.model.surface_count, np.float32)
        marked[vertices[outward[:, 1] == side]] = 1
        if like_skin(albedo[atlas.weights @ marked > 0.5], skin).mean() > _BARE_SHARE:
            return True
    return False
