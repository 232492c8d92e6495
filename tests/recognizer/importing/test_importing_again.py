from datetime import date

import pytest
from commands import Commands
from enrolled import change, holders
from sites import orl_jpeg
from staff_lists import actions, photo_folder, run

from recognizer.people.erase import erase_person
from shared.access.validity import end_of
from shared.operations.credentials import add_badge, change_credential
from shared.operations.edits import Edit
from shared.operations.people import change_person, remove_photo
from shared.store.people import people, samples, taken_away
from shared.store.people.credentials import credentials_of
from shared.store.people.directory import count_people, listed


def ada(badge="0004521", groups="Everyone;Lab", ends="2040-12-31", suspended="no", who="A1,Ada Dot"):
    return f"id,name,groups,ends,badge,suspended,consent\n{who},{groups},{ends},{badge},{suspended},yes\n"


def everything(store):
    [person] = people.people_with_staff_ids(store)
    return listed(store, person), credentials_of(store, person.id)


TAKINGS = {
    "suspension": lambda store, person: change(store, person, suspended=True),
    "badge replaced": lambda store, person: change(store, person, badge="7002"),
    "badge removed": lambda store, person: change(store, person, badge=None),
    "badge lost": lambda store, person: change_credential(store, 1, Edit({"state": "lost"}), "test"),
    "group": lambda store, person: change(store, person, groups=[1]),
    "end": lambda store, person: change(store, person, ends=end_of(date(2020, 1, 1))),
    "photo": lambda store, person: remove_photo(store, person.id, 1, "test"),
    "face": lambda store, person: erase_person(store, person.id, "test", face_only=True),
}


@pytest.mark.parametrize("remembered", [True, False], ids=["imported here", "imported by 0.1.0"])
@pytest.mark.parametrize("take", TAKINGS)
def test_the_same_list_gives_back_nothing(store, tmp_path, take, remembered):
    photos = photo_folder(tmp_path, {"A1": 2})
    run(store, ada(), photos)
    TAKINGS[take](store, people.pick_person(store, "A1"))
    if not remembered:
        store.execute("DELETE FROM imported_rows")
        store.execute("DELETE FROM taken_away")
        taken_away.remember_taken(store, 1, taken_away.ANYTHING)
    before = everything(store)
    for _ in range(2):
        assert run(store, ada(), photos).rows[0].changes == []
    assert everything(store) == before


@pytest.mark.parametrize(
    "newer",
    [
        {"suspended": "yes"},
        {"badge": "7002"},
        {"badge": "none"},
        {"groups": "Everyone"},
        {"ends": "2030-01-01"},
    ],
)
def test_an_older_list_gives_back_only_with_its_own_confirmation(store, newer):
    run(store, ada())
    first = everything(store)[0]
    assert actions(run(store, ada(**newer))) == ["update"]
    tightened = everything(store)
    for _ in range(2):
        assert list(run(store, ada()).rows[0].asks) == ["give_back"]
    assert everything(store) == tightened
    assert run(store, ada(), give_back=["a1"]).rows[0].widens
    assert everything(store)[0] == first
    assert (holders(store, "badge", "4521"), holders(store, "badge", "7002")) == ([first.person], [])


def test_what_staff_added_stays_when_another_item_of_the_cell_changes(store):
    run(store, ada() + "B1,Bea,Night,,,,\n")
    person = change(store, people.pick_person(store, "A1"), join=[3], leave=[2])
    add_badge(store, person.id, "9009", "test")
    run(store, ada(groups="Everyone;Lab;Roof", badge="7002"))
    assert listed(store, person).groups == ["Everyone", "Night", "Roof"]
    assert [bool(holders(store, "badge", card)) for card in ("4521", "7002", "9009")] == [False, True, True]


def test_a_move_to_another_department_leaves_the_old_one_even_if_it_was_renamed(store):
    run(store, "id,name,department\n1,Al,Lab\n")
    store.update("groups", 2, {"name": "Laboratory"})
    run(store, "id,name,department\n1,Al,Office\n")
    assert people.group_names_of(store, 1) == ["Everyone", "Office"]


def test_what_widens_access_is_shown_first(store):
    run(store, "id,name,ends\n1,Al,2030-01-01\n2,Bea,2030-01-01\n")
    report = run(store, "id,name,ends\n3,Cy,\n1,Al,2029-01-01\n2,Bea,2031-01-01\n", commit=False)
    assert [row.name for row in report.rows_by_urgency] == ["Bea", "Cy", "Al"]


@pytest.mark.parametrize("who", ["A1,Ada Dot", 'A9,"Dot, Ada"', "A1,Ada Dash"])
def test_an_erased_person_comes_back_only_with_a_confirmation(store, who):
    run(store, ada())
    erase_person(store, 1, "test")
    assert (actions(run(store, ada(who=who))), count_people(store)) == (["held"], 0)
    assert actions(run(store, ada(who=who), give_back=[who[:2]])) == ["add"]


