import numpy as np
import pytest
from finite_differences import derivatives
from numpy.testing import assert_allclose

from recognizer.methods.arrays import Rows
from recognizer.methods.baselines import (
    WEIGHT_DECAY,
    FeedForward,
    NearestNeighbour,
    average_filter,
    gaussian_filter,
)

CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
EXCLUSIVE_OR = np.eye(2)[[0, 1, 1, 0]]


@pytest.mark.parametrize("classifier", [NearestNeighbour(), FeedForward()])
def test_both_classifiers_learn_exclusive_or(classifier):
    assert_allclose(classifier.fit(CORNERS, EXCLUSIVE_OR).predict(CORNERS + 0.05), EXCLUSIVE_OR, atol=0.1)


def test_back_propagation_matches_finite_differences():
    network = FeedForward(hidden=3, steps=2).fit(CORNERS, EXCLUSIVE_OR)
    at = np.random.default_rng(0).normal(size=network.parameters_.shape)

    def loss(parameters):
        network.parameters_ = parameters
        entropy = -(EXCLUSIVE_OR * np.log(network.predict(CORNERS))).sum() / 4
        return np.array(entropy + WEIGHT_DECAY / 2 * parameters @ parameters)

    assert_allclose(
        network.gradient(Rows.standardised(CORNERS, EXCLUSIVE_OR), at), derivatives(loss, at), atol=1e-7
    )


@pytest.mark.parametrize(
    ("smooth", "side"), [(average_filter, [1, 1, 1]), (gaussian_filter, np.exp([-2, 0, -2]))]
)
def test_a_filter_spreads_one_pixel_into_its_kernel(smooth, side):
    kernel = np.outer(side, side)
    assert_allclose(smooth(np.pad([[1.0]], 2)), np.pad(kernel / kernel.sum(), 1), atol=1e-12)
