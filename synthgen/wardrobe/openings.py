"""Where a bodice ends: its hem, neckline, armholes and open front."""

import numpy as np

from synthgen.arrays import Floats
from synthgen.geometry.filters import ramp
from synthgen.wardrobe.figure import Figure
from synthgen.wardrobe.garments import Garment
from synthgen.wardrobe.sheets import Cut


class Openings:
    """Each method is a `Cut`."""

    def __init__(self, figure: Figure, garment: Garment) -> None:
        self._garment = garment
        self._neck_base, self._neck_half_width_m = figure.neck
        self._chest_turn = figure.turn("spine3")
        self._hem_centre = np.array([*figure.crotch[:2], figure.height_m(garment.hem)])
        self._hem_normal = (
            figure.turn("pelvis")[:, 2] + [0.06 * np.sin(garment.trunk_folds.drape.phases[0]), 0.06, 1]
        ) / 2
        self._armpit = np.abs(self.on_chest(figure.armpits)).mean(axis=0)
        self.top_m = self._neck_base[2] + 0.04

    def cuts(self) -> list[Cut]:
        cuts: list[Cut] = [self.hem, self.neckline]
        if not self._garment.sleeve:
            cuts.append(self.armholes)
        if "open" in self._garment.details:
            cuts.append(self.open_front)
        return cuts

    def on_chest(self, points: Floats) -> Floats:
        """Points as they would lie around the base of the neck if the chest were upright."""
        return (points - self._neck_base) @ self._chest_turn

    def hem(self, points: Floats) -> Floats:
        offsets = points - self._hem_centre
        x, y, details = offsets[:, 0], offsets[:, 1], self._garment.details
        rise_m = 0.003 * np.sin(28 * x + 17 * y + self._garment.trunk_folds.drape.phases[1])
        if "tails" in details and "tucked" not in details:
            rise_m += np.minimum(1.3 * x * x, 0.05)
        return offsets @ self._hem_normal - rise_m

    def neckline(self, points: Floats) -> Floats:
        x, y, z = self.on_chest(points).T
        wider_m, front_m, back_m = self._garment.neck_m
        half_width_m, power = self._neck_half_width_m + wider_m, self._garment.neck_roundness
        in_front = ramp(y, 0.03, -0.02)
        depth_m = back_m + in_front * (front_m - back_m)
        # Level with the shoulder seam the opening is an ellipse; below it, a V or a scoop in front.
        drop = np.maximum(-z, 0) / np.maximum(depth_m, 0.012)
        spread = ((np.abs(x) / half_width_m) ** power + drop**power) ** (1 / power)
        beside_neck = (spread - 1) * np.minimum(half_width_m, np.maximum(depth_m, 0.03) + np.abs(x))
        under_rim = 0.016 + 0.35 * np.minimum(y, 0.03) + np.maximum(np.abs(x) - half_width_m, 0) - z
        return np.minimum(beside_neck, 1.5 * under_rim)

    def armholes(self, points: Floats) -> Floats:
        x, y, z = self.on_chest(points).T
        armpit_x, armpit_drop = self._armpit[0] + self._garment.thickness_m, self._armpit[2]
        strap_m = 0.018 if "straps" in self._garment.details else 0.04 + 0.04 * self._garment.looseness
        strap_x = min(self._neck_half_width_m + self._garment.neck_m[0] + strap_m, armpit_x - 0.02)
        across = np.maximum(armpit_x - np.abs(x), 0) / (armpit_x - strap_x)
        down = np.maximum(-z - 0.06, 0) / (armpit_drop - 0.06 + 0.03)
        return (np.sqrt(across**2 + down**2 + down * (y / 0.1) ** 2) - 1) * (armpit_x - strap_x)

    def open_front(self, points: Floats) -> Floats:
        x, y, z = self.on_chest(points).T
        return np.abs(x) - (0.035 - 0.06 * z) * np.where(y < 0, 1, -1)
