"""The active shape model: a regressed start, then profile search and projection until the points rest."""

import functools
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from recognizer.describe.gradients import DIRECTIONS, directed_gradients
from recognizer.describe.profiles import ProfileModel, normal_steps
from recognizer.describe.shape import (
    POINTS,
    Shape,
    ShapeModel,
    Vector,
    as_matrix,
    as_pairs,
    five_points,
    pose_between,
)
from shared.vision.picture import Picture
from shared.vision.scaling import warped

SHIPPED_ASM = Path(__file__).parents[1] / "fitted" / "asm.npz"

# Each regression step sees the face upright, with this many pixels between the outer eye corners.
STEP_SCALES = (13, 19, 27, 36)
_MOST_SEARCHES = 3
_AT_REST = 0.004  # mean move, in distances between the outer eye corners
_CELL = 4  # pixels; four cells meet at each point


@dataclass(frozen=True)
class Fit:
    shape: Shape  # in the pixels of the grey crop
    quality: float  # from 0, nothing like a face, to 1


@dataclass(frozen=True)
class Asm:
    shapes: ShapeModel
    profiles: ProfileModel
    in_box: Shape  # the mean shape where it lies in the grey crop of an AdaBoost box
    regressors: Vector  # (steps, features, moves), from `step_features` to weights of `moves_of`

    def fit(self, grey: Picture, points: Shape | None = None) -> Fit:
        """Fits an equalized grey crop, starting from the detector's five points if it gave any."""
        shape = start_from(self.shapes, points) if points is not None else self.in_box
        for scale, regressor in zip(STEP_SCALES, self.regressors, strict=True):
            features, factor = step_features(grey, shape, self.shapes.mean, scale)
            shape = shape + features @ regressor @ self._moves * factor
        return self.search(grey, self.shapes.nearest_allowed(shape))

    def search(self, grey: Picture, shape: Shape, most: int = _MOST_SEARCHES) -> Fit:
        levels = profile_levels(grey)
        factor, _ = pose_between(self.shapes.mean, shape)
        quality = 0.0
        for _ in range(most):
            wanted, quality = self.profiles.search(
                levels, shape, normal_steps(shape, self.shapes.mean, factor)
            )
            shape, before = self.shapes.nearest_allowed(wanted), shape
            if np.abs(shape - before).mean() < _AT_REST * abs(factor):
                break
        return Fit(shape, quality)

    @functools.cached_property
    def _moves(self) -> Shape:
        return moves_of(self.shapes)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                mean=self.shapes.mean,
                modes=self.shapes.modes,
                deviations=self.shapes.deviations,
                profile_means=self.profiles.means,
                whiteners=self.profiles.whiteners.astype(np.float16),
                in_box=self.in_box,
                regressors=self.regressors.astype(np.float16),
            )

    @classmethod
    def load(cls, path: Path) -> "Asm":
        with np.load(path) as arrays:
            return cls(
                ShapeModel(arrays["mean"], arrays["modes"], arrays["deviations"]),
                ProfileModel(arrays["profile_means"], arrays["whiteners"].astype(np.float32)),
                arrays["in_box"],
                arrays["regressors"].astype(np.float32),
            )


@functools.cache
def shipped_asm() -> Asm:
    return Asm.load(SHIPPED_ASM)


def start_from(shapes: ShapeModel, points: Shape) -> Shape:
    factor, shift = pose_between(five_points(shapes.mean), points)
    return np.asarray(shapes.mean * factor + shift, np.complex64)


def profile_levels(grey: Picture) -> Vector:
    return np.asarray(cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0), np.float32)


def moves_of(shapes: ShapeModel) -> Shape:
    """Returns an orthonormal basis of a shape's moves: shifting, growing, turning, and its modes."""
    shift, growth = np.full(POINTS, POINTS**-0.5), shapes.mean / np.linalg.norm(shapes.mean)
    return np.vstack([shift, 1j * shift, growth, 1j * growth, shapes.modes]).astype(np.complex64)


def step_features(grey: Picture, shape: Shape, mean: Shape, scale: int) -> tuple[Vector, complex]:
    """Returns the gradient directions around each point with a constant 1, and the pose factor."""
    factor, shift = pose_between(mean, shape)
    side = 2 * scale + 4 * _CELL
    pixel = factor / scale
    corner = shift - pixel * (side - 1) / 2 * (1 + 1j)
    smooth = np.asarray(cv2.blur(grey, (_blur_width(abs(pixel)),) * 2), np.uint8)
    upright = warped(smooth, as_matrix(pixel, corner), side, side)
    cells = cv2.GaussianBlur(directed_gradients(upright), (5, 5), 1.6).reshape(-1, DIRECTIONS)
    half = _CELL // 2
    x, y = np.rint(as_pairs((shape - corner) / pixel)).clip(half, side - 1 - half).astype(np.intp).T
    around = half * np.array([-side - 1, -side + 1, side - 1, side + 1])
    features = cells.take((y * side + x)[:, None] + around, axis=0).reshape(POINTS, -1)
    features = np.sqrt(features / (features.sum(axis=1, keepdims=True) + 8))
    return np.append(features, np.float32(1)), factor


def _blur_width(shrinkage: float) -> int:
    return min(9, 1 + 2 * int((shrinkage + 0.4) / 2))
