"""Looking up where people have been takes a right of its own, and leaves a trace."""

import pytest
from commands import Commands
from dashboards import signed_in
from enrolled import enrol, visit
from other_systems import api_client
from sites import orl_face

from shared.reasons import Reason, Result
from shared.store.log import audit


@pytest.fixture
def ann(store):
    return enrol(store, "Annabel", 2)


@pytest.fixture
def old(store, ann):
    return visit(store, orl_face(2, 7), person=ann.id, days_ago=2, score=0.905, rule="Cleaners: nights")


def look_ups(store):
    rows = [row for row in audit.changes_since(store, 0) if row.action == "history looked up"]
    return [(row.actor, row.subject, row.subject_id) for row in rows]


@pytest.mark.parametrize("role", ["read-only", "guard"])
def test_without_the_right_nothing_says_who_passed_before_the_last_day(app, store, ann, old, role):
    staff = signed_in(app, store, role)
    paths = ["/", "/events", f"/events/{old}", "/review", "/review/grants", "/review/done"]
    seen = "".join(staff.client.get(path).text for path in paths) + staff.send("/events/export").text
    assert [
        part for part in ("Annabel", "Cleaners", f"/events/{old}/picture", "/people/1") if part in seen
    ] == []
    assert "Name not shown" in staff.reads("/events")
    assert f"/events/{old}" not in staff.page(f"/people/{ann.id}")
    refused = [
        *map(staff.client.get, (f"/events?person={ann.id}", "/events?who=Annabel", f"/events/{old}/picture")),
        staff.send("/events/export", person=ann.id),
        staff.send("/review/confirm", event=old, person=ann.id),
    ]
    assert [answer.status_code for answer in refused] == [403] * 5
    assert look_ups(store) == []


def test_a_shift_sees_the_last_day_and_every_open_alarm(store, guard, ann):
    recent = visit(store, orl_face(2, 7), person=ann.id, days_ago=0.9)
    photo = {"result": Result.DENIED, "reason": Reason.SUSPECTED_PHOTO, "alarm": True}
    alarm = visit(store, orl_face(2, 7), person=ann.id, days_ago=3, **photo)
    for event in recent, alarm:
        assert "Annabel" in guard.reads(f"/events/{event}")
        assert guard.client.get(f"/events/{event}/picture").status_code == 200
    guard.do("/alarms/acknowledge", event=alarm, note="It was Annabel's brother")
    assert "Annabel" not in guard.reads(f"/events/{alarm}")


@pytest.mark.parametrize("path", ["/events?person=1", "/events", "/events/1", "/review", "/review/grants"])
def test_with_the_right_each_look_up_is_audited_once(store, guard, ann, old, path):
    Commands(store.home.path).text("account", "set", "guard", "--history")
    assert "Annabel" in guard.reads("/")
    assert look_ups(store) == []
    for _ in range(2):
        assert "Annabel" in guard.reads(path)
    assert look_ups(store) == [("guard", "person", str(ann.id))]


def test_an_export_a_command_and_a_look_at_many_people_are_audited(app, store, ann, old):
    visit(store, person=enrol(store, "Bea", 6).id, days_ago=2)
    auditor = signed_in(app, store, "auditor")
    assert "Annabel" in auditor.send("/events/export", who="annabel").text
    auditor.page("/events")
    Commands(store.home.path).text("events", "--person", "Annabel")
    assert look_ups(store) == [
        ("auditor", "person", "1"),
        ("auditor", "event", ""),
        ("command line", "person", "1"),
    ]


def test_a_token_needs_the_scope_and_is_audited(app, store, ann, old):
    plain = api_client(app, store, ["events:read", "pictures:read"])
    for path in "/events", "/events/feed?after=0", f"/events/{old}":
        assert "Annabel" not in plain.get(f"/api/v1{path}").text
    for path in f"/events?person={ann.id}", f"/events/{old}/picture":
        assert plain.get(f"/api/v1{path}").status_code == 403
    allowed = api_client(app, store, ["events:read", "history:read"])
    assert "Annabel" in allowed.get(f"/api/v1/events?person={ann.id}").text
    assert look_ups(store) == [("token 2", "person", str(ann.id))]


def test_the_right_gives_a_receptionist_nothing(app, store, ann, old):
    receptionist = signed_in(app, store, "receptionist")
    Commands(store.home.path).text("account", "set", "receptionist", "--history")
    assert receptionist.client.get(f"/events?person={ann.id}").status_code == 403
