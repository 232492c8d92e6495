from faces import made_up, orl, orl_samples

from recognizer.match.continuity import may_be_one_face, surely_one_face, surely_same
from recognizer.match.likeness import DuplicateFinder, is_unlike, odd_ones_out
from recognizer.match.model import shipped_model


def photos_of(seed, count, cosine=0.8):
    return [made_up(seed * 1000 + number + 1, made_up(seed), cosine) for number in range(count)]


def test_the_photo_of_someone_else_is_the_odd_one_out():
    assert odd_ones_out([made_up(9), *photos_of(1, 2)]) == [0]
    assert odd_ones_out(photos_of(1, 3)) == odd_ones_out(photos_of(1, 1)) == odd_ones_out([]) == []


def test_with_no_majority_no_photo_is_trusted():
    assert odd_ones_out(photos_of(1, 2) + photos_of(2, 2)) == [0, 1, 2, 3]


def test_a_capture_is_unlike_someone_else_but_not_a_poor_likeness_of_the_person():
    assert is_unlike(made_up(9), photos_of(1, 3))
    assert not is_unlike(made_up(9, made_up(1), 0.5), photos_of(1, 3))
    assert not is_unlike(made_up(9), [])


def test_a_duplicate_is_found_within_a_large_batch_and_a_look_alike_is_not():
    finder = DuplicateFinder(shipped_model("learned"), [])
    for person in range(1, 150):
        assert finder.duplicate_of([made_up(person)]) is None
        finder.add(person, [made_up(person)])
    assert [finder.duplicate_of(photos_of(person, 1)) for person in (1, 149)] == [1, 149]
    assert finder.duplicate_of(photos_of(7, 1, cosine=0.56)) is None


def test_texture_finds_a_duplicate_too():
    finder = DuplicateFinder(shipped_model("built-in"), orl_samples(range(1, 13), range(1, 6)))
    assert finder.duplicate_of([orl(2, photo) for photo in range(6, 11)]) == 2
    assert all(finder.duplicate_of([orl(person, 1), orl(person, 2)]) is None for person in range(13, 41))


def test_between_possibly_and_surely_one_face():
    face = made_up(1)
    others = [made_up(2, face, 0.1), made_up(3, face, 0.55), made_up(4, face, 0.9)]
    assert [may_be_one_face(face, other) for other in others] == [False, True, True]
    assert [surely_one_face(face, other) for other in others] == [False, False, True]
    assert surely_same([face, *others])[0].tolist() == [True, False, False, True]
    assert not may_be_one_face(face, orl(1, 1))
