"""The point distribution model x ≈ x̄ + Pb (Yoo, Oh and Pedrycz, Neural Networks 69, 2015).

A shape is 68 points in iBUG order, each a complex number x + iy. Turning and scaling are then one
multiplication, and a pose is the pair (factor, shift).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shared.vision.crop import GREY_SIDE, grey_square
from shared.vision.scaling import Box

Shape = NDArray[np.complex64]
Vector = NDArray[np.float32]

POINTS = 68
LIMIT = 3.0  # standard deviations that each mode may vary by
OUTER_EYE_CORNERS = 36, 45
CURVES = (0, 17), (17, 22), (22, 27), (27, 31), (31, 36)  # the jaw, the brows, and the nose's bridge and base
RINGS = (36, 42), (42, 48), (48, 60), (60, 68)  # the eyes and the lips
_NOSE_TIP = 30
_NOSE_DEPTH = 0.45  # how far the tip stands before the outer eye corners, in their distance


def as_shape(pairs: np.typing.ArrayLike) -> Shape:
    """Converts (..., points, 2) to (..., points)."""
    return np.array(pairs, np.float32, order="C").view(np.complex64)[..., 0]


def as_pairs(shape: Shape) -> Vector:
    return np.ascontiguousarray(shape, np.complex64)[..., None].view(np.float32)


def into_grey(shape: Shape, box: Box) -> Shape:
    """Converts from the pixels of the picture that holds the box to those of its grey crop."""
    step, corner = _grey_pose(box)
    return np.asarray((shape - corner) / step, np.complex64)


def out_of_grey(shape: Shape, box: Box) -> Shape:
    step, corner = _grey_pose(box)
    return np.asarray(shape * step + corner, np.complex64)


def _grey_pose(box: Box) -> tuple[float, complex]:
    left, top, side, _ = grey_square(box)
    step = side / GREY_SIDE
    return step, complex(left, top) + (step - 1) / 2 * (1 + 1j)


def pose_between(source: Shape, target: Shape) -> tuple[complex, complex]:
    """Returns the factor and shift that bring the source closest to the target."""
    source_centre, target_centre = complex(source.sum()) / len(source), complex(target.sum()) / len(target)
    centred = source - source_centre
    factor = complex(np.vdot(centred, target) / np.vdot(centred, centred))
    return factor, target_centre - factor * source_centre


def as_matrix(factor: complex, shift: complex) -> NDArray[np.float64]:
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


def five_points(shape: Shape) -> Shape:
    """Returns the points that YuNet marks: the eyes, the nose tip and the corners of the mouth."""
    return np.array([shape[36:42].mean(), shape[42:48].mean(), *shape[[_NOSE_TIP, 48, 54]]], np.complex64)


def yaw_of(shape: Shape) -> float:
    """Estimates from the nose's offset how many degrees the head is turned to the picture's right."""
    left, right = shape[list(OUTER_EYE_CORNERS)]
    return math.degrees(
        math.atan(((shape[_NOSE_TIP] - (left + right) / 2) / (right - left)).real / _NOSE_DEPTH)
    )


@dataclass(frozen=True)
class ShapeModel:
    mean: Shape  # upright, centred on 0, the outer eye corners 1 apart
    modes: Shape  # (modes, points), orthonormal
    deviations: Vector  # (modes,)

    def parameters(self, shape: Shape) -> Vector:
        """Returns the nearest allowed b, in standard deviations."""
        return self._parameters(shape, *pose_between(self.mean, shape))

    def nearest_allowed(self, shape: Shape) -> Shape:
        factor, shift = pose_between(self.mean, shape)
        weights = self._parameters(shape, factor, shift) * self.deviations
        return np.asarray((self.mean + weights @ self.modes) * factor + shift, np.complex64)

    def _parameters(self, shape: Shape, factor: complex, shift: complex) -> Vector:
        weights = (self.modes @ ((shape - shift) / factor - self.mean).conj()).real
        return np.asarray((weights / self.deviations).clip(-LIMIT, LIMIT), np.float32)
