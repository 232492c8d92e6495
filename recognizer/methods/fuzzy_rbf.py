"""Lee's fuzzy RBF network (2013), trained by Levenberg–Marquardt or by back-propagation.

Four layers: the inputs, a Gaussian membership per input and rule, their product per rule (normalised, as in
the paper's equation 12), and a linear output per class. Rules start from each class's mean and variance.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import scipy

from recognizer.methods.arrays import Floats, Rows, normalised
from recognizer.methods.clustering import centres_and_deviations, k_means
from recognizer.methods.learning import gradient_descent, levenberg_marquardt

Trainer = Literal["levenberg-marquardt", "back-propagation"]

WIDTHS_BETWEEN_RULES = 2.0
NARROWEST = 1e-2
ROWS_TO_TRUST_A_VARIANCE = 20
# Holds parameters near their start, so that a rule with few rows under it cannot take an extreme value.
PULL = 1e-4
ROWS_AT_ONCE = 2048


@dataclass
class FuzzyRbf:
    """The paper has one rule per class, and trains the output weights alone. `rate` is back-propagation's.

    Tuning the memberships too suits many rows of few inputs, as at the door.
    """

    rules_per_class: int = 4
    tune_memberships: bool = True
    trainer: Trainer = "levenberg-marquardt"
    steps: int = 25
    rate: float = 0.9
    seed: int = 0

    def fit(self, x: Floats, y: Floats, weights: Floats | None = None) -> Self:
        rows = Rows.standardised(x, y, weights)
        centres, log_widths = self._first_memberships(rows)
        problem = (EveryParameter if self.tune_memberships else OutputWeights)(rows, centres, log_widths)
        parameters = problem.start
        path = (
            levenberg_marquardt(problem, parameters, self.steps)
            if self.trainer == "levenberg-marquardt"
            else gradient_descent(problem.slope, parameters, self.rate, 0, self.steps)
        )
        self.errors_ = [problem.error(parameters)]
        for parameters in path:
            self.errors_.append(problem.error(parameters))
        self.mean_, self.scale_ = rows.mean, rows.scale
        self.centres_, self.log_widths_, self.output_weights_ = problem.split(parameters)
        return self

    def predict(self, x: Floats) -> Floats:
        return self.rule_strengths(x) @ self.output_weights_

    def rule_strengths(self, x: Floats) -> Floats:
        return _strengths((x - self.mean_) / self.scale_, self.centres_, self.log_widths_)

    @property
    def rule_centres(self) -> Floats:
        return self.centres_ * self.scale_ + self.mean_

    def to_arrays(self) -> dict[str, Floats]:
        return {
            "mean": self.mean_,
            "scale": self.scale_,
            "centres": self.centres_,
            "log_widths": self.log_widths_,
            "output_weights": self.output_weights_,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        network = cls()
        network.mean_, network.scale_ = arrays["mean"], arrays["scale"]
        network.centres_, network.log_widths_ = arrays["centres"], arrays["log_widths"]
        network.output_weights_ = arrays["output_weights"]
        return network

    def _first_memberships(self, rows: Rows) -> tuple[Floats, Floats]:
        targets = rows.targets
        classes = targets.argmax(axis=1) if targets.shape[1] > 1 else targets[:, 0] > targets.mean()
        clusters = []
        for label in np.unique(classes):
            inputs, weights = rows.inputs[classes == label], rows.weights[classes == label]
            members = k_means(inputs, weights, self.rules_per_class, self.seed)
            clusters.append(centres_and_deviations(inputs, weights, members))
        centres, deviations = (np.vstack(part) for part in zip(*clusters, strict=True))
        # The variance of five photos is mostly chance, so it is drawn towards the mean of all rules.
        trust = len(targets) / (len(targets) + ROWS_TO_TRUST_A_VARIANCE * len(centres))
        pooled = (deviations**2).mean(axis=0) + NARROWEST**2
        widths = np.sqrt(trust * deviations**2 + (1 - trust) * pooled)
        return centres, np.log(widths * _widening(centres / np.sqrt(pooled)))


class OutputWeights:
    """The error by the (rules, outputs) weights. All outputs share one Jacobian: the rules' strengths."""

    def __init__(self, rows: Rows, centres: Floats, log_widths: Floats) -> None:
        self._centres, self._log_widths = centres, log_widths
        strengths = _strengths(rows.inputs, centres, log_widths)
        weighted = strengths.T * rows.weights
        self._curvature, self._aim = weighted @ strengths, weighted @ rows.targets
        self._first_error = rows.error(np.zeros_like(rows.targets))
        self.start: Floats = np.zeros_like(self._aim)

    def split(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        return self._centres, self._log_widths, parameters

    def error(self, parameters: Floats) -> float:
        return self._first_error + float(np.vdot(parameters, self.slope(parameters) - self._aim))

    def slope(self, parameters: Floats) -> Floats:
        return self._curvature @ parameters - self._aim

    def normal_equations(self, parameters: Floats) -> tuple[Floats, Floats]:
        return self._curvature, self.slope(parameters)


class EveryParameter:
    """The error by one vector that holds the centres, the widths' logarithms and the output weights."""

    def __init__(self, rows: Rows, centres: Floats, log_widths: Floats) -> None:
        self._rows, self._rules = rows, len(centres)
        shares = _strengths(rows.inputs, centres, log_widths).T * rows.weights
        mean_targets = shares @ rows.targets / shares.sum(axis=1, keepdims=True)
        self.start: Floats = np.concatenate([centres, log_widths, mean_targets], axis=None)

    def split(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        size = self._rules * self._rows.inputs.shape[1]
        centres, log_widths, weights = (
            p.reshape(self._rules, -1) for p in np.split(parameters, [size, 2 * size])
        )
        return centres, log_widths, weights

    def outputs(self, parameters: Floats, inputs: Floats) -> Floats:
        centres, log_widths, weights = self.split(parameters)
        return _strengths(inputs, centres, log_widths) @ weights

    def jacobian(self, parameters: Floats, inputs: Floats) -> Floats:
        """Returns the Jacobian of the outputs: (rows, outputs, parameters)."""
        centres, log_widths, weights = self.split(parameters)
        strengths = _strengths(inputs, centres, log_widths)
        by_log_strength = (strengths[:, None, :] * (weights.T - (strengths @ weights)[:, :, None]))[..., None]
        offsets = ((inputs[:, None, :] - centres) * np.exp(-log_widths))[:, None]
        parts = (
            by_log_strength * offsets * np.exp(-log_widths),
            by_log_strength * offsets**2,
            np.einsum("nr,op->norp", strengths, np.eye(weights.shape[1])),
        )
        return np.concatenate([part.reshape(len(inputs), weights.shape[1], -1) for part in parts], axis=2)

    def error(self, parameters: Floats) -> float:
        strayed = float(((parameters - self.start) ** 2).sum())
        return self._rows.error(self.outputs(parameters, self._rows.inputs)) + PULL * strayed

    def slope(self, parameters: Floats) -> Floats:
        return self.normal_equations(parameters)[1]

    def normal_equations(self, parameters: Floats) -> tuple[Floats, Floats]:
        rows = self._rows
        curvature, slope = PULL * np.eye(len(parameters)), PULL * (parameters - self.start)
        for first in range(0, len(rows.inputs), ROWS_AT_ONCE):
            some = slice(first, first + ROWS_AT_ONCE)
            root = np.sqrt(rows.weights[some])[:, None]
            residuals = root * (self.outputs(parameters, rows.inputs[some]) - rows.targets[some])
            jacobian = (root[..., None] * self.jacobian(parameters, rows.inputs[some])).reshape(
                residuals.size, -1
            )
            curvature += jacobian.T @ jacobian
            slope += jacobian.T @ residuals.ravel()
        return curvature, slope


def _strengths(x: Floats, centres: Floats, log_widths: Floats) -> Floats:
    """The products of exp(−(x − centre)² / (2 width²)), with the square multiplied out."""
    precisions = np.exp(-2 * log_widths)
    squared = x**2 @ precisions.T - 2 * x @ (centres * precisions).T + (centres**2 * precisions).sum(axis=1)
    return normalised(-squared / 2)


def _widening(centres: Floats) -> float:
    """The factor on all widths that makes a typical rule overlap its nearest neighbour."""
    if len(centres) == 1:
        return 1.0
    nearest = np.sort(scipy.spatial.distance.squareform(scipy.spatial.distance.pdist(centres)), axis=1)[:, 1]
    return max(float(np.median(nearest)) / WIDTHS_BETWEEN_RULES, 1.0)
