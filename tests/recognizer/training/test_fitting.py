from dataclasses import replace

import numpy as np
import pytest
from faces import made_up, orl
from scipy.special import expit

from recognizer.match.model import shipped_model
from recognizer.match.space import feature_values
from recognizer.training.pairs import Pairs, shipped_pairs
from recognizer.training.scoring import fit_model, logistic_plane, stranger_tail
from recognizer.training.shipped import fit_shipped, namesakes
from recognizer.training.spaces import adapted_space, fit_space
from shared.errors import Refusal


def test_the_plane_recovers_known_log_odds_and_keeps_similarities_from_counting_against():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(20_000, 5))
    same = random.random(len(inputs)) < expit(inputs @ [2, 0, 1, -1, 0.5] - 1)
    slopes, offset = logistic_plane(inputs, Pairs.of(inputs, same))
    assert [*slopes, offset] == pytest.approx([2, 0, 1, -1, 0.5, -1], abs=0.1)
    assert logistic_plane(-inputs, Pairs.of(-inputs, same))[0][0] == 0


def test_the_tail_of_known_scores_is_measured():
    class FirstInput:
        def log_odds(self, inputs):
            return inputs[:, 0]

    scores = np.random.default_rng(0).exponential(2.0, (200_000, 1))
    tail = stranger_tail(FirstInput(), Pairs.of(scores, np.zeros(len(scores), bool), site_size=30))
    assert [*tail.common, *tail.rare, tail.decay] == pytest.approx(
        [2 * np.log(5), 2 * np.log(100), 2], rel=0.05
    )


@pytest.mark.parametrize("feature_set", ["built-in", "learned"])
def test_the_shipped_model_is_what_the_shipped_pairs_give(feature_set):
    shipped, pairs = shipped_model(feature_set), shipped_pairs(feature_set)
    refitted = fit_model(shipped.space, "anfis", pairs)
    assert refitted.scorer.log_odds(pairs.inputs) == pytest.approx(
        shipped.scorer.log_odds(pairs.inputs), abs=0.05
    )
    assert refitted.tail.rare == pytest.approx(shipped.tail.rare, abs=0.05)


def test_whitening_turns_down_what_varies_within_a_person():
    random = np.random.default_rng(0)
    people = np.repeat(np.arange(100), 4)
    values = random.normal(size=(100, 8))[people] + random.normal(size=(400, 8)) * [9, *[0.2] * 7]
    faces = [replace(orl(1, 1), texture=row, shape=row) for row in values.astype(np.float32)]
    space = fit_space(faces, people)
    rows = space.plain(space.project(faces))
    cosines = rows @ rows.T - 2 * np.eye(len(rows))
    assert (people[cosines.argmax(axis=1)] == people).mean() > 0.9


def test_adapting_shrinks_the_sites_own_variation_and_needs_ten_people():
    shipped = shipped_model("built-in").space
    faces = [orl(person, photo) for person in range(1, 13) for photo in (1, 2, 3)]
    people = np.repeat(np.arange(12), 3)

    def within_share(space):
        scores = space.whitenings["texture"].transform(feature_values("texture", faces))
        return scores.reshape(12, 3, -1).var(axis=1).mean() / scores.var(axis=0).mean()

    assert within_share(adapted_space(shipped, faces, people)) < 0.8 * within_share(shipped)
    assert adapted_space(shipped, faces[:27], people[:27]) is shipped


def test_someone_under_two_names_is_found_and_too_few_people_are_refused(tmp_path):
    faces = {
        tmp_path / "a/1.jpg": made_up(1),
        tmp_path / "a/2.jpg": made_up(2, made_up(1), 0.9),
        tmp_path / "b/1.jpg": made_up(3),
        tmp_path / "c/1.jpg": made_up(4, made_up(1), 0.7),
    }
    assert namesakes(faces) == {tmp_path / "c"}
    with pytest.raises(Refusal, match="too few people"):
        fit_shipped(faces, set(), tmp_path)
