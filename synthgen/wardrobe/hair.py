"""Hair as a shell over the skull that falls behind the shoulders, with a bun or a tail."""

from dataclasses import dataclass

import numpy as np

from synthgen.arrays import Floats
from synthgen.assets.detail import hair_detail
from synthgen.config.base import SEXES, Sex
from synthgen.geometry.filters import ramp
from synthgen.scene.surfaces import Material
from synthgen.seeding import pick
from synthgen.wardrobe.face import eye_centres, face_of
from synthgen.wardrobe.figure import Figure
from synthgen.wardrobe.forms import BACK, DIRECTIONS, Form, bridged, hung, reach_of
from synthgen.wardrobe.sheets import Sheet
from synthgen.wardrobe.tubes import Tube, Waves, rows_between

# Shares of women and men, thickness in metres, and how far loose hair falls below the eyes.
_STYLES = {
    "bald": ((0.1, 2), (0, 0), (0, 0)),
    "buzz_cut": ((0.3, 3), (0, 0), (0, 0)),
    "short": ((1.5, 10), (0.008, 0.024), (0, 0)),
    "afro": ((1, 0.8), (0.025, 0.055), (0, 0)),
    "bob": ((3, 0.6), (0.012, 0.022), (0.08, 0.14)),
    "long": ((6, 0.4), (0.01, 0.022), (0.2, 0.42)),
    "ponytail": ((4, 0.3), (0.005, 0.01), (0, 0)),
    "bun": ((3, 0.3), (0.005, 0.01), (0, 0)),
}
_COLOURS = {
    "black": (0.012, 0.01, 0.009),
    "dark brown": (0.035, 0.02, 0.012),
    "brown": (0.09, 0.048, 0.024),
    "blond": (0.36, 0.24, 0.11),
    "red": (0.2, 0.06, 0.02),
    "grey": (0.3, 0.29, 0.28),
}


@dataclass(frozen=True, eq=False)
class Hair:
    name: str
    colour: Floats  # linear
    material: Material
    thickness_m: float
    fall_m: float
    forehead_m: float  # from the eyes up to the hairline
    parting: float  # the hairline's slope across the forehead
    tail_m: float
    locks: Waves
    tufts: Waves


def draw_hair(rng: np.random.Generator, sex: Sex, skin_tone: float) -> Hair:
    name = pick(rng, {name: shares[SEXES.index(sex)] for name, (shares, _, _) in _STYLES.items()})
    fair = max(0.05, 1 - 2.2 * skin_tone)
    shares = {"black": 0.3 + 2 * skin_tone, "dark brown": 1, "brown": 1.5 * fair, "blond": fair}
    colour = np.array(_COLOURS[pick(rng, shares | {"red": 0.25 * fair, "grey": 0.3})]) * rng.uniform(0.7, 1.3)
    _, material = hair_detail(rng, curly=name == "afro" or rng.random() < 0.15 + 0.4 * skin_tone)
    return Hair(
        name,
        colour,
        material,
        thickness_m=rng.uniform(*_STYLES[name][1]),
        fall_m=rng.uniform(*_STYLES[name][2]),
        forehead_m=rng.uniform(0.05, 0.072) + (rng.uniform(0, 0.015) if sex == "male" else 0),
        parting=rng.uniform(-0.25, 0.25),
        tail_m=rng.uniform(0.14, 0.32),
        locks=Waves.draw(rng, (6, 20), (-14, 14)),
        tufts=Waves.draw(rng, (-12, 12), (30, 130)),
    )


def inside_hairline(hair: Hair, points: Floats) -> Floats:
    """A `Cut` around where hair grows, for points in the frame of `Face.points`."""
    x, y, z = points.T
    # From the forehead back: temple, sideburn, over the ear, nape.
    depths_m = [0.0, 0.022, 0.04, 0.052, 0.062, 0.095, 0.115, 0.15]
    heights_m = [hair.forehead_m, hair.forehead_m - 0.012, 0.005, -0.012, 0.018, 0.012, -0.045, -0.075]
    return z - np.interp(y, depths_m, heights_m) - hair.parting * x * ramp(y, 0.03, 0)


