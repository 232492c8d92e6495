from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from recognizer.match.model import shipped_model
from recognizer.match.scorer import QUALITIES, Scorer, z_of
from recognizer.training.pairs import shipped_pairs
from recognizer.training.scoring import fit_scorer
from shared.methods import METHODS

LIMITS = np.array([[0.0] * 5, [1.0] * 5])


class Formula:
    """Stands in for a network that has learned this function."""

    rule_centres = np.zeros((1, 5))

    def __init__(self, function):
        self.predict = lambda x: function(x)[:, None]


@cache
def scorer_of(kind):
    if kind == "wavy":
        return Scorer(Formula(lambda x: 20 * np.sin(x @ [9, -7, 5, 3, 11])), LIMITS)
    return fit_scorer(kind, shipped_pairs("built-in")) if kind in METHODS else shipped_model(kind).scorer


KINDS = pytest.mark.parametrize("kind", ["learned", "built-in", "prbf", "fuzzy-rbf", "wavy"])
SEEDS = st.integers(0, 2**32 - 1)


@KINDS
@given(SEEDS)
def test_z_never_rises_as_any_similarity_falls(kind, seed):
    scorer, random = scorer_of(kind), np.random.default_rng(seed)
    inputs = random.uniform(-0.5, 1.5, (200, scorer.limits.shape[1]))
    falls = random.exponential(0.1, inputs.shape) * random.integers(2, size=inputs.shape)
    falls[:, -QUALITIES:] = 0
    assert (scorer.log_odds(inputs - falls) <= scorer.log_odds(inputs) + 1e-9).all()


@KINDS
@given(SEEDS)
def test_input_outside_the_trained_range_never_raises_z(kind, seed):
    scorer = scorer_of(kind)
    inputs = np.random.default_rng(seed).standard_cauchy((200, scorer.limits.shape[1]))
    assert (scorer.log_odds(inputs) <= scorer.log_odds(inputs.clip(*scorer.limits)) + 1e-9).all()


def test_a_network_that_obeys_the_rule_keeps_its_own_output():
    slopes = np.array([30, 2, 20, -5, 4])
    inputs = np.random.default_rng(0).random((100, 5))
    scores = Scorer(Formula(lambda x: x @ slopes), LIMITS).log_odds(inputs)
    assert scores == pytest.approx(inputs @ slopes + inputs[:, 0])


def test_a_network_that_gives_no_number_is_refused():
    with pytest.raises(ValueError, match="not finite"):
        Scorer(Formula(lambda x: np.where(x[:, 0] > 0.5, np.nan, 0)), LIMITS)


@pytest.mark.parametrize("kind", ["learned", "built-in", "prbf", "fuzzy-rbf"])
def test_z_keeps_rising_up_to_a_perfect_match(kind):
    scorer = scorer_of(kind)
    inputs = np.tile(scorer.limits.mean(axis=0), (21, 1))
    inputs[:, 0] = np.linspace(0, 1, 21)
    inputs[:, -3] = inputs[:, 0] - 0.1
    z = np.array([z_of(score) for score in scorer.log_odds(inputs)])
    assert 0 < z[0] < 0.3 < 0.85 < z[-1] < 0.999
    assert np.diff(z).min() > 1e-4


def test_the_rule_in_words_never_contradicts_the_pair():
    scorer = scorer_of("learned")
    good = scorer.strongest_rule(np.array([0.85, 0.3, 0.5, 0.7, 0.85, 0.85]))
    poor = scorer.strongest_rule(np.array([0.2, 0.0, 0.0, 0.0, 0.6, 0.6]))
    assert good.startswith("strong likeness, clear lead")
    assert "poor" not in good
    assert poor.startswith("weak likeness")
    assert "good" not in poor


def test_between_the_lattices_points_the_score_is_scipys_linear_interpolation():
    scorer, inputs = scorer_of("wavy"), np.random.default_rng(0).random((200, 5))
    places = inputs * (np.array(scorer._table.shape) - 1)
    assert scorer.log_odds(inputs) == pytest.approx(map_coordinates(scorer._table, places.T, order=1))
