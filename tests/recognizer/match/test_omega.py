import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.match.model import shipped_model
from recognizer.match.omega import Safeguard, StrangerTail, derive_omega

NO_SCORES = np.zeros(0)
TAILS = st.sampled_from(["built-in", "learned"]).map(lambda features: shipped_model(features).tail)
PEOPLE, RATES = st.integers(0, 100_000), st.floats(1e-7, 0.5)


def test_the_threshold_admits_half_the_rate_of_a_known_exponential_tail():
    tail = StrangerTail(np.array([100.0]), np.array([2 * np.log(5)]), np.array([2 * np.log(100)]), decay=2.0)
    assert np.exp(-tail.threshold(100, 0.001) / 2) == pytest.approx(0.0005)
    # Ten times the people give a stranger ten times the chances.
    assert 10 * np.exp(-tail.threshold(1000, 0.001) / 2) == pytest.approx(0.0005)


@given(TAILS, PEOPLE, PEOPLE, RATES, RATES)
def test_more_people_or_a_stricter_target_never_lower_omega(tail, people, more, rate, other_rate):
    strict = derive_omega(tail, people + more, min(rate, other_rate), NO_SCORES)
    assert strict >= derive_omega(tail, people, max(rate, other_rate), NO_SCORES)


@given(TAILS, PEOPLE, RATES, st.lists(st.floats(-40, 40), max_size=30))
def test_the_sites_own_scores_never_lower_omega(tail, people, rate, scores):
    assert derive_omega(tail, people, rate, np.array(scores)) >= derive_omega(tail, people, rate, NO_SCORES)


def test_omega_follows_the_target_down_to_a_floor():
    tail = shipped_model("learned").tail
    strict, usual, lax, reckless = (
        derive_omega(tail, 100, rate, NO_SCORES) for rate in (1e-4, 1e-3, 0.1, 0.5)
    )
    assert strict > usual > lax == reckless


def test_a_site_of_look_alikes_raises_omega_but_one_pair_of_twins_does_not():
    tail = shipped_model("learned").tail
    plain = derive_omega(tail, 4, 0.001, NO_SCORES)
    assert derive_omega(tail, 4, 0.001, np.array([-15, 20, 20, -15])) == plain
    assert derive_omega(tail, 4, 0.001, np.array([-2, -1, -1, 0])) > plain + 3


@pytest.mark.parametrize("rate", [0, 1, -0.1, float("nan")])
def test_an_impossible_target_is_refused(rate):
    with pytest.raises(ValueError, match="between 0 and 1"):
        derive_omega(shipped_model("learned").tail, 10, rate, NO_SCORES)


@given(st.floats(-10, 10), st.floats(-40, 40), st.floats(0, 1), st.floats(0, 10), st.floats(0, 0.5))
def test_a_face_short_of_a_safeguard_stays_under_omega_and_in_order(omega, score, plain, lower, less_alike):
    safeguard = Safeguard(omega, least_similarity=0.5, least_log_odds=4.0)
    held = safeguard.held(score, plain)
    assert held < omega if plain < 0.5 or score < 4 else held == score
    assert safeguard.held(score - lower, plain - less_alike) <= held
