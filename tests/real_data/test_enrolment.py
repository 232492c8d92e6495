import shutil

import pytest
from commands import Commands
from enrolled import visit

from recognizer.describe.photo import PhotoReader
from recognizer.people import review
from recognizer.people.photos import read_for_enrolment
from recognizer.site import site_models
from shared.errors import Refusal
from shared.home import Home
from shared.store.opening import open_store


@pytest.fixture
def site(tmp_path, models_folder, monkeypatch):
    monkeypatch.setenv("FACEGATE_MODELS", str(models_folder))
    return Commands(tmp_path / "home")


@pytest.fixture(params=["learned", "built-in"])
def either_site(request, site):
    site.text("set", "features", request.param)
    return site


def enroll(site, name, *photos):
    return site.records("enroll", "--name", name, "--consent", "form", *photos)


def london(data, person):
    return sorted((data / "london" / person).iterdir())


def test_every_awkward_photo_matches_the_plain_one(either_site, data):
    enroll(either_site, "Ann", data / "awkward/ok/plain.jpg")
    assert {line["match"] for line in either_site.records("identify", data / "awkward/ok")} == {"Ann"}


def test_every_awkward_photo_matches_another_portrait(site, data):
    enroll(site, "Ann", data / "awkward/reference.jpg")
    assert {line["match"] for line in site.records("identify", data / "awkward/ok")} == {"Ann"}


def test_each_bad_file_is_named_and_the_good_ones_are_kept(either_site, data):
    *refusals, ann = enroll(either_site, "Ann", data / "awkward/refuse", data / "awkward/ok")
    assert [line["file"] for line in refusals] == sorted(map(str, (data / "awkward/refuse").iterdir()))
    assert "several faces" in refusals[-1]["refused"]
    assert ann["added"] == len(list((data / "awkward/ok").iterdir()))


def test_someone_elses_photo_in_a_folder_is_left_out_each_time(site, data):
    photos = [london(data, "002")[0], *london(data, "001")]
    for added in (2, 0):
        refusal, ann = enroll(site, "Ann", *photos)
        assert (refusal["file"], ann["added"]) == (str(photos[0]), added)


def test_faces_tell_two_people_of_one_name_apart(site, data):
    firsts = [enroll(site, "Ann", london(data, person)[0])[0]["id"] for person in ("001", "004")]
    seconds = [enroll(site, "Ann", london(data, person)[1])[0]["id"] for person in ("001", "004")]
    assert firsts == seconds == [1, 2]


def test_look_alikes_are_all_enrolled_but_not_a_second_folder_of_one_face(site, data, tmp_path):
    staff = tmp_path / "staff"
    for person in sorted((data / "london").iterdir())[:40]:
        (staff / person.name).mkdir(parents=True)
        shutil.copy(london(data, person.name)[0], staff / person.name)
    (staff / "again").mkdir()
    shutil.copy(london(data, "001")[1], staff / "again")
    *enrolled, refusal, _ = site.records("enroll", staff, "--consent", "form")
    assert [line["enrolled"] for line in enrolled] == [True] * 40
    assert 'already enrolled as "001"' in refusal["refused"]


def test_a_guard_cannot_confirm_a_stranger_as_someone(site, data):
    ann = enroll(site, "Ann", london(data, "001")[0])[0]["id"]
    with open_store(Home(site.home)) as store:
        reader = PhotoReader(site_models(store))
        hers, strangers = (
            visit(store, read_for_enrolment(reader, "", london(data, one)[1])) for one in ("001", "004")
        )
        assert review.confirm(store, hers, ann, "guard")
        with pytest.raises(Refusal, match="quite unlike"):
            review.confirm(store, strangers, ann, "guard")