def test_enrolling_a_folder_again_gives_back_no_person_photo_or_group(store, tmp_path):
    for name, face, photo in (("Al", 2, 1), ("Al", 2, 2), ("Bea", 6, 1)):
        (tmp_path / "staff" / name).mkdir(parents=True, exist_ok=True)
        (tmp_path / "staff" / name / f"{photo}.jpg").write_bytes(orl_jpeg(face, photo))
    site, enroll = Commands(store.home.path), ("enroll", "--consent", "form", "--group", "Everyone")
    site.text(*enroll, tmp_path / "staff")
    remove_photo(store, 1, 1, "test")
    site.text("person", "set", "Al", "--remove-group", "Everyone")
    erase_person(store, 2, "test")
    assert "was erased" in site.text(*enroll, tmp_path / "staff")
    assert (count_people(store), len(samples.samples_of(store, 1)), people.groups_of(store, 1)) == (1, 1, [])
    assert "Bea: enrolled" in site.text(*enroll, "--name", "Bea", tmp_path / "staff/Bea")


def test_a_reused_staff_id_is_held(store):
    run(store, "row-numbers-1.csv")
    [row] = run(store, "row-numbers-2.csv").rows
    assert (row.action, "belongs to Ada Dot" in row.problems[0]) == ("held", True)
    assert people.pick_person(store, "Ada Dot").suspended


@pytest.mark.parametrize("staff_id", ["A2", "00A1"])
def test_a_corrected_staff_id_makes_no_second_person(store, staff_id):
    run(store, ada())
    corrected = ada(who=f"{staff_id},Ada Dot", badge="")
    report = run(store, corrected, suspend_missing=True, most_missing=5)
    assert (actions(report), report.leavers, count_people(store)) == (["held"], [], 1)
    assert actions(run(store, corrected, commit=False, new_person=[staff_id])) == ["add"]
    assert actions(run(store, corrected, corrected=[staff_id])) == ["update"]
    assert people.pick_person(store, staff_id).id == 1


def test_a_card_that_lost_its_zeros_is_the_same_card(store):
    run(store, ada())
    assert actions(run(store, ada(badge="4521"))) == ["unchanged"]
    assert holders(store, "badge", "0004521")


def staff(numbers):
    return "id,name\n" + "".join(f"{number},Person {number}\n" for number in numbers)


def suspended(store):
    return [person.staff_id for person in people.people_with_staff_ids(store) if person.suspended]


def test_the_missing_are_suspended_in_one_step_unless_the_file_may_be_cut_off(store):
    run(store, staff(range(40)))
    assert "lacks 5 of 40" in run(store, staff(range(35)), suspend_missing=True).why_not_suspended
    assert "line 40" in run(store, staff(range(38)) + "38", suspend_missing=True).why_not_suspended
    run(store, staff(range(38)), suspend_missing=True, commit=False)
    assert suspended(store) == []
    assert run(store, staff(range(38)), suspend_missing=True).leavers_suspended == 2
    assert suspended(store) == ["38", "39"]

    run(store, staff(range(40)), give_back=["38"])
    assert suspended(store) == ["39"]
    assert run(store, staff(range(10)), suspend_missing=True, most_missing=29).leavers_suspended == 29


def test_the_command_names_each_confirmation_and_ends_with_its_summary(store, tmp_path):
    site, file = Commands(store.home.path), tmp_path / "staff.csv"
    run(store, ada(suspended="yes"))
    file.write_text(ada().replace(",yes", ",signed form"))
    lines = site.text("import", file, "--photos", photo_folder(tmp_path, {"stray": 2})).splitlines()
    assert "  Only with --give-back A1: suspension lifted" in lines
    assert "Photo that matched nobody: stray.jpg" in lines
    assert "--value 'consent:signed form=yes'" in lines[-2]
    assert lines[-1] == "0 to add, 1 to update, 0 unchanged. Nothing is saved until you add --commit."

    site.text("import", file, "--commit", "--give-back", "A1", "--value", "consent:signed form=yes")
    assert suspended(store) == []
    assert site.records("import-mapping") == [
        {"subject": "consent", "in_the_list": "signed form", "means": "yes"}
    ]
    assert site.records("import-mapping", "--value", "consent:Signed Form=") == []


@pytest.mark.parametrize("who", ["42,Jo Zero,", "0042,Jo Married,8001", "77,Jo Zero,8001"])
@pytest.mark.parametrize("leaving", ["terminated,", ",2020-01-31"])
def test_a_held_row_ends_access_when_two_of_id_name_and_badge_agree(store, who, leaving):
    run(store, "id,name,badge\n0042,Jo Zero,8001\n")
    assert actions(run(store, f"id,name,badge,status,ends\n{who},{leaving}\n")) == ["held"]
    jo = people.get_person(store, 1)
    assert (jo.name, jo.staff_id, bool(jo.suspended or jo.ends)) == ("Jo Zero", "0042", True)


@pytest.mark.parametrize("who", ["42,Al Other", "0042,Al Other", "77,Jo Zero"])
def test_a_held_row_that_may_be_someone_elses_says_who_keeps_their_access(store, who):
    run(store, "id,name\n0042,Jo Zero\n")
    [row] = run(store, f"id,name,status\n{who},terminated\n").rows
    assert "until you answer, this row does not end the access of Jo Zero" in row.problems
    assert not people.get_person(store, 1).suspended


def test_a_row_that_withdraws_consent_says_that_the_pin_now_works_alone(store):
    run(store, "id,name\n1,Bob\n")
    change_person(store, 1, Edit({"pin": "650281"}), "test")
    [row] = run(store, "id,name,declines face\n1,Bob,yes\n").rows
    assert row.changes == ["declines face: yes, so their PIN now works alone"]
