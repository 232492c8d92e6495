import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from recognizer.evaluation.rates import Rate, threshold_admitting, trade_off

SCORES = st.lists(st.integers(0, 20).map(lambda step: step / 20), min_size=1, max_size=40)


@pytest.mark.parametrize(("count", "total"), [(0, 907), (2, 907), (150, 298), (5, 5)])
def test_the_interval_is_the_exact_binomial_one(count, total):
    assert Rate(count, total).interval == pytest.approx(
        tuple(binomtest(count, total).proportion_ci()), abs=1e-9
    )


def test_trying_the_same_photos_again_does_not_narrow_the_interval():
    assert Rate(6, 600, repeats=3).interval == Rate(2, 200).interval


def test_no_trials_give_no_rate():
    assert (Rate(0, 0).share, Rate(0, 0).interval) == (None, (0, 1))


@given(SCORES, st.sampled_from([0.001, 0.1, 0.5]))
def test_the_threshold_is_the_lowest_that_keeps_to_the_share(strangers, share):
    threshold = threshold_admitting(strangers, share)
    assert sum(score >= threshold for score in strangers) <= share * len(strangers)
    assert sum(score >= math.nextafter(threshold, -1) for score in strangers) > share * len(strangers)


@given(SCORES, SCORES)
def test_the_trade_off_agrees_with_counting(own, strangers):
    for (admitted, missed), level in zip(
        trade_off(own, strangers), sorted(set(strangers))[::-1], strict=True
    ):
        assert admitted == pytest.approx(sum(score > level for score in strangers) / len(strangers))
        assert missed == pytest.approx(sum(score <= level for score in own) / len(own))
