import pytest
from commands import Commands
from enrolled import change, holders

from shared.errors import Refusal
from shared.operations.edits import Edit, EditConflict, plain
from shared.operations.groups import add_group
from shared.operations.people import add_person, change_people, change_person, person_fields
from shared.store.log import audit
from shared.store.people import people
from shared.store.people.credentials import card_numbers_of
from shared.store.people.directory import search_people
from shared.store.people.people import Person, pick_person


@pytest.fixture
def site(store):
    return Commands(store.home.path)


def add(store, *names):
    return [add_person(store, Person(name=name), None, "test") for name in names]


def test_an_old_form_undoes_no_change_of_a_colleague(store, site):
    [ann], lab = add(store, "Ann"), add_group(store, "Lab", "test").id
    form = person_fields(store, ann)
    site.text("person", "set", "Ann", "--ends", "2030-01-07 14:00", "--remove-group", "Everyone", "--suspend")
    change_person(store, ann.id, Edit(form | {"name": "Anne", "groups": [1, lab]}, plain(form)), "test")
    [saved] = site.records("person", "show", "Anne")
    assert (saved["ends"], saved["groups"], saved["suspended"]) == ("2030-01-07 14:00", ["Lab"], True)
    with pytest.raises(EditConflict, match='"name"'):
        change_person(store, ann.id, Edit(form | {"name": "Annie"}, plain(form)), "test")


def test_the_audit_trail_says_what_changed_and_names_nobody(store, site):
    site.text("person", "add", "Zebulon", "--ends", "2030-01-07")
    revision = audit.revision(store)
    site.text(
        "person", "set", "Zebulon", "--name", "Zed", "--ends", "none", "--group", "none", "--badge", "7001"
    )
    assert [row.detail for row in audit.changes_since(store, revision)] == [
        "name changed; ends: from 2030-01-07 to none; groups: from Everyone to none",
        "badge 1 issued",
    ]


def test_a_second_person_of_one_name_needs_a_staff_id(store):
    _, bea = add(store, "Ann", "Bea")
    for duplicate in (lambda: add(store, "ANN"), lambda: change(store, bea, name="ann")):
        with pytest.raises(Refusal, match="give a staff id"):
            duplicate()
    assert change(store, bea, name="Ann", staff_id="7").name == "Ann"


@pytest.mark.parametrize("name", ["\u200b", "\u200d\u2060", "\u3164", "\u00a0\ufeff", "\u0301", "\u2800"])
def test_a_name_that_shows_nothing_is_refused(store, name):
    with pytest.raises(Refusal, match="a name is needed"):
        add(store, name)


def test_names_are_found_and_sorted_without_their_accents(store):
    add(
        store, "Zoë", "Émile", "José Ibáñez", "Jürgen Müller-Punkt", "Łucja", "Wei Chen", "Cheng Li", "김민수"
    )

    def found(text):
        return [one.person.name.split()[0] for one in search_people(store, text).people]

    assert found("") == ["Cheng", "Émile", "José", "Jürgen", "Łucja", "Wei", "Zoë", "김민수"]
    assert [*map(found, ("jose", "Muller", "ibanez, j", "lucja", "민수"))] == [
        ["José"],
        ["Jürgen"],
        ["José"],
        ["Łucja"],
        ["김민수"],
    ]
    assert pick_person(store, "Chen", partly=True).name == "Wei Chen"
    with pytest.raises(Refusal, match="you may mean Wei Chen"):
        pick_person(store, "Chen")


def test_many_people_are_changed_at_once_or_none(store, site):
    everyone = add(store, "Al", "Bea", "Cy")
    add_group(store, "Lab", "test")
    assert site.text("person", "set-many", "Al", "Bea", "--add-group", "Lab") == "Changed 2 of 2 people.\n"
    site.text("person", "set", "Bea", "--starts", "2031-01-01")
    assert "because of Bea" in site.refusal("person", "set-many", "--in-group", "Lab", "--ends", "2030-01-01")
    assert people.get_person(store, 1).ends is None
    assert change_people(store, [person.id for person in everyone], {"leave": [2]}, "test") == 2


def test_a_person_has_several_badges_each_with_its_own_state(store, site):
    ann, bea = add(store, "Ann", "Bea")
    site.text("badge", "add", "Ann", "123:38527")
    site.text("badge", "add", "Ann", "7002", "--label", "fob", "--ends", "2030-01-07 14:00")
    assert card_numbers_of(store, ann.id) == {1: "8099455", 2: "7002"}
    assert "someone else has" in site.refusal("badge", "add", "Bea", "0x7B967F")

    site.text("badge", "lost", "0008099455")
    assert (holders(store, "badge", "8099455"), holders(store, "badge", "7002")) == ([], [ann])
    assert "reported lost" in site.refusal("person", "set", "Ann", "--badge", "8099455")
    site.text("badge", "found", "#1")
    site.text("badge", "returned", "8099455")
    site.text("badge", "add", "Bea", "8099455")
    assert "given out again" in site.refusal("badge", "found", "#1")
    assert holders(store, "badge", "123,38527") == [bea]
    shown = [(one["label"], one["state"], one["ends"]) for one in site.records("badge", "list", "Ann")]
    assert shown == [("…527", "returned", None), ("fob", "active", "2030-01-07 14:00")]


def test_declining_the_face_drops_a_pin_that_would_name_two_people(store):
    bea = add_person(store, Person(name="Bea", declines_face=True), None, "test", pin="402817")
    ann = add_person(store, Person(name="Ann"), None, "test", pin="402817")
    change(store, ann, declines_face=True)
    assert holders(store, "pin", "402817") == [bea]
    with pytest.raises(Refusal, match="cannot be used"):
        change(store, ann, pin="402817")
