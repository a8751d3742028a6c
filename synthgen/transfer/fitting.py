"""Shape, pose and camera from a person's outlines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthgen.arrays import Floats
from synthgen.body.model import BodyModel, Shape
from synthgen.errors import SynthgenError
from synthgen.transfer.photos import Photo
from synthgen.transfer.solving import SHAPE_COUNT, TOLERANCES, FittedView, ViewFit, step

_STEPS_ON_ONE_SLOPE = 3
_ROUGH_FIT = 2
_LEAST_IOU = 0.7
_MOST_SHAPE_DEVIATIONS = 9.0


@dataclass(frozen=True, eq=False)
class ShapeSpace:
    """The mean body, and bodies one standard deviation along each main direction of a population."""

    model: BodyModel
    betas: Floats  # (1 + SHAPE_COUNT, B): the mean, then the directions

    @classmethod
    def of(cls, model: BodyModel, examples: Floats) -> "ShapeSpace":
        mean = examples.mean(axis=0)
        moves = (examples - mean) @ model.shape_basis[:, : model.surface_count : 8].reshape(len(mean), -1)
        mixes = np.linalg.eigh(moves @ moves.T)[1][:, : -SHAPE_COUNT - 1 : -1]
        return cls(model, np.vstack([mean, mixes.T @ (examples - mean) / len(examples) ** 0.5]))

    def shape(self, amounts: Floats) -> Shape:
        return self.model.shape(self.betas[0] + amounts @ self.betas[1:])


def fit_person(space: ShapeSpace, photos: Sequence[Photo]) -> list[FittedView]:
    """The front photo comes first. Raises if the body does not explain the outlines."""
    amounts, views = np.zeros(SHAPE_COUNT), [ViewFit(space.model, photo) for photo in photos]
    for view in views:
        view.start(space.shape(amounts), views[0])
    for number, tolerance in enumerate(TOLERANCES):
        shapes = [space.shape(amounts + nudge) for nudge in np.eye(1 + SHAPE_COUNT, SHAPE_COUNT, -1)]
        if number == _ROUGH_FIT:  # the trunk now has its width, so no arm can hide in it
            for view, photo in zip(views, photos, strict=True):
                if photo.view != "side":
                    view.try_limbs(shapes[0])
        slopes = [view.slopes(shapes) for view in views]
        for _ in range(_STEPS_ON_ONE_SLOPE):
            amounts = step(space.shape(amounts), amounts, views, slopes, tolerance)
    fitted = [view.result(space.shape(amounts)) for view in views]
    if (worst := min(fitted, key=lambda view: view.iou)).iou < _LEAST_IOU:
        raise SynthgenError(
            f"no standing body fits the {worst.photo.view} outline (IoU {worst.iou:.2f}, under {_LEAST_IOU})"
        )
    if np.linalg.norm(amounts) > _MOST_SHAPE_DEVIATIONS:
        raise SynthgenError("the outlines do not have an adult's proportions")
    return fitted
