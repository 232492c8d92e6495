import pytest
from enrolled import change, enrol, holders
from sites import orl_face
from staff_lists import actions, photo_folder, run

from recognizer.people.enrol import Enroller
from recognizer.people.erase import erase_person
from recognizer.site import Recognition
from shared.errors import Refusal
from shared.operations.people import add_person
from shared.store.people import people, samples
from shared.store.people.people import Person


def has_face(store, name):
    return samples.has_photos(store, people.pick_person(store, name).id)


def matches(recognition, face):
    return recognition.matcher.match(orl_face(face, 1).description).accepted


def test_only_a_plain_yes_enrols_a_face(store, tmp_path):
    photos = photo_folder(tmp_path, {f"C{number}": number + 1 for number in range(1, 9)})
    assert actions(run(store, "consent-words.csv", photos, consent="signed form")) == ["add"] * 8
    assert [number for number in range(1, 9) if has_face(store, f"C{number}")] == [1]
    assert holders(store, "badge", "7001008")[0].name == "Hal Dot"


@pytest.mark.parametrize(
    ("cell", "enrolled"),
    [("Ja", True), ("31.01.2020", True), ("01/02/2020", True), ("2999-01-01", False), ("1900-01-01", False),
     ("kieltäytyi", False), ("signed form", False), ("", False)],
)  # fmt: skip
def test_a_date_is_consent_but_no_wording_is_until_it_is_confirmed(store, tmp_path, cell, enrolled):
    run(store, f"id,name,consent\n1,Al,{cell}\n", photo_folder(tmp_path, {"1": 2}))
    assert has_face(store, "Al") == enrolled
    al = people.pick_person(store, "Al")
    assert bool(Enroller(store, "test").enrol(al, [orl_face(2, 2)]).added) == enrolled


def test_a_wording_is_confirmed_once(store, tmp_path):
    text, photos = "id,name,consent\n1,Al,Signed 2020-01-31\n", photo_folder(tmp_path, {"1": 2, "2": 6})
    [asked] = run(store, text, photos).values
    run(store, text, photos, mapping={"consent": {asked.value: "yes"}})
    run(store, text + "2,Bea,signed 2021-05-05\n", photos)
    assert has_face(store, "Al")
    assert has_face(store, "Bea")
    with pytest.raises(Refusal, match="cannot stand for consent"):
        run(store, text, mapping={"consent": {"declined": "yes"}})


@pytest.mark.parametrize(
    "withdrawal",
    [
        "consent-withdrawn.csv",
        "id,name,consent\nC1,Ada Dot,peruttu\n",
        "id,name,consent,ends\nC1,Ada Dot,no,soon\n",
    ],
    ids=["plain", "in an unknown wording", "in a row with an error"],
)
def test_a_withdrawal_stops_the_face_at_once_and_the_old_list_does_not_bring_it_back(
    store, tmp_path, withdrawal
):
    photos = photo_folder(tmp_path, {"C1": 2})
    run(store, "consent-words.csv", photos)
    running = Recognition.load(store)
    assert matches(running, 2)
    assert run(store, withdrawal).rows[0].face_stopped
    assert not matches(running := running.refreshed(store), 2)

    assert "give_back" in run(store, "consent-words.csv", photos).rows[0].asks
    assert not matches(Recognition.load(store), 2)
    run(store, "consent-words.csv", photos, give_back=["C1"])
    assert matches(running.refreshed(store), 2)


def test_a_face_that_was_stopped_can_be_erased(store):
    ann = change(store, enrol(store, "Ann", 2), consent="withdrawn by email")
    assert ann.declines_face
    with pytest.raises(Refusal, match="not a clear yes"):
        change(store, ann, declines_face=False)
    assert erase_person(store, ann.id, "test", face_only=True).photos == 3


def test_confirming_a_wording_resumes_the_faces_that_only_it_stopped(store):
    enrol(store, "Ann", 2, staff_id="1")
    change(store, enrol(store, "Bea", 6, staff_id="2"), declines_face=True)
    text = "id,name,consent\n1,Ann,by email\n2,Bea,by email\n"
    run(store, text)
    assert not matches(Recognition.load(store), 2)
    run(store, text, mapping={"consent": {"by email": "yes"}})
    assert [matches(Recognition.load(store), face) for face in (2, 6)] == [True, False]


@pytest.mark.parametrize(
    "note", ["declined", "Nein", "not signed", "pending", "will sign soon", "-", "#N/A", "no", "refusé", ""]
)
def test_no_other_way_enrols_a_face_on_a_refusal(store, note):
    with pytest.raises(Refusal, match="consent"):
        Enroller(store, "test").enrol(Person(name="Al", consent=note), [orl_face(2, 1)])
    al = add_person(store, Person(name="Al", consent=note), None, "test")
    assert "consent" in Enroller(store, "test").enrol(al, [orl_face(2, 1)]).refused[0].cause


def test_a_forms_number_is_no_refusal(store):
    assert Enroller(store, "test").enrol(Person(name="Al", consent="form no. 12"), [orl_face(2, 1)]).added
