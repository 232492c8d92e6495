import numpy as np
import pytest
from finite_differences import derivatives
from numpy.testing import assert_allclose
from scipy.stats import norm

from recognizer.methods.arrays import Rows
from recognizer.methods.fuzzy_rbf import EveryParameter, FuzzyRbf, OutputWeights


def classes(count=5, each=6, inputs=4):
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(count), each)
    return random.normal(0, 3, (count, inputs))[labels] + random.normal(size=(len(labels), inputs)), np.eye(
        count
    )[labels]


def problem_of(kind):
    random = np.random.default_rng(1)
    rows = Rows.standardised(*classes(3), random.random(18))
    problem = kind(rows, random.normal(size=(4, 4)), random.normal(0, 0.3, (4, 4)))
    return problem, problem.start + random.normal(0, 0.2, problem.start.shape), rows


def test_rules_sit_on_the_class_means_and_fire_as_products_of_gaussians():
    x, y = classes()
    network = FuzzyRbf(rules_per_class=1, tune_memberships=False).fit(x, y)
    assert_allclose(network.rule_centres, x.reshape(5, 6, 4).mean(axis=1))
    widths = np.exp(network.log_widths_) * x.std(axis=0)
    products = (norm.pdf(x[:, None], network.rule_centres, widths) * widths).prod(axis=2)
    assert_allclose(network.rule_strengths(x), products / products.sum(axis=1, keepdims=True))


def test_the_jacobian_matches_finite_differences():
    problem, parameters, rows = problem_of(EveryParameter)
    expected = derivatives(lambda nudged: problem.outputs(nudged, rows.inputs), parameters)
    assert_allclose(problem.jacobian(parameters, rows.inputs), expected, atol=1e-7)


@pytest.mark.parametrize("kind", [EveryParameter, OutputWeights])
def test_the_slope_is_half_the_errors_gradient(kind):
    problem, parameters, _ = problem_of(kind)
    expected = derivatives(lambda nudged: np.array(problem.error(nudged)), parameters)
    assert_allclose(2 * problem.slope(parameters), expected, atol=1e-7)


def test_levenberg_marquardt_reaches_the_least_squares_weights_long_before_back_propagation():
    x, y = classes()
    quick, slow = (
        FuzzyRbf(1, False, trainer, steps=10).fit(x, y)
        for trainer in ("levenberg-marquardt", "back-propagation")
    )
    assert_allclose(quick.output_weights_, np.linalg.lstsq(quick.rule_strengths(x), y)[0], atol=1e-3)
    assert slow.errors_[-1] == pytest.approx(((slow.predict(x) - y) ** 2).sum() / len(x))
    assert slow.errors_[10] > 2 * quick.errors_[2]
    patient = FuzzyRbf(1, False, "back-propagation", steps=2000).fit(x, y)
    assert_allclose(patient.output_weights_, quick.output_weights_, atol=1e-3)


@pytest.mark.parametrize("trainer", ["levenberg-marquardt", "back-propagation"])
def test_tuning_the_memberships_lowers_the_error_at_every_step(trainer):
    errors = FuzzyRbf(1, True, trainer, steps=10, rate=0.3).fit(*classes()).errors_
    assert (np.diff(errors) < 0).all()
    assert errors[-1] < 0.8 * errors[0]
