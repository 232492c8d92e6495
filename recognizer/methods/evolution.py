"""Differential evolution of a P-RBF network's learning rate, momentum and fuzzifier (Yoo, section 4.4)."""

from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np
from scipy.optimize import Bounds, differential_evolution

from recognizer.methods.arrays import Floats, Rows
from recognizer.methods.prbf import Descent, Prbf, gains

# The paper's five mutations, all with binomial crossover, under SciPy's names.
Strategy = Literal["rand1bin", "best1bin", "rand2bin", "best2bin", "randtobest1bin"]

GENERATIONS, POPULATION = 20, 50
# The rate's decimal logarithm, the momentum, and the fuzzifier in tenths. In tenths, a thousand candidates
# share twenty clusterings.
LOWEST, HIGHEST = (-3.0, 0.0, 11.0), (0.0, 0.99, 30.0)


def evolve(
    network: Prbf,
    training: tuple[Floats, Floats],
    validation: tuple[Floats, Floats],
    strategy: Strategy = "rand1bin",
) -> Prbf:
    """Returns a copy of the network, fitted to the training (x, y) with the settings that validate best."""
    rows = Rows.standardised(*training)
    x, y = validation

    @cache
    def clustered(tenths: int) -> tuple[Descent, Floats]:
        candidate = replace(network, fuzzifier=tenths / 10)
        descent = candidate.fit_rules(rows)
        return descent, candidate.design(x) @ descent.axes

    def costs(population: Floats) -> Floats:
        log_rates, momenta, tenths = population
        candidates = [clustered(round(value)) for value in tenths]
        sizes = [len(descent.curvatures) for descent, _ in candidates]
        # The whole generation descends at once.
        curvatures = np.concatenate([descent.curvatures for descent, _ in candidates])
        reached = gains(curvatures, np.repeat(10**log_rates, sizes), np.repeat(momenta, sizes), network.steps)
        pairs = zip(candidates, np.split(reached, np.cumsum(sizes)[:-1]), strict=True)
        return cost(np.stack([(design * gain) @ descent.first_pull for (descent, design), gain in pairs]), y)

    random = np.random.default_rng(network.seed)
    log_rate, momentum, tenths = differential_evolution(
        costs,  # type: ignore[arg-type]  # the stubs do not know vectorized functions
        Bounds(LOWEST, HIGHEST),
        strategy=strategy,
        init=random.uniform(LOWEST, HIGHEST, (POPULATION, len(LOWEST))),
        maxiter=GENERATIONS - 1,
        tol=0,
        polish=False,
        integrality=[False, False, True],
        vectorized=True,
        updating="deferred",
        rng=random,
    ).x
    return replace(network, rate=10**log_rate, momentum=momentum, fuzzifier=round(tenths) / 10).fit(*training)


def cost(outputs: Floats, y: Floats) -> Floats:
    """Counts each candidate's wrong rows, plus a fraction for the squared error.

    The outputs have the shape (candidates, rows, outputs).
    """
    if y.shape[1] > 1:
        wrong = outputs.argmax(axis=2) != y.argmax(axis=1)
    else:
        between = (y.min() + y.max()) / 2
        wrong = (outputs[..., 0] > between) != (y[:, 0] > between)
    squared = ((outputs - y) ** 2).mean(axis=(1, 2))
    total: Floats = wrong.sum(axis=1) + squared / (1 + squared)
    return total
