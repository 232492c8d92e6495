"""Unlocks, holds, evacuation and readers over the API, from the command or call to the relay."""

import re
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from browser import browser_page
from dashboards import PASSWORD
from enrolled import holders
from other_systems import api_client, app_for
from playwright.sync_api import expect
from sites import wait_for
from wired_sites import wired_site

from dashboard.server import serving
from shared.errors import Refusal
from shared.messages.staff import Call, Decided
from shared.operations import holds
from shared.operations.accounts import add_account
from shared.operations.credentials import change_credential
from shared.operations.edits import Edit
from shared.operations.people import add_person
from shared.reasons import Reason
from shared.store.people.credentials import credentials_of
from shared.store.people.people import Person
from shared.store.site.holds import staff_holds
from shared.store.site.settings import read_site


@pytest.fixture
def site(tmp_path):
    with wired_site(tmp_path / "site", "Yard", "Vault") as running:
        running.api = api_client(app_for(running.home, recognizer_client=running.client), running.store)
        yield running


def held(site):
    return [door for door, relay in site.relays.items() if relay.is_on]


def in_an_hour(site):
    return f"{read_site(site.store).local(time.time() + 3600):%H:%M}"


def test_an_unlock_or_an_approval_is_reported_only_as_the_relay_answers(site):
    assert "relay confirmed" in site.commands.text("unlock", "yard")
    assert site.relays[2].changes[0] is True
    site.relays[1].password = "changed"
    call = site.client.ask(Call(1), Decided).event
    for path, body in (
        ("doors/1/unlock", None),
        ("doors/1/test", None),
        (f"events/{call}/answer", {"approve": True}),
    ):
        answer = site.api.post(f"/api/v1/{path}", json=body)
        assert (answer.status_code, "The lock of Front door failed" in answer.json["error"]) == (409, True)
    assert "refused the login" in site.commands.refusal("hold", "1", "--until", in_an_hour(site))
    assert (site.relays[1].changes, staff_holds(site.store, time.time())) == ([], {})


def test_a_badge_over_the_api_meets_all_the_rules_of_the_door(site):
    dora = add_person(site.store, Person(name="Dora", declines_face=True), None, "test", badge="8099455")

    def present(value, door=1):
        return site.api.post(f"/api/v1/doors/{door}/present", json={"kind": "badge", "value": value})

    assert [present("123:38527").json["result"], present("8099455", 2).json["reason"]] == [
        "granted",
        Reason.NO_RULE,
    ]
    wait_for(lambda: site.relays[1].changes == [True, False])
    assert {present(unknown).json["reason"] for unknown in ["4242", "004242", "0x1092"] * 3} == {
        Reason.WRONG_BADGE
    }
    assert present("8099455").json["result"] == "granted"
    assert [present(8099455).status_code, present("1" * 201).status_code, present("1", 9).status_code] == [
        400,
        400,
        404,
    ]

    numbers = iter(range(5000, 6000))
    wait_for(lambda: present(str(next(numbers))).json["reason"] == Reason.TOO_MANY_GUESSES)
    assert [event.alarm for event in site.logged(Reason.TOO_MANY_GUESSES)] == [True]
    site.commands.text("unblock", "front door")
    assert present("8099455").json["result"] == "granted"

    change_credential(site.store, credentials_of(site.store, dora.id)[0].id, Edit({"state": "lost"}), "test")
    assert holders(site.store, "badge", "8099455") == []
    event = site.api.get(f"/api/v1/events/{present('0x7B967F').json['event']}").json
    assert (event["reason"], event["alarm"], event["person"]["name"]) == (Reason.LOST_BADGE, True, "Dora")


def test_a_hold_lasts_until_its_time_or_until_staff_or_a_lockdown_end_it(site):
    site.commands.text("hold", "yard", "--until", in_an_hour(site))
    [row] = site.logged(Reason.HELD_BY_STAFF)
    assert (held(site), row.door, row.actor) == ([2], 2, "command line")
    site.commands.text("hold", "yard", "--end")
    wait_for(lambda: not held(site))

    site.commands.text("hold", "yard", "--until", in_an_hour(site))
    site.commands.text("lockdown", "on", "--door", "yard")
    wait_for(lambda: not held(site))
    assert "stays locked: lockdown" in site.commands.refusal("hold", "yard", "--until", in_an_hour(site))
    site.commands.text("lockdown", "off")
    assert staff_holds(site.store, time.time()) == {}
    assert [(row.door, row.actor) for row in site.logged(Reason.LOCKDOWN_BEGAN, Reason.LOCKDOWN_ENDED)] == [
        (2, "command line")
    ] * 2

    until = datetime.now(UTC) + timedelta(hours=1)
    assert site.api.put("/api/v1/doors/3/hold", json={"until": until.isoformat()}).status_code == 200
    with site.store.write():
        site.store.execute("UPDATE holds SET until = ?", [time.time()])
    wait_for(lambda: site.relays[3].changes == [True, False])


