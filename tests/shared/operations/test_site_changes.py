"""Commands, pages and the API make the same changes, and the audit trail tells them in words."""

from datetime import date

import pytest
from commands import Commands
from other_systems import api_client, app_for

from shared.errors import Refusal
from shared.operations import cameras, groups, holidays
from shared.operations import doors as door_operations
from shared.operations.edits import Edit
from shared.operations.schedules import add_schedule
from shared.operations.settings import change_settings
from shared.reports.audit_trail import audit_rows
from shared.store.log import audit
from shared.store.site import access, doors
from shared.store.site.holidays import all_holidays, holiday_days


def trail(store, since=1):
    rows = audit_rows(store, audit.changes_since(store, since))
    return [" | ".join(filter(None, (row.action, row.kind, row.name, row.detail))) for row in rows]


def by_commands(store):
    run = Commands(store.home.path).succeed
    run("door", "add", "Yard")
    run("schedule", "set", "Late", "mon-fri 6-10pm")
    run("door", "set", "Yard", "--mode", "guard", "--unlocked-during", "Late")
    run("door", "wire", "Yard", "--lock", "tasmota", "--address", "relay.invalid", "--password", "s3cret")
    run("cameras", "set", "Yard camera", "--source", "rtsp://ann:s3cret@camera.invalid/s3cret")
    run("group", "add", "Crew")
    run("group", "rename", "Crew", "Cleaners")
    run("rule", "add", "Cleaners", "Front door", "Yard", "--schedule", "Late")
    run("holiday", "add", "2030-12-24", "Winter", "--until", "2031-01-02", "--yearly")
    run("set", "keep_events_days", "1,000")
    run("cameras", "remove", "Yard camera")
    run("door", "remove", "Yard", "--yes")
    run("group", "remove", "Cleaners")


def by_api(store):
    client = api_client(app_for(store.home), store)

    def call(method, path, **body):
        answer = client.open(f"/api/v1{path}", method=method, json=body)
        assert answer.status_code < 300, answer.text
        assert "ann:s3cret" not in answer.text
        assert '"s3cret"' not in answer.text
        return answer.json

    camera = call("POST", "/doors", name="Yard")["camera"]
    call("POST", "/schedules", name="Late", hours="mon-fri 6-10pm")
    call("PATCH", "/doors/2", mode="guard", unlocked_during=1)
    call("PATCH", "/doors/2/wiring", lock="tasmota", address="relay.invalid", password="s3cret")
    call("PATCH", f"/cameras/{camera}", source="rtsp://ann:s3cret@camera.invalid/s3cret")
    call("POST", "/groups", name="Crew")
    call("PATCH", "/groups/2", name="Cleaners")
    call("POST", "/rules", group=2, doors=[1, 2], schedule=1)
    call("POST", "/holidays", day="2030-12-24", name="Winter", last_day="2031-01-02", yearly=True)
    call("PATCH", "/settings", keep_events_days=1000)
    assert "cannot be unlocked until you add a camera" in call("DELETE", f"/cameras/{camera}")["with_it"][0]
    call("DELETE", "/doors/2")
    call("DELETE", "/groups/2")


@pytest.mark.parametrize("interface", [by_commands, by_api])
def test_each_interface_makes_the_same_changes_and_the_trail_tells_them(store, interface):
    interface(store)
    assert [row for row in trail(store) if "| token" not in row] == [
        "added | door | Yard",
        "added | camera | Yard camera | door: Yard; drives the lock: yes",
        "added | schedule | Late | hours: mon-fri 18:00-22:00",
        "changed | door | Yard | mode: from normal to guard; held unlocked during: from never to Late",
        "changed | door | Yard | lock: from none to tasmota; address: from none to http://relay.invalid;"
        " password set",
        "changed | camera | Yard camera | source: from none to rtsp://camera.invalid;"
        " source's path or login set",
        "added | group | Crew",
        "changed | group | Cleaners | name: from Crew to Cleaners",
        "added | rule | Cleaners at Front door | during Late",
        "added | rule | Cleaners at Yard | during Late",
        "added | holiday | 24 Dec to 2 Jan, every year",
        "changed | site | keep events days: from 365 to 1000",
        "removed | camera | Yard camera | door: Yard; drove the lock: yes",
        'removed | door | Yard | the rule "Cleaners: Late"',
        'removed | group | Cleaners | the rule "Cleaners: Late" at Front door',
    ]


