"""Test photos stay apart from the others, and have no say in what is learned or chosen."""

import numpy as np
from numpy.testing import assert_allclose

from recognizer.evaluation.papers import lee, sharma, yoo
from recognizer.evaluation.papers.faces import Faces

PEOPLE = np.repeat(np.arange(40), 10)


def vectors(people, noise=1.0):
    random = np.random.default_rng(0)
    return random.normal(size=(people.max() + 1, 20))[people] + random.normal(0, noise, (len(people), 20))


def test_everyone_is_a_stranger_in_one_fold_and_enrols_their_first_five_photos_in_the_others():
    strangers = []
    for enrolled, probes in sharma.folds(PEOPLE):
        assert (len(enrolled), len(probes), len({*enrolled, *probes})) == (150, 250, 400)
        assert set(enrolled % 10) == {0, 1, 2, 3, 4}
        strangers += sorted(set(PEOPLE) - set(PEOPLE[enrolled]))
    assert strangers == list(range(40))


def test_other_probes_change_nothing_of_the_rehearsal_that_omega_comes_from():
    people = PEOPLE[:120]
    x, (enrolled, probes) = vectors(people), next(sharma.folds(people))
    other = x.copy()
    other[probes] = x[probes[::-1]] * 3
    first, second = (sharma.run_fold("PCA-ANFIS", v, people, enrolled, probes) for v in (x, other))
    for reading in sharma.READINGS:
        assert_allclose(first[reading].rehearsal.impostor, second[reading].rehearsal.impostor)
        assert not np.allclose(first[reading].trials.impostor, second[reading].trials.impostor)


def test_lees_halves_are_different_photos_of_the_same_people():
    halves = list(lee.random_halves(PEOPLE, 15))
    for training, test in halves:
        assert len({*training, *test}) == 150
        assert list(PEOPLE[training]) == list(PEOPLE[test])
    assert len({tuple(training) for training, _ in halves}) == lee.REPEATS


def test_yoos_splits_are_five_three_and_two_with_copies_on_one_side():
    album = [np.full((2, 2), level, np.uint8) for level in (0, 1, 2, 3, 4, 5, 6, 7, 8, 3)]
    faces = Faces.by_person([album] * 15)
    for split in yoo.splits_of(faces):
        sides = split.training, split.validation, split.test
        assert [set(np.bincount(faces.people[side])) for side in sides] == [{5}, {3}, {2}]
        assert sorted(np.concatenate(sides)) == list(range(150))
        assert all(list(side[side % 10 == 3] + 6) == list(side[side % 10 == 9]) for side in sides)


def test_yoos_networks_are_the_same_whatever_the_test_photos_are():
    people = PEOPLE[:60]
    photos = np.arange(60).reshape(6, 10)
    split = yoo.Split(photos[:, :5].ravel(), photos[:, 5:8].ravel(), photos[:, 8:].ravel())
    x = vectors(people, noise=2)
    spoiled = x.copy()
    spoiled[split.test] = 100
    first, second = (yoo.run_split(v, people, split, ("linear",), {"clean": x}) for v in (x, spoiled))
    assert first == second
    assert 100 / 6 < first[yoo.CHOSEN, "clean"] < 100