def cut_hair(figure: Figure, hair: Hair) -> list[Sheet]:
    if not hair.thickness_m:
        return []
    eyes, turn = eye_centres(figure).mean(axis=0), figure.turn("head")
    cranium = face_of(figure.model).cranium
    crown_m = figure.body.vertices[cranium.vertex_ids, 2].max()
    # Rows crowd towards the crown, where the skull is level.
    dome_m = eyes[2] + (crown_m - eyes[2]) * np.sin(np.linspace(0, np.pi / 2, 16))
    z = np.concatenate([np.arange(eyes[2] - 0.48, eyes[2] - 0.006, 0.012), dome_m])
    form = Form.around(figure.body.vertices, cranium, z)
    snug_m = form.thickened(0.002)
    reach_m = snug_m
    if hair.fall_m:
        reach_m = _falling(figure, snug_m, z, eyes)
    tube = Tube(form, rows_between(z, eyes[2] - max(hair.fall_m + 0.04, 0.1), np.inf), snug_m, reach_m, 56)

    def outline(points: Floats) -> Floats:
        on_head = (points - eyes) @ turn
        scalp = inside_hairline(hair, on_head)
        if not hair.fall_m:
            return scalp
        x, y, height = on_head.T
        beside_face = y - 0.018 - 0.05 * ramp(height, -0.07, -0.17)
        ends = height + hair.fall_m * (1 - 8 * x * x) + 0.008 * np.sin(170 * x + hair.locks.phases[0])
        return np.maximum(scalp, np.minimum(beside_face, ends))

    shell = tube.sheet(dome_m=0.002).cut(outline)
    on_head = (shell.points - eyes) @ turn
    angles = np.arctan2(on_head[:, 0], 0.08 - on_head[:, 1])
    locks = hair.locks.along(on_head[:, 2], angles) * ramp(on_head[:, 2], 0.12, 0.05)
    tufts = hair.tufts.along(on_head[:, 2] - 0.5 * on_head[:, 1], angles)
    volume = ramp(outline(shell.points), -0.002, 0.012 + 0.6 * hair.thickness_m)
    if hair.name == "short":
        volume *= 0.35 + 0.65 * ramp(on_head[:, 2], 0.0, 0.09)
    lumps = 1 + 0.2 * locks * bool(hair.fall_m) + 0.12 * tufts * (0.015 / max(hair.thickness_m, 0.015))
    tint = 2 * hair.colour * (1 + 0.14 * locks + 0.06 * tufts)[:, None].clip(0.4)
    sheets = [shell.raised(hair.thickness_m * volume * lumps, tint)]
    if hair.name in ("bun", "ponytail"):
        sheets.append(_tied(figure, hair, form, eyes))
    return sheets


def _back_y(figure: Figure, levels_m: Floats) -> Floats:
    """Where hair that falls down the back meets the clothes."""
    trunk = figure.trunk()
    return np.interp(levels_m, trunk.levels_m, trunk.reach_m[:, BACK])


def _falling(figure: Figure, snug_m: Floats, z: Floats, eyes: Floats) -> Floats:
    reach_m = hung(
        snug_m + 0.012 * ramp(z, eyes[2] + 0.05, eyes[2] - 0.01)[:, None], z, np.full_like(z, 0.03)
    )
    low, back_y = z < eyes[2] - 0.1, _back_y(figure, z) + 0.006
    for x in eyes[0] + np.array([-0.07, 0.07]):
        on_back = reach_of(np.stack([np.full_like(z, x), back_y], axis=1))
        reach_m[low] = np.maximum(reach_m[low], on_back[low])
    return bridged(reach_m, z, 30)


def _tied(figure: Figure, hair: Hair, skull: Form, eyes: Floats) -> Sheet:
    share = np.linspace(0, 1, 18)
    knot_z = eyes[2] + (0.02 + 0.25 * hair.tail_m if hair.name == "bun" else 0.05)
    knot_y = np.interp(knot_z, skull.levels_m, skull.reach_m[:, BACK])
    if hair.name == "bun":
        z, radii_m = knot_z - 0.036 * np.cos(np.pi * share), 0.001 + 0.04 * np.sin(np.pi * share)
        y = np.full_like(z, knot_y + 0.018)
    else:
        z = knot_z + 0.02 - hair.tail_m * (1 - share) ** 1.5
        radii_m = 0.002 + 0.027 * np.sin(np.pi * share**1.2) ** 0.6
        y = np.maximum(knot_y + 0.038 * ramp(share, 1.05, 0.7), _back_y(figure, z) + radii_m)
    x = eyes[0] + figure.turn("head")[0, 1] * (knot_y - eyes[1])
    reach_m = np.outer(y, DIRECTIONS[1]) + x * DIRECTIONS[0] + radii_m[:, None]
    return (
        Tube(Form(z, reach_m), slice(None), reach_m, reach_m, 14).sheet(dome_m=0).raised(0, 2 * hair.colour)
    )
