"""The two ways in which the papers' networks learn: down the gradient, and by Levenberg–Marquardt."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np
import scipy

from recognizer.methods.arrays import Floats

FIRST_DAMPING = 1e-2  # μ
DAMPING_FACTOR = 4.0  # β
LEAST_DAMPING, MOST_DAMPING = 1e-10, 1e6
WORTHWHILE_GAIN = 1e-5


class SquaredError(Protocol):
    """An error eᵀe of some parameters, where J is the Jacobian of the residuals e."""

    def error(self, parameters: Floats) -> float: ...

    def slope(self, parameters: Floats) -> Floats:
        """Jᵀe, which is half the gradient."""

    def normal_equations(self, parameters: Floats) -> tuple[Floats, Floats]:
        """JᵀJ and Jᵀe."""


def gradient_descent(
    slope: Callable[[Floats], Floats],
    parameters: Floats,
    rate: float | Floats,
    momentum: float | Floats,
    steps: int,
) -> Iterator[Floats]:
    """The parameters after each step of Δw = −rate · slope + momentum · (the last Δw)."""
    change = np.zeros_like(parameters)
    for _ in range(steps):
        change = momentum * change - rate * slope(parameters)
        parameters = parameters + change
        yield parameters


def levenberg_marquardt(problem: SquaredError, parameters: Floats, steps: int) -> Iterator[Floats]:
    """The parameters after each step Δw = −(JᵀJ + μI)⁻¹Jᵀe that lowered the error, until none does."""
    damping, error = FIRST_DAMPING, problem.error(parameters)
    for _ in range(steps):
        curvature, slope = problem.normal_equations(parameters)
        while True:
            trial = parameters - scipy.linalg.cho_solve(
                scipy.linalg.cho_factor(curvature + damping * np.eye(len(curvature))), slope
            )
            trial_error = problem.error(trial)
            if trial_error < error:
                break
            damping *= DAMPING_FACTOR
            if damping > MOST_DAMPING:
                return
        yield trial
        if trial_error > error * (1 - WORTHWHILE_GAIN):
            return
        parameters, error, damping = trial, trial_error, max(damping / DAMPING_FACTOR, LEAST_DAMPING)