def test_an_evacuation_releases_the_marked_doors_and_says_which_it_could_not(site):
    assert "no door is marked" in site.commands.refusal("evacuation", "on")
    for door in "1", "2":
        site.commands.text("door", "set", door, "--evacuation")
    site.commands.text("lockdown", "on", "--door", "yard")
    partly = site.commands.run("evacuation", "on")
    assert (partly.exit_code, held(site)) == (1, [1])
    assert "Yard is NOT released: lockdown. Released: Front door." in partly.stdout

    site.commands.text("lockdown", "off", "--door", "yard")
    assert [one["released"] for one in site.api.put("/api/v1/evacuation").json] == [True, True]
    assert held(site) == [1, 2]
    assert "end that first" in site.commands.refusal("hold", "1", "--end")
    assert site.api.delete("/api/v1/evacuation").status_code == 204
    wait_for(lambda: not held(site))
    rows = site.logged(Reason.EVACUATION_BEGAN, Reason.EVACUATION, Reason.EVACUATION_ENDED)
    assert [(row.door, row.alarm) for row in rows] == [(None, True), (1, False), (2, False), (None, False)]
    assert site.relays[3].changes == []

    site.commands.text("evacuation", "on")
    for door, times_ended in (("1", 1), ("2", 2)):
        site.commands.text("lockdown", "on", "--door", door)
        assert len(site.logged(Reason.EVACUATION_ENDED)) == times_ended


def test_a_guard_holds_evacuates_and_tests_a_failing_lock_in_the_browser(site, program):
    add_account(site.store, "gina", "administrator", PASSWORD, "test")
    for door in "1", "2":
        site.commands.text("door", "set", door, "--evacuation")
    site.commands.text("lockdown", "on", "--door", "yard")
    with serving(site.home, 0, None) as address, browser_page(program, base_url=address) as page:

        def press(button, says):
            page.get_by_role("button", name=button).click()
            page.locator("dialog[open]").get_by_role("button", name=re.compile(button.split()[0])).click()
            expect(page.locator("#toasts")).to_contain_text(says)

        page.goto("/")
        page.get_by_label("User name").fill("gina")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.locator("#lockdown")).to_contain_text("Begun by command line")
        site.relays[3].password = "changed"
        press("Unlock Vault", "The lock of Vault failed: the relay refused the login")

        page.get_by_role("button", name="Hold open Front door").click()
        page.locator("dialog[open]").get_by_label("Until").fill(in_an_hour(site))
        page.keyboard.press("Enter")
        expect(page.locator("#door-1")).to_contain_text("Hold by gina")
        press("Evacuate", "Yard is NOT released: lockdown")
        expect(page.locator("#evacuation")).to_contain_text("Not released: Yard")
        press("End lockdown Yard", "Lockdown is off")
        press("Release the rest", "Released: Front door, Yard")
        assert held(site) == [1, 2]
        press("End evacuation", "The evacuation is ended")
        wait_for(lambda: not held(site))


@pytest.mark.parametrize(
    ("now", "typed", "end"),
    [
        ("2027-01-04 10:00", "2:30pm", "2027-01-04 14:30+01:00"),
        ("2027-10-30 22:00", "02:30", "2027-10-31 02:30+02:00"),
        ("2027-01-04 10:00", "09:55", None),
        ("2027-01-04 10:00", "2027-01-03 11:00", None),
        ("2027-01-04 10:00", "22:01", None),
    ],
)
def test_the_end_of_a_hold_is_within_half_a_day(now, typed, end):
    now = datetime.fromisoformat(now).replace(tzinfo=ZoneInfo("Europe/Berlin"))
    if end:
        assert holds._end_of_hold(typed, now).timestamp() == datetime.fromisoformat(end).timestamp()
    else:
        with pytest.raises(Refusal, match="not within the next 12 hours"):
            holds._end_of_hold(typed, now)


def test_a_hold_with_no_readable_end_is_refused_with_a_time_as_the_example():
    with pytest.raises(Refusal, match="like 14:30"):
        holds._end_of_hold("soon", datetime.now(UTC))
