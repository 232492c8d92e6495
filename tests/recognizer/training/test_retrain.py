import json
from functools import cache

import pytest
from faces import by_person, made_up, orl, orl_samples, sample

from recognizer.match.matcher import Matcher
from recognizer.match.model import Model, shipped_model
from recognizer.training import retrain as retraining
from recognizer.training.gate import folds_of, held_out_ids
from recognizer.training.retrain import retrain

BUILT_IN, LEARNED = shipped_model("built-in"), shipped_model("learned")
PEOPLE = range(1, 13)


def train(samples, current=BUILT_IN, method="anfis", progress=lambda *_: None):
    return retrain(iter(by_person(samples)), current, method, 0.001, progress)


def captures(named=lambda person: person):
    """A month in which staff confirm six visits of each person."""
    return [
        sample(named(person), orl(person, photo), "confirmed", taken_at=(photo - 2) * 5 + person % 5)
        for person in PEOPLE
        for photo in range(2, 8)
    ]


def misses(model, samples):
    matcher = Matcher(model, by_person(samples))
    assert not any(matcher.match(orl(person, photo)).accepted for person in range(13, 41) for photo in (1, 2))
    return sum(not matcher.match(orl(person, photo)).accepted for person in PEOPLE for photo in (8, 9, 10))


@cache
def month():
    samples, steps = orl_samples(PEOPLE, [1]) + captures(), []
    return samples, train(samples, progress=lambda done, _: steps.append(done)), steps


def test_a_month_of_confirmed_captures_gives_a_model_that_misses_less():
    samples, outcome, _ = month()
    assert outcome.verdict.startswith("Promoted")
    assert outcome.figures["new"]["misses"] < outcome.figures["old"]["misses"]
    assert misses(Model.from_bytes(outcome.model.to_bytes()), samples) <= misses(BUILT_IN, samples) / 2


def test_a_run_reports_its_progress_and_figures():
    samples, outcome, steps = month()
    figures = json.loads(json.dumps(outcome.figures))
    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == (0, 1)
    assert sum(figures["histogram"]["genuine"]) == figures["new"]["probes"] == figures["old"]["probes"]
    assert figures["omega"] == Matcher(outcome.model, by_person(samples)).omega


def test_with_nothing_new_the_model_is_kept():
    samples, outcome, _ = month()
    again = train(samples, outcome.model)
    assert again.model is None
    assert again.verdict.startswith("Kept the current model")


def test_wrong_labels_are_refused():
    outcome = train(orl_samples(PEOPLE, [1, 8, 9]) + captures(named=lambda person: person % 12 + 1))
    assert outcome.model is None
    assert outcome.verdict.startswith("Refused")
    assert "show someone else" in outcome.verdict


def test_a_few_wrong_labels_are_left_out_and_named():
    faces = {person: made_up(person) for person in range(1, 7)}
    enrolled = [sample(*one) for one in faces.items()]
    right = [sample(p, made_up(100 * p + n, faces[p], 0.7), "confirmed", n) for p in faces for n in range(9)]
    wrong = [sample(1, made_up(7, faces[2], 0.8), "confirmed"), sample(3, made_up(8), "confirmed")]
    outcome = train(enrolled + right + wrong, LEARNED)
    assert outcome.model.vouched == {one.id for one in right}
    assert outcome.figures["wrong_samples"] == [one.id for one in wrong]


def test_the_gate_refuses_a_model_that_is_worse(monkeypatch):
    samples, outcome, _ = month()
    # Forgets every capture that the current model vouches for.
    monkeypatch.setattr(retraining, "site_model", lambda *_: BUILT_IN)
    newer = [sample(p, orl(p, photo), "confirmed", 40) for p in PEOPLE for photo in (8, 9, 10, 8, 9, 10)]
    refused = train(samples + newer, outcome.model)
    assert refused.model is None
    assert refused.verdict.startswith("Refused: the new model is worse")


@pytest.mark.parametrize("people", [0, 1, 3])
def test_with_too_little_data_it_says_how_much_more_it_needs(people):
    outcome = train(orl_samples(PEOPLE[:people], (1, 2, 3)))
    assert outcome.model is None
    assert f"Kept the shipped parameters: about {45 - 3 * people} more" in outcome.verdict


def test_thirty_nights_of_borderline_matches_move_no_template_to_another_person():
    """Each night's captures are a step further from the person, towards a stranger, and all get confirmed."""
    person, stranger = made_up(1), made_up(2)
    samples, model, promotions = [sample(1, person), sample(2, made_up(3))], LEARNED, 0
    for night in range(30):
        share = 0.4 + 0.6 * night / 29
        between = made_up(4)
        between.embedding[:] = (1 - share) * person.embedding + share * stranger.embedding
        samples += [
            sample(1, made_up(100 + 9 * night + n, between, 0.9), "confirmed", night) for n in range(9)
        ]
        if night % 5 == 4:
            promoted = train(samples, model).model
            model, promotions = promoted or model, promotions + bool(promoted)
    matcher = Matcher(model, by_person(samples))
    assert promotions
    assert not any(matcher.match(made_up(seed, stranger, 0.9)).accepted for seed in range(10, 30))
    assert all(matcher.match(made_up(seed, person, 0.75)).accepted for seed in range(10, 30))


@pytest.mark.parametrize(("method", "people"), [("prbf", 0), ("fuzzy-rbf", 4)])
def test_a_new_or_small_site_can_switch_method(method, people):
    outcome = train(orl_samples(PEOPLE[:people], (1, 2, 3)), method=method)
    model = Model.from_bytes(outcome.model.to_bytes())
    assert (model.method, outcome.verdict) == (method, f"Switched to {method}.")
    samples = orl_samples(PEOPLE, range(1, 6))
    assert misses(model, samples) <= misses(BUILT_IN, samples) + 2


def test_held_out_faces_and_strangers_never_reach_training():
    samples = by_person(orl_samples(PEOPLE, [1]) + captures())
    studied = {one.id for one in samples if one.taken_at < 10}
    held_out = held_out_ids(samples, studied)
    folds = list(folds_of(samples, held_out))
    assert not held_out & studied
    assert sorted(one.id for fold in folds for one in fold.held_out) == sorted(held_out)
    for fold in folds:
        enrolled = {one.person for one in fold.enrolled}
        assert not held_out & {one.id for one in fold.enrolled}
        assert not enrolled & {one.person for one in fold.strangers}
        assert enrolled >= {one.person for one in fold.held_out}
