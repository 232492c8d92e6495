import io

import cv2
import pytest
from enrolled import enrol
from sites import orl_face, orl_jpeg

from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.orl import orl_photo
from recognizer.people import enrol as enrolling
from recognizer.people.enrol import Enroller
from recognizer.people.photos import picture_of, read_for_enrolment
from shared.errors import Refusal
from shared.operations.groups import add_group, remove_group
from shared.operations.people import add_person
from shared.store.people import people, samples
from shared.store.people.directory import count_people
from shared.store.people.people import Person
from shared.store.site.settings import read_site
from shared.vision.picture import encode_jpeg


def by_name(store, name, face, photos, groups=None, **details):
    given = Person(name=name, consent="signed form", **details)
    return Enroller(store, "test").enrol_by_name(given, [orl_face(face, one) for one in photos], groups)


def test_a_new_person_gets_their_photos_and_the_default_group(store):
    ann = enrol(store, "Ann", 2)
    stored = samples.samples_of(store, ann.id)
    assert [sample.origin for sample in stored] == ["enrolment"] * 3
    assert picture_of(samples.crop_of(store, stored[0].id)) == orl_face(2, 1).crop.surroundings
    assert people.groups_of(store, ann.id) == [read_site(store).default_group]


def test_with_the_default_group_removed_a_new_person_joins_none(store):
    remove_group(store, read_site(store).default_group, "test")
    assert people.groups_of(store, enrol(store, "Ann", 2).id) == []


def test_no_photo_is_added_twice(store):
    first = by_name(store, "Ann", 2, [1, 1, 2])
    again = by_name(store, " ANN ", 2, [1, 2, 3])
    assert (first.added, again.added, again.already) == (2, 1, 2)
    assert again.person.id == first.person.id


def test_new_photos_of_a_known_name_go_to_that_person_who_keeps_their_groups(store):
    ann, night = enrol(store, "Ann", 2), add_group(store, "Night", "test")
    assert by_name(store, "Ann", 2, [7], [night.id]).person.id == ann.id
    assert len(people.groups_of(store, ann.id)) == 2


def test_a_namesake_is_never_taken_for_the_enrolled_person(store):
    ann = enrol(store, "Ann", 2)
    with pytest.raises(Refusal, match="may or may not show"):
        by_name(store, "Ann", 38, [1, 2])
    assert by_name(store, "Ann", 38, [1, 2], staff_id="007").is_new
    assert by_name(store, "Ann", 2, [4], id=ann.id).person == ann
    assert len(samples.samples_of(store, ann.id)) == 4


@pytest.mark.parametrize("photos", [[1], [4, 5, 6]], ids=["the same file", "other photos"])
def test_one_face_under_a_second_name_is_caught(store, photos):
    enrol(store, "Ann", 2)
    second = by_name(store, "Bea", 2, photos)
    assert second.person is None
    assert all('already enrolled as "Ann"' in refused.cause for refused in second.refused)
    assert (len(second.refused), count_people(store)) == (len(photos), 1)


def test_someone_added_without_photos_gets_them_unless_they_decline(store):
    ann = add_person(store, Person(name="Ann", consent="form"), None, "test")
    add_person(store, Person(name="Bea", declines_face=True), None, "test")
    assert by_name(store, "Ann", 2, [1]).person.id == ann.id
    assert "declined" in by_name(store, "Bea", 6, [1]).refused[0].cause
    assert count_people(store) == 2


def test_a_staff_id_with_another_name_is_refused(store):
    enrol(store, "Ann", 2, staff_id="A1")
    with pytest.raises(Refusal, match="belongs to Ann"):
        by_name(store, "Bea", 6, [1], staff_id="a1")


def test_photos_past_the_limit_are_named(store, monkeypatch):
    monkeypatch.setattr(enrolling, "MOST_PHOTOS", 2)
    enrolment = by_name(store, "Ann", 2, [1, 2, 3])
    assert (enrolment.added, [refused.label for refused in enrolment.refused]) == (2, ["2/3"])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda face: cv2.GaussianBlur(face, (0, 0), 3.5), "blurred"),
        (lambda face: cv2.resize(face, None, fx=0.35, fy=0.35, interpolation=cv2.INTER_AREA), "too small"),
        (lambda face: cv2.hconcat([face, orl_photo(2, 2)]), "several faces"),
    ],
)
def test_a_photo_that_would_match_others_is_refused_with_its_cause(spoil, cause):
    with pytest.raises(Refusal, match=cause):
        read_for_enrolment(PhotoReader(None), "photo", io.BytesIO(encode_jpeg(spoil(orl_photo(2, 1)))))


def test_a_file_and_an_upload_of_it_are_one_photo(tmp_path):
    (file := tmp_path / "ann.jpg").write_bytes(orl_jpeg(2, 1))
    assert read_for_enrolment(PhotoReader(None), "ann", file).digest == orl_face(2, 1).digest
