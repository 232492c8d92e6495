import json
from dataclasses import replace
from itertools import product

import msgspec
import numpy as np
import pytest
from faces import made_up, orl, orl_samples, sample

from recognizer.match.gallery import Gallery
from recognizer.match.matcher import Matcher
from recognizer.match.model import Model, shipped_model
from shared.errors import Refusal

BUILT_IN, LEARNED = shipped_model("built-in"), shipped_model("learned")


@pytest.mark.parametrize("people", [1, 3, 12])
def test_enrolled_people_match_without_training_and_strangers_do_not(people):
    matched = 0
    for first in range(1, 13, people):
        enrolled = range(first, first + people)
        matcher = Matcher(BUILT_IN, orl_samples(enrolled, range(1, 6)))
        for person, photo in product(enrolled, range(6, 11)):
            match = matcher.match(orl(person, photo))
            assert match.candidate == person or not match.accepted
            matched += match.accepted
        assert not any(matcher.match(orl(*stranger)).accepted for stranger in product(range(13, 41), (1, 2)))
    assert matched >= 0.7 * 60


def test_with_nobody_enrolled_nobody_matches():
    match = Matcher(BUILT_IN, []).match(orl(1, 1))
    assert (match.candidate, match.score, match.accepted) == (None, None, False)


def test_a_match_explains_itself_in_plain_values():
    match = Matcher(BUILT_IN, orl_samples((1, 2, 3), (1, 2, 3))).match(orl(2, 4))
    assert json.loads(json.dumps(msgspec.structs.asdict(match)))["accepted"] is True
    assert (match.candidate, match.runner_up in (1, 3)) == (2, True)
    assert 0 < match.runner_up_score < match.omega < match.score < 1
    assert list(match.inputs) == ["texture", "shape", "lead", "picture", "enrolment"]
    assert match.rule.startswith("strong likeness")


def test_updating_equals_building_anew_and_leaves_the_old_matcher_alone():
    one, two, three = (orl_samples([person], (1, 2)) for person in (1, 2, 3))
    before = Matcher(BUILT_IN, one + two)
    after = before.updated({2: [], 3: three})
    for person in (1, 2, 3):
        updated, anew = (matcher.match(orl(person, 3)) for matcher in (after, Matcher(BUILT_IN, one + three)))
        assert updated.candidate == anew.candidate
        assert (updated.score, updated.omega) == pytest.approx((anew.score, anew.omega))
    assert before.match(orl(2, 1)).accepted
    assert after.updated({1: [], 3: []}).people == 0


def test_one_face_under_two_names_is_a_tie():
    face = made_up(1)
    twins = [sample(1, made_up(2, face, 0.9)), sample(2, made_up(3, face, 0.9))]
    others = [sample(person, made_up(person + 10)) for person in range(3, 15)]
    match = Matcher(LEARNED, twins + others).match(face)
    assert (match.tie, match.accepted, {match.candidate, match.runner_up}) == (True, False, {1, 2})


@pytest.mark.parametrize("people", [1, 200])
def test_no_other_input_makes_up_for_a_low_plain_cosine(people):
    faces = [made_up(person) for person in range(people)]
    matcher = Matcher(LEARNED, (sample(*one) for one in enumerate(faces)), false_grant_rate=0.5)
    for seed in range(1000, 1020):
        dim = made_up(seed, faces[0], 0.49)
        match = matcher.match(replace(dim, embedding=dim.embedding / 3))
        assert match.score < match.omega
        assert matcher.match(made_up(seed, faces[0], 0.7)).accepted


def test_a_confirmed_capture_counts_only_once_a_model_vouches_for_it():
    face = made_up(1)
    other_light = made_up(2, face, 0.45)
    samples = [sample(1, face), sample(1, other_light, "confirmed")]
    assert not Matcher(LEARNED, samples).match(other_light).accepted
    assert Matcher(replace(LEARNED, vouched=frozenset([samples[1].id])), samples).match(other_light).accepted


def test_not_this_person_shuts_out_that_face_at_once_and_not_the_person():
    face = made_up(1)
    sibling = made_up(2, face, 0.7)
    enrolled = [sample(1, face)]
    assert Matcher(LEARNED, enrolled).match(made_up(3, sibling, 0.95)).accepted
    matcher = Matcher(LEARNED, [*enrolled, sample(1, sibling, "rejected")])
    assert not matcher.match(made_up(3, sibling, 0.95)).accepted
    assert matcher.match(made_up(4, face, 0.8)).accepted


def test_captures_without_an_enrolment_photo_enrol_nobody():
    samples = [sample(1, made_up(1), "confirmed"), sample(2, made_up(2), "rejected")]
    assert Matcher(replace(LEARNED, vouched=frozenset([samples[0].id])), samples).people == 0


def test_a_damaged_description_matches_nobody_and_harms_nobody():
    damaged = replace(made_up(1), embedding=np.full(128, np.nan, np.float32))
    matcher = Matcher(LEARNED, [sample(1, damaged), sample(2, made_up(2))])
    assert not matcher.match(damaged).accepted
    assert matcher.match(made_up(2)).accepted


def test_a_face_read_with_other_features_is_refused():
    with pytest.raises(Refusal, match="other features"):
        Matcher(LEARNED, [sample(1, made_up(1))]).match(orl(1, 1))


def test_the_shortlist_finds_what_a_full_comparison_finds():
    space = BUILT_IN.space
    templates = space.project([orl(person, photo) for person in range(1, 41) for photo in (1, 2)])
    probes = space.project([orl(person, 3) for person in range(1, 13)])
    cosines = probes[:, space.blocks[0]] @ templates[:, space.blocks[0]].T
    found = Gallery(space, templates).compare(probes)
    ranked = -np.sort(-cosines, axis=1)
    assert found.candidates[:, 0].tolist() == cosines.argmax(axis=1).tolist()
    assert found.inputs[:, 0, -3] == pytest.approx(ranked[:, 0] - ranked[:, 1:11].mean(axis=1), abs=0.01)


def test_a_model_survives_storage_exactly():
    model = replace(BUILT_IN, vouched=frozenset([7]), studied=frozenset([7, 2**40]))
    loaded, samples = Model.from_bytes(model.to_bytes()), orl_samples((1, 2), (1, 2))
    assert (loaded.vouched, loaded.studied, loaded.method) == (model.vouched, model.studied, "anfis")
    assert Matcher(loaded, samples).match(orl(1, 3)) == Matcher(model, samples).match(orl(1, 3))


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda _: b"no model",
        lambda good: good[:9000],
        lambda good: good[:9000] + bytes(99) + good[9099:],
    ],
)
def test_a_damaged_model_is_refused(damage):
    with pytest.raises(Refusal, match="damaged"):
        Model.from_bytes(damage(BUILT_IN.to_bytes()))


def test_a_face_must_be_clearly_nearer_the_person_than_a_marked_face():
    face = made_up(1)
    matcher = Matcher(LEARNED, [sample(1, face), sample(1, made_up(2, face, 0.98), "rejected")])
    assert matcher.match(face).marked
