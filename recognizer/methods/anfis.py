"""ANFIS: a first-order Sugeno fuzzy system whose premises and consequents both learn.

The five layers are those of Sharma and Patterh (Optik 126, 2015): bell memberships, their product per
rule, normalisation, a linear consequent per rule, and the sum. Learning is Jang's hybrid: least squares
for the consequents, then a step down the gradient for the premises.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from recognizer.methods.arrays import Floats, Rows, normalised, rule_terms, with_constant
from recognizer.methods.clustering import centres_and_deviations, fuzzy_c_means, fuzzy_memberships, k_means

FIRST_STEP = 0.3
NARROWEST_START = 0.5


@dataclass
class Anfis:
    """`ridge` weighs the consequents' squared size against the mean squared error.

    Rules start from k-means, or from fuzzy c-means if there is a `fuzzifier`. That is for few rows of many
    inputs, where k-means puts one row in a cluster of its own, whose rule then knows nothing of the others.
    """

    rules: int = 8
    epochs: int = 5  # more fit the door's few hard pairs better, and held-out pairs worse
    ridge: float = 1e-4
    seed: int = 0
    fuzzifier: float | None = None

    def fit(self, x: Floats, y: Floats, weights: Floats | None = None) -> Self:
        rows = Rows.standardised(x, y, weights)
        if self.fuzzifier is None:
            members = k_means(rows.inputs, rows.weights, self.rules, self.seed)
        else:
            centres = fuzzy_c_means(rows.inputs, rows.weights, self.rules, self.fuzzifier, self.seed)
            members = fuzzy_memberships(rows.inputs, centres, self.fuzzifier)
        centres, deviations = centres_and_deviations(rows.inputs, rows.weights, members)
        widths = 2 * np.maximum(deviations, NARROWEST_START)
        best = ForwardPass(rows, np.stack([centres, np.log(widths), np.zeros_like(widths)]), self.ridge)
        gradient, step = best.gradient(), FIRST_STEP
        self.errors_ = [best.error]
        for _ in range(self.epochs):
            if not gradient.any():
                break
            trial = ForwardPass(rows, best.premises - step * gradient / np.linalg.norm(gradient), self.ridge)
            if trial.error < best.error:
                best, gradient, step = trial, trial.gradient(), step * 1.2
            else:
                step /= 2
            self.errors_.append(best.error)
        self.mean_, self.scale_ = rows.mean, rows.scale
        self.premises_, self.consequents_ = best.premises, best.consequents
        return self

    def predict(self, x: Floats) -> Floats:
        terms = with_constant((x - self.mean_) / self.scale_)
        return rule_terms(self.rule_strengths(x), terms) @ self.consequents_

    def rule_strengths(self, x: Floats) -> Floats:
        return _strengths(_bell_powers((x - self.mean_) / self.scale_, self.premises_))

    @property
    def rule_centres(self) -> Floats:
        centres: Floats = self.premises_[0] * self.scale_ + self.mean_
        return centres

    def to_arrays(self) -> dict[str, Floats]:
        return {
            "mean": self.mean_,
            "scale": self.scale_,
            "premises": self.premises_,
            "consequents": self.consequents_,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        network = cls(rules=arrays["premises"].shape[1])
        network.mean_, network.scale_ = arrays["mean"], arrays["scale"]
        network.premises_, network.consequents_ = arrays["premises"], arrays["consequents"]
        return network


class ForwardPass:
    """The best consequents for some premises, the error that is left, and its gradient.

    Premises are (3, rules, inputs): each bell's centre o, log p and log q. Logarithms keep p and q positive.
    """

    def __init__(self, rows: Rows, premises: Floats, ridge: float) -> None:
        self.rows, self.premises = rows, premises
        self._terms = with_constant(rows.inputs)
        self._powers = _bell_powers(rows.inputs, premises)
        self._strengths = _strengths(self._powers)
        design = rule_terms(self._strengths, self._terms)
        self.consequents = _least_squares(design, rows, ridge)
        self._outputs = design @ self.consequents
        self.error = rows.error(self._outputs) + ridge * float((self.consequents**2).sum())

    def gradient(self) -> Floats:
        """Returns the error's gradient by the premises. The consequents are optimal, so they add nothing."""
        centres, _, log_slopes = self.premises
        by_output = 2 * self.rows.weights[:, None] * (self._outputs - self.rows.targets)
        by_term = (by_output @ self.consequents.T).reshape(len(by_output), len(centres), -1)
        by_strength = np.einsum("nrt,nt->nr", by_term, self._terms)
        by_strength -= (by_strength * self._strengths).sum(axis=1, keepdims=True)
        by_log_power = -(by_strength * self._strengths)[:, :, None] * (self._powers / (1 + self._powers))
        offsets = self.rows.inputs[:, None, :] - centres
        offsets[offsets == 0] = np.inf
        exponents = 2 * np.exp(log_slopes)
        log_powers = np.log(np.maximum(self._powers, np.finfo(np.float64).tiny))
        return np.stack(
            [
                -exponents * (by_log_power / offsets).sum(axis=0),
                -exponents * by_log_power.sum(axis=0),
                np.einsum("nri,nri->ri", by_log_power, log_powers),
            ]
        )


def _bell_powers(x: Floats, premises: Floats) -> Floats:
    """|(x − o) / p|^(2q), as (rows, rules, inputs). The membership is 1 / (1 + this)."""
    centres, log_widths, log_slopes = premises
    powers: Floats = np.abs(x[:, None, :] - centres)
    powers *= np.exp(-log_widths)
    with np.errstate(over="ignore"):
        powers **= 2 * np.exp(log_slopes)
    return np.minimum(powers, np.finfo(np.float64).max, out=powers)


def _strengths(powers: Floats) -> Floats:
    return normalised(-np.einsum("nri->nr", np.log1p(powers)))


def _least_squares(design: Floats, rows: Rows, ridge: float) -> Floats:
    """Ridge regression through whichever Gram matrix is the smaller."""
    root = np.sqrt(rows.weights)[:, None]
    design, targets = design * root, rows.targets * root
    count, terms = design.shape
    if terms <= count:
        return scipy.linalg.solve(
            design.T @ design + ridge * np.eye(terms), design.T @ targets, assume_a="pos"
        )
    return design.T @ scipy.linalg.solve(design @ design.T + ridge * np.eye(count), targets, assume_a="pos")
