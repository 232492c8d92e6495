"""The ASM's search: each point looks along its normal for the grey profile that it had in training."""

from dataclasses import dataclass

import cv2
import numpy as np

from recognizer.describe.shape import CURVES, RINGS, Shape, Vector

LENGTH = 9  # derivatives in each of a profile's parallel lines
SPACING = 0.025  # between samples, in distances between the outer eye corners
_LINES = np.array([-2, 0, 2])
_REACH = 3  # samples searched on either side
_SHIFTS = np.arange(-_REACH, _REACH + 1, dtype=np.float32)
# Neighbouring samples are far from independent, so their evidence is tempered against staying put.
_TEMPER, _STAY = 8.0, 0.8


def _neighbours(step: int) -> np.typing.NDArray[np.intp]:
    on_curves = [np.clip(np.arange(first, end) + step, first, end - 1) for first, end in CURVES]
    return np.concatenate(on_curves + [np.roll(np.arange(first, end), -step) for first, end in RINGS])


_BEFORE, _AFTER = _neighbours(-1), _neighbours(1)


def normal_steps(shape: Shape, mean: Shape, factor: complex) -> Shape:
    """Returns the step between samples across the outline, at each point.

    The mean shape is mixed in, because closed eyes and lips give no direction by themselves.
    """
    steadied = shape + mean * factor
    along = steadied[_AFTER] - steadied[_BEFORE]
    return np.asarray(along * (1j * SPACING * abs(factor) / (np.abs(along) + 1e-6)), np.complex64)


def sample_profiles(grey: Vector, shape: Shape, steps: Shape, reach: int = 0) -> Vector:
    """Returns normalised derivative profiles, shifted by up to `reach`: (points, shifts, samples)."""
    across = np.arange(-reach, LENGTH + reach + 1) - LENGTH / 2
    places = shape[:, None] + steps[:, None] * (across[:, None] + 1j * _LINES).ravel().astype(np.complex64)
    levels = cv2.remap(grey, places.real, places.imag, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    lines = len(_LINES)
    slopes = levels[:, lines:] - levels[:, :-lines]
    profiles = slopes[:, np.arange(2 * reach + 1)[:, None] * lines + np.arange(LENGTH * lines)]
    lengths = np.sqrt(np.einsum("psk,psk->ps", profiles, profiles) + 100)  # flat skin stays near zero
    return np.asarray(profiles / lengths[..., None], np.float32)


@dataclass(frozen=True)
class ProfileModel:
    means: Vector  # (points, samples)
    whiteners: Vector  # (points, samples, samples): W with W Wᵀ the inverse covariance

    def distances(self, profiles: Vector) -> Vector:
        """Returns squared Mahalanobis distances: (points, shifts)."""
        whitened = (profiles - self.means[:, None]) @ self.whiteners
        return np.asarray(np.einsum("psk,psk->ps", whitened, whitened), np.float32)

    def search(self, grey: Vector, shape: Shape, steps: Shape) -> tuple[Shape, float]:
        """Returns better places for the points, and how well their profiles fit now, from 0 to 1."""
        profiles = sample_profiles(grey, shape, steps, _REACH)
        cost = self.distances(profiles) / _TEMPER + (_SHIFTS / _STAY) ** 2 / 2
        belief = np.exp(cost.min(axis=1, keepdims=True) - cost)
        shifts = belief @ _SHIFTS / belief.sum(axis=1)
        here = profiles[:, _REACH]
        agreement = np.vdot(here, self.means) / (np.linalg.norm(here) * np.linalg.norm(self.means) + 1e-6)
        return np.asarray(shape + steps * shifts, np.complex64), max(0.0, float(agreement))
