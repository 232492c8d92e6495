import csv
import io
import random
import time
from datetime import datetime

import pytest
from commands import Commands
from dashboards import dashboard_of, signed_in
from other_systems import api_client, log_event

from shared.operations.doors import add_door
from shared.operations.groups import add_group, add_rule
from shared.operations.people import add_person
from shared.operations.rulings import explain_access
from shared.operations.schedules import add_schedule
from shared.operations.settings import change_site
from shared.reasons import Reason, Result
from shared.reports.catalogue import export_report, read_report
from shared.reports.query import ReportQuery
from shared.store.log import audit
from shared.store.people.people import Person
from shared.store.site import rights
from shared.store.site.doors import all_doors

DAY = 86_400


def add(store, name, groups, badge=None, **fields):
    return add_person(store, Person(name=name, declines_face=True, **fields), groups, "test", badge=badge)


@pytest.fixture
def site(store):
    change_site(store, "test", time_zone="Asia/Tokyo")
    yard, crew = add_door(store, "Yard", "test").id, add_group(store, "Crew", "test").id
    add_rule(store, crew, [yard], add_schedule(store, "Late", "mon 18-22", "test").id, "test")
    add(store, "=Zoë", [1, crew], "4711", staff_id="007")
    add(store, "Émile", [crew], "4712", suspended=True)
    for days_ago, door, person in ((9, 1, 1), (5, 2, 1), (5, 2, 2), (1, 2, 1)):
        log_event(store, reason=Reason.BADGE, at=time.time() - days_ago * DAY, door=door, person=person)
    log_event(store, Result.DENIED, Reason.SUSPENDED, door=2, person=2)
    return store


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\N{BYTE ORDER MARK}"))))


@pytest.mark.parametrize("few", [3, 200])
def test_the_rights_report_agrees_with_what_the_doors_decide(store, monkeypatch, few):
    monkeypatch.setattr(rights, "_FEW", few)
    chance, groups = random.Random(1), [add_group(store, name, "test").id for name in "ABCD"]
    for name in ("Yard", "Lab"):
        add_rule(store, chance.choice(groups), [add_door(store, name, "test").id, 1], None, "test")
    standings = [
        {},
        {},
        {"suspended": True},
        {"ends": datetime.fromisoformat("2001-01-01")},
        {"starts": datetime.fromisoformat("2999-01-01")},
    ]
    people = [
        add(
            store,
            f"P{number}",
            chance.sample(groups, 2),
            chance.choice([None, f"90{number}0"]),
            **chance.choice(standings),
        )
        for number in range(40)
    ]
    for door in all_doors(store):
        let_in = {
            one.id for one in people if explain_access(store, one, door, time.time()).result is Result.GRANTED
        }
        rows, start = [], 0
        while start is not None:
            page, start = read_report(store, "rights", ReportQuery(door=door.id), start, 7, "test")
            rows += page
        assert let_in
        assert {row.person for row in rows if row.status == "active"} == let_in
        assert rows == list(export_report(store, "rights", ReportQuery(door=door.id), "test"))


def test_the_page_the_command_and_the_api_export_the_same_file(site):
    app = dashboard_of(site)
    auditor, api = signed_in(app, site, "auditor"), api_client(app, site, ["reports:read"])
    files = [
        auditor.page("/reports/export", report="rights", door=2),
        api.get("/api/v1/reports/csv?report=rights&door=2").text,
        Commands(site.home.path).succeed("report", "rights", "--door", "yard", "--csv").stdout_bytes.decode(),
    ]
    assert len(set(files)) == 1
    assert sorted((row["name"], row["staff id"], row["status"], row["rules"]) for row in table(files[0])) == [
        ("'=Zoë", "007", "active", "Crew: Late (mon 18:00-22:00, not on holidays)"),
        ("Émile", "", "suspended", "Crew: Late (mon 18:00-22:00, not on holidays)"),
    ]
    exports = [
        row for row in table(auditor.page("/reports/export", report="audit")) if "rights" in row["action"]
    ]
    assert [row["detail"] for row in exports] == ["door: Yard"] * 3
    assert len(table(auditor.page("/reports/export", report="people"))) == 2


def test_entries_are_found_by_door_person_and_period_and_a_persons_are_audited(site):
    commands, week_ago = (
        Commands(site.home.path),
        time.strftime("%Y-%m-%d", time.gmtime(time.time() - 7 * DAY)),
    )
    assert [row["event"] for row in commands.records("report", "entries", "--since", week_ago)] == [4, 3, 2]
    [row] = commands.records("report", "entries", "--person", "007", "--until", week_ago)
    assert (row["door"], row["staff_id"], row["how"], row["at"][-6:]) == (
        "Front door",
        "007",
        "badge",
        "+09:00",
    )
    assert 'no filter "door"' in commands.refusal("report", "people", "--door", "1")

    auditor = signed_in(dashboard_of(site), site, "auditor")
    assert auditor.reads("/reports", report="entries", who="007", door=2).count("=Zoë 007 Yard") == 2
    last = audit.changes_since(site, 0)[-1]
    assert (last.actor, last.action, last.subject_id) == ("auditor", "history looked up", "1")
    assert "Nobody is named" in auditor.reads("/reports/export", report="entries", who="Mallory")
