"""The polynomial RBF network (P-RBF) of Yoo, Oh and Pedrycz (Neural Networks 69, 2015).

An output is Σ u_i(x) f_i(x): fuzzy c-means memberships times a polynomial per rule. The polynomials'
coefficients learn by gradient descent with momentum.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

from recognizer.methods.arrays import Floats, Rows, rule_terms, with_constant
from recognizer.methods.clustering import fuzzy_c_means, fuzzy_memberships
from recognizer.methods.learning import gradient_descent
from recognizer.methods.projections import principal_axes

Polynomial = Literal["constant", "linear", "quadratic", "reduced quadratic"]
POLYNOMIALS: tuple[Polynomial, ...] = get_args(Polynomial)


@dataclass
class Prbf:
    """`rate` is relative to the error's greatest curvature, so any value up to 1 converges on any data."""

    rules: int = 8
    polynomial: Polynomial = "quadratic"
    fuzzifier: float = 1.3
    rate: float = 1.0
    momentum: float = 0.95
    steps: int = 300
    seed: int = 0

    def fit(self, x: Floats, y: Floats, weights: Floats | None = None) -> Self:
        rows = Rows.standardised(x, y, weights)
        descent = self.fit_rules(rows)
        self.coefficients_ = descent.coefficients(
            gains(descent.curvatures, self.rate, self.momentum, self.steps)
        )
        return self

    def fit_rules(self, rows: Rows) -> "Descent":
        """The part of `fit` that does not depend on the rate or the momentum."""
        self.mean_, self.scale_ = rows.mean, rows.scale
        self.centres_ = fuzzy_c_means(rows.inputs, rows.weights, self.rules, self.fuzzifier, self.seed)
        return Descent(self.design(rows.inputs * rows.scale + rows.mean), rows)

    def design(self, x: Floats) -> Floats:
        """What the coefficients multiply, as (rows, rules × terms)."""
        return rule_terms(self.rule_strengths(x), terms((x - self.mean_) / self.scale_, self.polynomial))

    def predict(self, x: Floats) -> Floats:
        return self.design(x) @ self.coefficients_

    def rule_strengths(self, x: Floats) -> Floats:
        return fuzzy_memberships((x - self.mean_) / self.scale_, self.centres_, self.fuzzifier)

    @property
    def rule_centres(self) -> Floats:
        return self.centres_ * self.scale_ + self.mean_

    def to_arrays(self) -> dict[str, Floats]:
        return {
            "mean": self.mean_,
            "scale": self.scale_,
            "centres": self.centres_,
            "coefficients": self.coefficients_,
            "form": np.array([POLYNOMIALS.index(self.polynomial), self.fuzzifier], np.float64),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        polynomial, fuzzifier = arrays["form"]
        network = cls(len(arrays["centres"]), POLYNOMIALS[int(polynomial)], float(fuzzifier))
        network.mean_, network.scale_ = arrays["mean"], arrays["scale"]
        network.centres_, network.coefficients_ = arrays["centres"], arrays["coefficients"]
        return network


def terms(x: Floats, polynomial: Polynomial) -> Floats:
    """A polynomial's terms for each row of standardised inputs."""
    if polynomial == "constant":
        return np.ones((len(x), 1))
    if polynomial == "linear":
        return with_constant(x)
    inputs = np.arange(x.shape[1])
    first, second = np.triu_indices(len(inputs)) if polynomial == "quadratic" else (inputs, inputs)
    # Centred and scaled to weigh as much together as the linear terms, or they swamp the descent.
    products = (x[:, first] * x[:, second] - (first == second)) * np.sqrt(len(inputs) / (2 * len(first)))
    return np.hstack([with_constant(x), products])


class Descent:
    """Gradient descent on the coefficients from zero, seen along the axes of the error's curvature.

    The error is quadratic, so each axis descends on its own, and a step costs a few multiplications
    instead of a pass over the rows. The result is the same.
    """

    def __init__(self, design: Floats, rows: Rows) -> None:
        root = np.sqrt(rows.weights)[:, None]
        design = design * root
        curvatures, self.axes = principal_axes(design, design.shape[1])
        self.curvatures = curvatures / curvatures[0]
        self.first_pull = self.axes.T @ (design.T @ (rows.targets * root)) / curvatures[0]

    def coefficients(self, gains: Floats) -> Floats:
        coefficients: Floats = self.axes @ (gains[:, None] * self.first_pull)
        return coefficients


def gains(curvatures: Floats, rate: float | Floats, momentum: float | Floats, steps: int) -> Floats:
    """Returns how far the descent moves along axes of these curvatures, as a multiple of its first step."""
    path = gradient_descent(
        lambda gain: curvatures * gain - 1, np.zeros_like(curvatures), rate, momentum, steps
    )
    return deque(path, maxlen=1).pop()
