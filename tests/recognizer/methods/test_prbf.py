from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose

from recognizer.methods import evolution
from recognizer.methods.clustering import fuzzy_c_means, fuzzy_memberships
from recognizer.methods.evolution import Strategy, cost, evolve
from recognizer.methods.prbf import POLYNOMIALS, Prbf, terms


def rings(seed, count=90):
    x = np.random.default_rng(seed).normal(size=(count, 2))
    return x, np.eye(2)[(np.hypot(*x.T) > 1.15).astype(int)]


@pytest.mark.parametrize("fuzzifier", [1.1, 2, 3])
def test_memberships_follow_bezdeks_formula(fuzzifier):
    random = np.random.default_rng(0)
    x, centres = random.normal(size=(6, 3)), random.normal(size=(4, 3))
    distances = np.linalg.norm(x[:, None] - centres, axis=2)
    expected = 1 / ((distances[:, :, None] / distances[:, None, :]) ** (2 / (fuzzifier - 1))).sum(axis=2)
    assert_allclose(fuzzy_memberships(x, centres, fuzzifier), expected)
    assert_allclose(fuzzy_memberships(centres, centres, fuzzifier), np.eye(4), atol=1e-12)


def test_fuzzy_c_means_finds_separate_clusters():
    truth = np.array([[-5.0, 0], [0, 5], [5, 0]])
    x = np.repeat(truth, 100, axis=0) + np.random.default_rng(0).normal(0, 0.5, (300, 2))
    centres = fuzzy_c_means(x, np.ones(300), 3, 2, seed=0)
    assert_allclose(centres[centres[:, 0].argsort()], truth, atol=0.15)


def test_each_polynomial_has_its_number_of_terms():
    counts = {polynomial: terms(np.ones((1, 4)), polynomial).shape[1] for polynomial in POLYNOMIALS}
    assert counts == {"constant": 1, "linear": 5, "quadratic": 15, "reduced quadratic": 9}


@pytest.mark.parametrize("polynomial", POLYNOMIALS)
@pytest.mark.parametrize("count", [10, 90])
def test_the_coefficients_are_those_of_plain_gradient_descent_with_momentum(polynomial, count):
    x, y = rings(1, count)
    network = Prbf(3, polynomial, fuzzifier=2, rate=0.4, momentum=0.7, steps=30).fit(x, y)
    design = network.design(x)
    rate = 0.4 / np.linalg.norm(design, 2) ** 2
    coefficients = change = np.zeros((design.shape[1], 2))
    for _ in range(30):
        change = 0.7 * change + rate * design.T @ (y - design @ coefficients)
        coefficients = coefficients + change
    assert_allclose(network.coefficients_, coefficients, atol=1e-7)


@pytest.mark.parametrize("strategy", get_args(Strategy))
def test_evolution_beats_a_grid_of_settings_on_the_validation_rows(strategy):
    training, (x, y) = rings(2), rings(3)

    def cost_of(network):
        return cost(network.predict(x)[None], y)[0]

    grid = [Prbf(4, "linear", m, rate, 0.5, steps=40) for m in (1.2, 2, 3) for rate in (0.01, 0.1, 1)]
    evolved = evolve(Prbf(4, "linear", steps=40), training, (x, y), strategy)
    assert cost_of(evolved) <= min(cost_of(network.fit(*training)) for network in grid)
    assert 1.1 <= evolved.fuzzifier <= 3


def test_evolution_tries_twenty_generations_of_fifty(monkeypatch):
    generations = []
    monkeypatch.setattr(
        evolution, "cost", lambda outputs, y: generations.append(len(outputs)) or cost(outputs, y)
    )
    evolve(Prbf(3, "linear", steps=10), rings(2), rings(3))
    assert generations == [50] * 20


def test_with_one_output_its_sign_decides():
    outputs = np.array([[[0.2], [-3.0], [0.1]]])
    assert int(cost(outputs, np.array([[1.0], [-1.0], [-1.0]]))[0]) == 1
