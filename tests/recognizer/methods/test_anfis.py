import numpy as np
import pytest
from finite_differences import derivatives
from numpy.testing import assert_allclose

from recognizer.methods.anfis import Anfis, ForwardPass
from recognizer.methods.arrays import Rows
from recognizer.methods.projections import Pca


def test_the_output_is_that_of_the_five_layers_written_out():
    random = np.random.default_rng(0)
    x = random.normal(3, 2, (80, 2))
    network = Anfis(rules=3, epochs=5).fit(x, np.sin(x[:, :1]) * x[:, 1:])
    inputs = (x[0] - x.mean(axis=0)) / x.std(axis=0)
    firing, answers = [], []
    for rule in range(3):
        o, p, q = network.premises_[0, rule], *np.exp(network.premises_[1:, rule])
        bells = [1 / (1 + abs((inputs[i] - o[i]) / p[i]) ** (2 * q[i])) for i in range(2)]
        firing.append(bells[0] * bells[1])
        constant, first, second = network.consequents_[3 * rule : 3 * rule + 3, 0]
        answers.append(constant + first * inputs[0] + second * inputs[1])
    assert network.predict(x[:1])[0, 0] == pytest.approx(np.dot(firing, answers) / sum(firing))


@pytest.mark.parametrize("count", [8, 60], ids=["fewer rows than consequents", "more rows"])
def test_the_premises_gradient_matches_finite_differences(count):
    random = np.random.default_rng(1)
    rows = Rows.standardised(
        random.normal(size=(count, 3)), random.normal(size=(count, 2)), random.random(count)
    )
    premises = random.normal(0, 0.4, (3, 4, 3))
    expected = derivatives(lambda nudged: np.array(ForwardPass(rows, nudged, 0.01).error), premises)
    assert_allclose(ForwardPass(rows, premises, 0.01).gradient(), expected, atol=1e-7)


def test_one_rule_is_weighted_linear_regression():
    random = np.random.default_rng(2)
    x, y, weights = random.normal(size=(50, 3)), random.normal(size=(50, 2)), random.random(50)
    design, root = np.c_[np.ones(50), x], np.sqrt(weights)[:, None]
    expected = design @ np.linalg.lstsq(design * root, y * root)[0]
    assert_allclose(Anfis(rules=1, ridge=1e-12).fit(x, y, weights).predict(x), expected, atol=1e-8)


def test_learning_the_premises_beats_least_squares_alone():
    x = np.random.default_rng(3).uniform(-3, 3, (400, 2))
    y = np.tanh(4 * (x[:, :1] - 1))
    errors = Anfis(rules=4, epochs=25, ridge=1e-5).fit(x, y).errors_
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < errors[0] / 4


@pytest.mark.parametrize("seed", range(5))
def test_with_as_many_inputs_as_rows_a_fuzzy_start_still_answers_for_new_rows(seed):
    random = np.random.default_rng(seed)
    people, y = np.repeat(np.arange(12), 4), np.repeat(np.eye(12), 4, axis=0)
    x, probes = random.normal(size=(12, 300))[people] + random.normal(size=(2, 48, 300))
    pca = Pca(47).fit(x)
    network = Anfis(rules=2, ridge=1, seed=seed, fuzzifier=2).fit(pca.transform(x), y)
    assert network.predict(pca.transform(probes))[y == 1].min() > 0.25
