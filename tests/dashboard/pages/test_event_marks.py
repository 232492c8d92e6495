"""The log's pages, export, API and command all say what became known about an event later."""

import csv
import io
import time

import pytest
from commands import Commands
from enrolled import enrol, visit
from other_systems import api_client, log_alarm, log_event
from sites import orl_face

from shared.access.entries import Entry, State
from shared.operations.doors import add_door
from shared.reasons import Reason, Result
from shared.store.log.entries import save_entries
from shared.store.log.events import note_lock_answer


def exported(staff, **filters):
    text = staff.send("/events/export", **filters).data.decode("utf-8-sig")
    return {int(row["event"]): row for row in csv.DictReader(io.StringIO(text))}


def test_a_grant_under_a_wrong_name_or_with_a_failed_lock_is_marked_everywhere(app, store, admin):
    ann, bea = enrol(store, "Ann", 2), enrol(store, "Bea", 6)
    right, denied_by_staff, renamed = (visit(store, orl_face(face, 7), person=ann.id) for face in (2, 38, 6))
    admin.do("/review/grants", event=right)
    admin.do("/review/reject", event=denied_by_staff, person=ann.id)
    admin.do("/review/confirm", event=renamed, person=bea.id)
    note_lock_answer(store, renamed, "failed")

    assert ["Wrong name" in admin.reads(f"/events/{one}") for one in (right, denied_by_staff, renamed)] == [
        False,
        True,
        True,
    ]
    assert "Granted, but the lock failed · confirmed as Bea" in admin.reads("/")
    assert "marked as not Ann Wrong name" in admin.reads("/events")
    rows = exported(admin)
    assert [(rows[one]["review"], rows[one]["lock"]) for one in (right, denied_by_staff, renamed)] == [
        ("confirmed as Ann", "sent"),
        ("marked as not Ann", "sent"),
        ("confirmed as Bea", "failed"),
    ]
    record = api_client(app, store).get(f"/api/v1/events/{renamed}").json
    assert (record["lock"], record["review"]) == (
        "failed",
        {"verdict": "confirmed", "person": {"id": bea.id, "name": "Bea"}},
    )
    line = Commands(store.home.path).text("events", "--last", 1)
    assert ("LOCK FAILED" in line, "confirmed as Bea" in line) == (True, True)


def test_a_miss_that_staff_confirmed_is_found_under_that_name_in_its_place(store, admin):
    ann, commands = enrol(store, "Ann", 2), Commands(store.home.path)
    first, miss, stranger = (
        visit(store, person=ann.id),
        visit(store, orl_face(2, 7)),
        visit(store, orl_face(38, 1)),
    )
    last = visit(store, orl_face(2, 6), person=ann.id)
    admin.do("/review/confirm", event=[miss, last], person=ann.id)
    admin.do("/review/reject", event=stranger, person=ann.id)
    assert list(exported(admin, who="ann")) == [last, miss, first]
    assert list(exported(admin, who="ann", result="denied")) == [miss]
    assert [one["event"] for one in commands.records("events", "--person", "Ann", "--last", 2)] == [
        miss,
        last,
    ]


@pytest.mark.parametrize(
    ("state", "age", "shown"),
    [
        (State.CALLING, 0, "waiting"),
        (State.CALLING, 100, "missed"),
        (State.ANSWERED, 0, "answered"),
        (State.NEEDS_CODE, 40, "expired"),
    ],
)
def test_a_wait_that_is_over_does_not_read_waiting(store, guard, state, age, shown):
    call = log_event(store, Result.WAITING, Reason.CALL, at=time.time() - age)
    save_entries(store, [Entry(id=call.id, door=1, person=None, state=state, since=call.at)])
    assert f"{shown.capitalize()}: call button" in guard.reads(f"/events/{call.id}")
    assert f"Front door {shown.capitalize()}" in guard.reads("/events")
    assert exported(guard)[call.id]["outcome"] == shown


def test_the_command_has_the_pages_filters(store):
    commands, yard = Commands(store.home.path), add_door(store, "Yard", "test").id
    commands.text("set", "time_zone", "Asia/Tokyo")
    nine = 1_614_556_800  # 1 March 2021, 09:00 in Tokyo
    early, denied = log_event(store, at=nine - 1), log_event(store, Result.DENIED, Reason.UNKNOWN, at=nine)
    alarm = log_alarm(store, door=yard, at=nine + 60)

    def found(*options):
        return [one["event"] for one in commands.records("events", *options)]

    assert found("--door", "front door") == [early.id, denied.id]
    assert (
        found("--result", "Denied")
        == found("--since", "2021-03-01 09:00", "--until", "2021-03-01 09:01")
        == [denied.id]
    )
    assert found("--result", "alarm") == [alarm.id]
    assert "not a date" in commands.refusal("events", "--since", "junk")


def test_an_acknowledgement_says_how_many_it_closed_and_who_was_first(store, admin, guard):
    first, second = log_alarm(store).id, log_alarm(store).id
    admin.do("/alarms/acknowledge", event=first, note="The wind")
    assert "1 alarm acknowledged. A colleague" in guard.do(
        "/alarms/acknowledge", event=[first, second], note="Cat"
    )
    assert "Administrator has already" in guard.refusal("/alarms/acknowledge", event=first, note="Cat")
