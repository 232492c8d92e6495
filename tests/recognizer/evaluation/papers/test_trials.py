import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.evaluation.papers.faces import percent_named
from recognizer.evaluation.papers.sharma import PUBLISHED
from recognizer.evaluation.papers.trials import Trials, claims, searches

scores = st.lists(st.integers(0, 9), min_size=1, max_size=12).map(np.array)


def test_the_counts_behind_the_papers_table_give_its_eight_measures():
    trials = Trials(np.repeat([0.5, 0.4], [72, 2]), np.repeat([0.5, 0.4], [3, 73]))
    assert list(trials.measures(0.5).values()) == pytest.approx(PUBLISHED["PCA-ANFIS"], abs=2e-4)


def test_a_measure_of_no_trials_is_none():
    measures = Trials(np.zeros(3), np.zeros(3)).measures(1)
    assert [name for name, value in measures.items() if value is None] == ["PPV", "FDR", "MCC"]


@given(scores, scores)
def test_no_threshold_errs_less_than_the_best_omega(genuine, impostor):
    def error(omega):
        return (np.mean(genuine < omega) + np.mean(impostor >= omega)) / 2

    assert error(Trials(genuine, impostor).best_omega()) == pytest.approx(min(map(error, range(11))))


def test_the_midway_omega_is_equally_many_deviations_from_both_kinds_and_passes_over_wrong_names():
    trials = Trials(np.array([7, 11, -np.inf]), np.array([-1.0, 1.0]))
    assert (trials.separation(), trials.midway_omega()) == (3, 3)


def test_a_wrong_name_and_a_tie_are_misses_and_a_stranger_counts_by_their_best_score():
    z = np.array([[0.9, 0.1], [0.8, 0.7], [0.6, 0.6], [0.2, 0.3]])
    people, enrolled = np.array([4, 7, 7, 9]), np.array([4, 7])
    searched, claimed = searches(z, people, enrolled), claims(z, people, enrolled)
    assert (list(searched.genuine), list(searched.impostor)) == ([0.9, -np.inf, -np.inf], [0.3])
    assert (list(claimed.genuine), list(claimed.impostor)) == ([0.9, 0.7, 0.6], [0.1, 0.8, 0.6, 0.2, 0.3])
    assert len(claimed.balanced().impostor) == 3
    assert percent_named(z[:3], np.eye(2)[[0, 1, 1]]) == pytest.approx(100 / 3)
