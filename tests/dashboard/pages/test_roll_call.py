import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from commands import Commands
from dashboards import signed_in
from other_systems import api_client, log_event

from shared.operations import roll_call
from shared.operations.passes import NewPass, end_pass, issue_pass
from shared.operations.people import add_person
from shared.operations.reviews import save_review
from shared.operations.settings import change_site
from shared.reasons import Reason, Result
from shared.store.log import audit
from shared.store.people.people import Person

MINUTE, HOUR = 60, 3600


def person(store, name, came_in=None, **event):
    added = add_person(store, Person(name=name, declines_face=True), None, "test").id
    if came_in is not None:
        log_event(store, person=added, at=time.time() - came_in, **event)
    return added


def listed(store):
    return {one.name: one.ticked_by for one in roll_call.read_roll_call(store, "test").people}


def fire_alarm(store, ago=0):
    log_event(store, Result.NOTICE, Reason.FIRE_CONTACT, alarm=True, at=time.time() - ago)


def test_it_lists_everyone_who_may_be_inside_once_and_by_name(store):
    zoe = person(store, "Zoë", 2 * HOUR)
    log_event(store, reason=Reason.BADGE, person=zoe)
    person(store, "Émile", HOUR, result=Result.RECOGNIZED)
    person(store, "Refused", HOUR, result=Result.DENIED)
    person(store, "Last week", 7 * 24 * HOUR)
    person(store, "At home")
    save_review(store, log_event(store, person=zoe).id, "confirmed", person(store, "Misnamed"), "gus")
    for name, starts in (("Escorted", None), ("Gone", None), ("Next year", datetime(2099, 1, 1))):  # noqa: DTZ001
        issued = issue_pass(store, NewPass(name=name, host=zoe, doors=[1], starts=starts), "t", any_door=True)
        if name == "Gone":
            end_pass(store, issued.visitor_pass.visitor.id, "test")
    for reason in (Reason.MANUAL, Reason.APPROVED, Reason.LOCK_TEST):
        log_event(store, reason=reason)
    store.execute(
        "UPDATE unlocks SET lock = 'failed' WHERE event = ?", [log_event(store, reason=Reason.MANUAL).id]
    )

    found = roll_call.read_roll_call(store, "test")
    assert [(one.name, one.host, one.door) for one in found.people] == [
        ("Émile", None, "Front door"),
        ("Escorted", "Zoë", None),
        ("Misnamed", None, "Front door"),
        ("Zoë", None, "Front door"),
    ]
    assert found.people[-1].entered_at > time.time() - HOUR
    assert found.unnamed_entries == 2


@pytest.mark.parametrize(
    ("now", "expected"), [("2030-01-08 00:30", ["Night"]), ("2030-01-07 23:30", ["Early", "Night"])]
)
def test_it_has_the_whole_day_and_a_night_shift_after_midnight(store, monkeypatch, now, expected):
    def at(text):
        return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("Asia/Tokyo")).timestamp()

    change_site(store, "test", time_zone="Asia/Tokyo")
    for name, came_in in (("Early", "07 00:10"), ("Night", "07 18:00"), ("Yesterday", "06 23:50")):
        log_event(store, person=person(store, name), at=at(f"2030-01-{came_in}"))
    monkeypatch.setattr(time, "time", lambda: at(now))
    assert list(listed(store)) == expected


def test_a_tick_ends_with_a_new_entry_a_later_emergency_or_its_age(store):
    def ticked(ago):
        roll_call.tick_off(store, ann, "gus")
        store.execute("UPDATE roll_call_ticks SET at = at - ?", [ago])
        return listed(store)["Ann"] == "gus"

    ann = person(store, "Ann", 6 * HOUR)
    assert [ticked(3 * HOUR), ticked(5 * HOUR)] == [True, False]
    fire_alarm(store)
    assert [ticked(5 * MINUTE), ticked(20 * MINUTE), ticked(0)] == [True, False, True]
    log_event(store, person=ann)
    assert listed(store) == {"Ann": None}


def test_the_page_the_command_and_the_api_share_the_ticks(app, guard, store):
    ann, bob = person(store, "Ann Müller", HOUR), person(store, "<b>Bob</b>", HOUR)
    person(store, "Cy Tailgater")
    api, commands = api_client(app, store), Commands(store.home.path)
    assert "Ann Müller is accounted for" in guard.do("/roll-call/tick", person=ann)
    assert api.put(f"/api/v1/roll-call/ticks/{bob}").status_code == 204
    assert "0 of 3 missing" in commands.text("roll-call", "--tick", "tailgater")
    people = api.get("/api/v1/roll-call").json["people"]
    assert [one["ticked_by"] for one in people] == ["token 1", "guard", "command line"]
    assert "<b>Bob" not in guard.page("/roll-call")

    assert "Ann Müller" in commands.text("roll-call", "--untick", "muller", "--missing")
    for query in ({"missing": 1}, {"q": "muller"}):
        text = guard.reads("/roll-call", **query)
        assert ("1 missing of 3" in text, "Ann Müller" in text, "Bob" in text) == (True, True, False)
    assert "nobody is named" in commands.refusal("roll-call", "--start-again", "--tick", "Dora")
    assert listed(store)["<b>Bob</b>"]
    assert api.put("/api/v1/roll-call/ticks/99").status_code == 404
    assert api.delete("/api/v1/roll-call/ticks").status_code == 204
    assert listed(store) == {"<b>Bob</b>": None, "Ann Müller": None}


def test_reception_sees_it_only_in_an_emergency_and_each_reader_is_audited(app, store):
    ann, reception = person(store, "Ann", HOUR), signed_in(app, store, "receptionist")
    Commands(store.home.path).text("door", "set", "1", "--evacuation")
    fire_alarm(store, ago=5 * HOUR)
    assert reception.client.get("/roll-call").status_code == 403
    assert reception.send("/roll-call/tick", person=ann).status_code == 403
    fire_alarm(store)
    before = audit.revision(store)
    assert 'href="/roll-call"' in reception.page("/visitors")
    assert ["Ann" in reception.reads("/roll-call") for _ in range(2)] == [True, True]
    assert [(row.actor, row.detail) for row in audit.changes_since(store, before)] == [
        ("receptionist", "the roll call")
    ]


def test_a_site_with_no_emergency_doors_or_visitors_has_none_in_its_menu(guard, store):
    assert "Roll call" not in guard.reads("/")
    Commands(store.home.path).text("door", "set", "1", "--evacuation")
    assert "Roll call" in guard.reads("/")
