import io
import shutil
from itertools import combinations, permutations

import pytest
from commands import Commands
from other_systems import api_client, app_for
from staff_lists import run

from recognizer.describe.photo import PhotoReader
from recognizer.people.photos import read_albums
from recognizer.people.same_person import unmatched
from shared.store.people import samples
from shared.vision.model_files import find_models


@pytest.fixture(autouse=True)
def _learned(models_folder, monkeypatch):
    monkeypatch.setenv("FACEGATE_MODELS", str(models_folder))


@pytest.fixture
def london(data):
    return lambda person: sorted((data / "london" / person).iterdir())


def enroll(store, *words):
    return Commands(store.home.path).run("enroll", "--name", "Ann", "--consent", "form", *words)


def test_two_look_alikes_are_held_until_a_flag_confirms_them(store, london):
    both = [*london("099"), *london("100")]
    assert (enroll(store, *both).stdout.count("Held "), samples.samples_of(store, 1)) == (4, [])
    assert "enrolled with 4 photos" in enroll(store, "--same-person", *both).stdout


def test_a_look_alike_is_not_added_to_someone_by_command_or_api(store, london):
    enroll(store, *london("007"))
    enroll(store, *london("124"))
    assert "Held " in enroll(store, "--name", "#1", *london("124")).stdout
    api = api_client(app_for(store.home), store)

    def upload(query=""):
        photo = io.BytesIO(london("124")[0].read_bytes()), "a.jpg"
        return api.post(f"/api/v1/people/1/photos{query}", data={"photos": photo})

    assert "same_person=true" in upload().json["error"]
    assert len(samples.samples_of(store, 1)) == 2
    assert upload("?same_person=true").json["added"] == 1


def test_an_import_holds_a_look_alikes_photo_and_the_row_of_another_face(store, london, tmp_path):
    def imported(person, text="id,name,consent\n1,Ann,yes\n", **confirmed):
        shutil.copytree(london(person)[0].parent, tmp_path / person / "1", dirs_exist_ok=True)
        return run(store, text, tmp_path / person, **confirmed).rows[0]

    imported("007")
    assert (list(imported("124").asks), len(samples.samples_of(store, 1))) == (["same_person"], 2)
    reused = imported("001", "id,name,groups,consent\n1,Bea,Lab,yes\n", corrected=["1"])
    assert (reused.action, "do not show Ann" in reused.problems[0]) == ("held", True)
    assert imported("124", same_person=["1"]).changes == ["photos: +2"]


def test_few_true_photos_are_held(data, models_folder):
    folders = sorted((data / "lfw-test/enroll").iterdir())[:40]
    albums = read_albums(find_models(models_folder), [sorted(folder.iterdir()) for folder in folders])
    faces = [[photo.description for photo in album.photos] for album in albums]
    assert sum(len(unmatched(own, [], 0.001)) for own in faces) <= 0.05 * sum(map(len, faces))


def test_three_photos_that_match_only_together_are_kept(data, models_folder):
    reader = PhotoReader(find_models(models_folder))
    photos = data.glob("lfw-test/*/Angela_Bassett/*")
    faces = [reader.describe(reader.faces(photo)[0]) for photo in photos]
    hard = [
        three
        for three in combinations(faces, 3)
        if all(unmatched([one], [other], 0.001) for one, other in permutations(three, 2))
    ]
    assert hard
    assert not any(unmatched(three, [], 0.001) for three in hard)


def test_three_look_alikes_with_a_photo_each_are_all_held(london, models_folder):
    [album] = read_albums(find_models(models_folder), [[london(one)[0] for one in ("012", "041", "138")]])
    assert unmatched([photo.description for photo in album.photos], [], 0.001) == [0, 1, 2]
