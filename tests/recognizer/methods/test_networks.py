"""What the door needs of any of the three networks."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from recognizer.methods.networks import NETWORKS
from shared.methods import METHODS

pytestmark = pytest.mark.parametrize("method", METHODS)


def pairs(seed, count=1500):
    """Likeness, picture quality in other units, and noise. Poor pictures raise a stranger's likeness."""
    random = np.random.default_rng(seed)
    same, quality = random.random(count) < 0.3, random.random(count)
    likeness = 0.3 * same + 0.5 * (1 - quality) ** 2 + random.normal(0, 0.05, count)
    return np.c_[likeness, 1000 * quality, random.normal(size=count)], same[:, None].astype(float)


def test_it_weighs_inputs_better_than_any_threshold_on_one(method):
    x, same = pairs(1)
    wrong = np.mean((NETWORKS[method]().fit(*pairs(0)).predict(x) > 0.5) != same)
    best_threshold = min(np.mean((x[:, :1] > threshold) != same) for threshold in np.linspace(0, 1, 101))
    assert wrong < 0.02 < 0.1 < best_threshold


def test_it_comes_back_the_same_from_plain_arrays_and_from_a_second_fit(method):
    x, y = pairs(0, 300)
    network, file = NETWORKS[method]().fit(x, y), io.BytesIO()
    np.savez(file, **network.to_arrays())
    loaded = NETWORKS[method].from_arrays(np.load(io.BytesIO(file.getvalue()), allow_pickle=False))
    assert_array_equal(loaded.predict(x), network.predict(x))
    assert_array_equal(loaded.rule_centres, network.rule_centres)
    assert_allclose(NETWORKS[method]().fit(x, y).predict(x), network.predict(x))


def test_rule_strengths_sum_to_one_however_far_out_the_input(method):
    x, y = pairs(0, 300)
    network = NETWORKS[method]().fit(x, y)
    probes = np.vstack([x, x * 1e12, network.rule_centres])
    strengths = network.rule_strengths(probes)
    assert strengths.shape == (len(probes), len(network.rule_centres))
    assert strengths.min() >= 0
    assert_allclose(strengths.sum(axis=1), 1)
    assert np.isfinite(network.predict(probes)).all()
    assert network.predict(x[:0]).shape == (0, 1)


def test_rows_that_disagree_count_by_their_weights(method):
    x = np.tile(pairs(0, 200)[0], (3, 1))
    y, weights = np.repeat([[1.0], [0.0], [50.0]], 200, axis=0), np.repeat([3.0, 1.0, 0.0], 200)
    assert_allclose(NETWORKS[method]().fit(x, y, weights).predict(x), 0.75, atol=0.03)


def test_it_fits_fewer_rows_than_rules_and_a_constant_input(method):
    x, y = np.array([[0.1, 0.7], [0.2, 0.7], [0.9, 0.7]]), np.array([[0.0], [0.0], [1.0]])
    assert_allclose(NETWORKS[method]().fit(x, y).predict(x), y, atol=0.05)


def test_it_refuses_to_learn_from_a_missing_value(method):
    x, y = pairs(0, 50)
    x[3, 1] = np.nan
    with pytest.raises(ValueError, match="not finite"):
        NETWORKS[method]().fit(x, y)