def test_rows_of_the_first_release_read_in_words_too(store):
    add_schedule(store, "Late", "mon 18-22", "test")
    since = audit.revision(store)
    for row in (
        ("added", "account", 2, "gus, guard"),
        ("removed", "account", 2),
        ("changed", "site", "", "model = 0"),
        ("changed", "door", 1, "unlocked_during = 1, liveness_waived = True, wiring"),
        ("added", "rule", 5, "group 1, door 1, schedule None"),
        ("changed", "person", 7, "groups = [1, 9]"),
    ):
        audit.record(store, "test", *row)
    assert trail(store, since)[1:] == [
        "removed | account | gus",
        "changed | site | model: the shipped one",
        "changed | door | Front door | unlocked during: Late, liveness waived: yes, wiring",
        "added | rule | Everyone, Front door",
        "changed | person | groups: Everyone, group 9",
    ]


def test_removing_a_group_says_what_goes_with_it(store):
    run = Commands(store.home.path)
    run.succeed("person", "add", "Ann", "--declines-face")
    assert run.text("group", "remove", "everyone") == (
        'Removed "Everyone", and with it 1 membership; the rule "Everyone: any time" at Front door;'
        " its place as the group that new people join.\n"
    )


def test_a_rule_for_several_doors_is_added_whole_or_not_at_all_and_never_twice(store):
    yard = door_operations.add_door(store, "Yard", "test").id
    with pytest.raises(Refusal, match="no such door"):
        groups.add_rule(store, 1, [yard, 99], None, "test")
    assert len(access.all_rules(store)) == 1
    groups.add_rule(store, 1, [1, yard, yard], None, "test")
    assert [rule.door for rule in access.all_rules(store)] == [1, yard]


def test_a_new_camera_takes_over_a_lock_that_nothing_drives(store):
    cameras.revoke_node(store, doors.all_nodes(store)[0].id, "test")
    first, _ = (cameras.add_camera(store, 1, {"name": name}, "test") for name in "AB")
    assert doors.get_door(store, 1).lock_node == first.id


def test_a_yearly_range_runs_over_new_year_and_one_day_can_be_taken_out(store):
    holidays.add_holiday(store, date(2030, 12, 30), "Break", "test", last_day=date(2031, 1, 1), yearly=True)
    holidays.make_ordinary(store, date(2040, 12, 31), "test")
    days = [f"{day}" for day in holiday_days(store, date(2040, 6, 1))]
    assert days[3:] == ["2040-01-01", "2040-12-30", "2041-01-01", "2041-12-30", "2041-12-31"]
    with pytest.raises(Refusal, match="before the first"):
        holidays.add_holiday(store, date(2030, 5, 2), "Break", "test", last_day=date(2030, 5, 1))


@pytest.mark.parametrize(("country", "region"), [("de-by", ""), ("Germany", "bayern"), ("DEU", "BY")])
def test_a_countrys_calendar_holds_in_any_year(store, country, region):
    for _ in range(2):
        holidays.add_calendar(store, country, "test", region)
    assert [one.calendar for one in all_holidays(store)] == ["DE-BY"]
    days = holiday_days(store, date(2038, 1, 1))
    # Easter 2038 is on 25 April, and only some states keep Epiphany.
    assert (days[date(2038, 4, 26)], days[date(2038, 1, 6)]) == ("Easter Monday", "Epiphany")
    assert date(2038, 4, 27) not in days


@pytest.mark.parametrize(("typed", "cause"), [(["Atlantis"], "name a country"), (["DE", "Tirol"], "BY")])
def test_an_unknown_calendar_is_refused(store, typed, cause):
    assert cause in Commands(store.home.path).refusal("holiday", "country", *typed)


@pytest.mark.parametrize(
    ("typed", "zone"),
    [(" europe/berlin", "Europe/Berlin"), ("new york", "America/New_York"), ("utc", "UTC")],
)
def test_a_time_zone_is_read_as_people_type_it(store, typed, zone):
    assert change_settings(store, Edit({"time_zone": typed}), "test").time_zone == zone


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("time_zone", "Europe", "such as Europe/Amsterdam"),
        ("time_zone", "GMT+2", "not a time zone"),
        ("time_zone", "../../etc", "not a time zone"),
        ("nightly_at", "25:00", "not a time of day"),
        ("keep_backups", "many", "from 0 to 365"),
    ],
)
def test_a_bad_setting_is_refused_with_what_would_do(store, name, typed, cause):
    with pytest.raises(Refusal, match=cause):
        change_settings(store, Edit({name: typed}), "test")
