"""The accuracy targets on real faces, without the command line. benchmarks.accuracy goes through it."""

import random
from functools import cache

import numpy as np
import pytest
from faces import by_person, orl, orl_samples, sample

from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.rates import threshold_admitting
from recognizer.match.likeness import plain_similarities
from recognizer.match.matcher import Matcher
from recognizer.match.model import shipped_model
from recognizer.training.retrain import retrain
from shared.vision.model_files import find_models

LEARNED = shipped_model("learned")


@pytest.fixture(scope="module")
def face_in(models_folder):
    reader = PhotoReader(find_models(models_folder))
    return cache(lambda photo: reader.describe(reader.faces(photo)[0]))


@pytest.fixture(scope="module")
def lfw(data, face_in):
    """Enrolment samples, probes as (person, face), and strangers."""
    people = sorted(folder.name for folder in (data / "lfw-test/enroll").iterdir())

    def owned(part):
        return [(people.index(photo.parent.name), face_in(photo)) for photo in sorted(data.glob(part))]

    enrolled = by_person(sample(*one) for one in owned("lfw-test/enroll/*/*"))
    return (
        enrolled,
        owned("lfw-test/probes/*/*"),
        list(map(face_in, sorted(data.glob("lfw-test/strangers/*")))),
    )


def trained(samples, model):
    return Matcher(retrain(samples, model, "anfis", 0.001, lambda *_: None).model or model, samples)


def misses(own, threshold=None):
    """Of (person, match): at ω, or at another threshold."""
    passed = (lambda match: match.accepted) if threshold is None else (lambda match: match.score >= threshold)
    return sum(match.candidate != person or not passed(match) for person, match in own)


def test_orl_folds_with_the_built_in_features():
    own, strangers = [], []
    for first in (1, 11, 21, 31):
        outside = range(first, first + 10)
        inside = [person for person in range(1, 41) if person not in outside]
        matcher = trained(orl_samples(inside, range(1, 6)), shipped_model("built-in"))
        own += [(person, matcher.match(orl(person, photo))) for person in inside for photo in range(6, 11)]
        strangers += [matcher.match(orl(person, photo)) for person in outside for photo in range(1, 11)]
    assert misses(own, threshold_admitting([match.score for match in strangers], 0.01)) <= 0.04 * 600
    assert misses(own) <= 0.15 * 600
    assert sum(match.accepted for match in strangers) <= 2


def test_lfw_with_the_learned_features(lfw):
    enrolled, probes, faces = lfw
    matcher = trained(enrolled, LEARNED)
    own = [(person, matcher.match(face)) for person, face in probes]
    strangers = [matcher.match(face) for face in faces]
    assert misses(own, threshold_admitting([match.score for match in strangers], 0.001)) <= 0.014 * len(own)
    assert misses(own) <= 0.025 * len(own)
    assert sum(match.accepted for match in strangers) <= 2


@pytest.mark.parametrize("people", [1, 3])
def test_the_target_holds_for_a_tiny_site(lfw, people):
    enrolled, _, strangers = lfw
    let_in = 0
    for first in range(0, 5 * people, people):
        matcher = Matcher(LEARNED, [one for one in enrolled if first <= one.person < first + people])
        let_in += sum(matcher.match(face).accepted for face in strangers)
    assert let_in <= 0.001 * 5 * len(strangers)


@pytest.fixture(scope="module")
def london(data, face_in):
    """Each person's neutral and smiling face."""
    return [list(map(face_in, sorted(person.iterdir()))) for person in sorted((data / "london").iterdir())]


def test_the_target_holds_for_a_thousand_people(lfw, london):
    enrolled, probes, strangers = lfw
    crowd = strangers + [neutral for neutral, _ in london]
    matcher = Matcher(LEARNED, [sample(*one) for one in enumerate(crowd)])
    visitors = [one.description for one in enrolled] + [face for _, face in probes]
    assert matcher.people > 1000
    assert not any(matcher.match(face).accepted for face in visitors)


def test_london_halves_with_one_photo_each(london):
    own, let_in = [], 0
    for seed in range(20):
        inside = sorted(random.Random(seed).sample(range(102), 51))
        matcher = Matcher(LEARNED, [sample(person, london[person][0]) for person in inside])
        own += [(person, matcher.match(london[person][1])) for person in inside]
        outside = (face for person in range(102) if person not in inside for face in london[person])
        let_in += sum(matcher.match(face).accepted for face in outside)
    assert misses(own) <= 0.02 * len(own)
    assert let_in <= 0.002 * 20 * 102


def test_people_who_resemble_each_other_raise_omega_so_that_the_target_holds(london):
    similarities = plain_similarities([neutral for neutral, _ in london])
    varied = Matcher(LEARNED, []).omega
    omegas, let_in = [], 0
    for centre in range(102):
        circle = np.argsort(-similarities[centre])[:16]
        matcher = Matcher(LEARNED, [sample(int(person), london[person][0]) for person in sorted(circle[::2])])
        omegas.append(matcher.omega)
        let_in += sum(matcher.match(face).accepted for person in circle[1::2] for face in london[person])
    assert min(omegas) >= varied
    assert max(omegas) > varied + 0.05
    assert let_in <= 0.001 * 102 * 16
