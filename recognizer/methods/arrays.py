"""The array types of the methods, and the training rows that every network starts from."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Rows:
    """Training rows with standardised inputs, and weights that sum to one."""

    inputs: Floats  # (rows, inputs)
    targets: Floats  # (rows, outputs)
    weights: Floats  # (rows,)
    mean: Floats
    scale: Floats

    @classmethod
    def standardised(cls, x: Floats, y: Floats, weights: Floats | None = None) -> Self:
        x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
        weights = np.ones(len(x)) if weights is None else np.asarray(weights, np.float64)
        if x.ndim != 2 or y.ndim != 2 or len(y) != len(x) or weights.shape != (len(x),):
            raise ValueError("expected x of (rows, inputs), y of (rows, outputs) and a weight per row")
        if not all(np.isfinite(values).all() for values in (x, y, weights)):
            raise ValueError("the training rows hold a value that is not finite")
        if (weights < 0).any() or not weights.any():
            raise ValueError("weights must not be negative, nor all zero")
        counted = weights > 0
        x, y, weights = x[counted], y[counted], weights[counted] / weights.sum()
        mean = weights @ x
        deviation = np.sqrt(weights @ (x - mean) ** 2)
        # The deviation of a constant input is rounding noise, which must not be blown up.
        scale = np.where(np.ptp(x, axis=0) > 0, deviation, 1.0)
        return cls((x - mean) / scale, y, weights, mean, scale)

    def error(self, outputs: Floats) -> float:
        """The weighted mean, over the rows, of the summed squared error."""
        return float(self.weights @ ((outputs - self.targets) ** 2).sum(axis=1))


def normalised(log_strengths: Floats) -> Floats:
    """Returns each rule's share of its row's firing. It takes logarithms, as a long product underflows."""
    strengths: Floats = np.exp(log_strengths - log_strengths.max(axis=1, keepdims=True))
    strengths /= strengths.sum(axis=1, keepdims=True)
    return strengths


def with_constant(x: Floats) -> Floats:
    return np.hstack([np.ones((len(x), 1)), x])


def rule_terms(strengths: Floats, terms: Floats) -> Floats:
    """Multiplies every term by every rule's strength: (rows, rules × terms). The output is linear in this."""
    return (strengths[:, :, None] * terms[:, None, :]).reshape(
        len(terms), strengths.shape[1] * terms.shape[1]
    )
