from contextlib import contextmanager

import pytest
import requests
from browser import browser_page
from enrolled import change
from other_systems import Receiver
from playwright.sync_api import expect
from sites import KNOWN, STRANGER, RunningSite, wait_for

from dashboard.screen import prompt
from dashboard.server import serving
from recognizer.visit.visit import Conclusion
from shared.access import entries
from shared.access.hints import Hint
from shared.messages.node import Unlock
from shared.messages.staff import Answer, Decided, UnlockDoor
from shared.operations.lockdown import begin_lockdown
from shared.operations.screens import add_screen, revoke_screen, set_language
from shared.operations.tokens import add_token
from shared.operations.webhooks import add_webhook
from shared.reasons import Reason
from shared.store.integrations import tokens, webhooks
from shared.wiring import Wiring


@pytest.fixture
def site(tmp_path):
    with RunningSite(tmp_path / "site") as running:
        yield running


@pytest.fixture
def tablet(program):
    with browser_page(program, viewport={"width": 800, "height": 1280}, reduced_motion="reduce") as page:
        yield page


def origin(address):
    return "/".join(address.split("/")[:3])


def shows(tablet, words):
    expect(tablet.get_by_role("heading")).to_have_text(words)


def tap(tablet, *keys):
    for key in keys:
        tablet.get_by_role("button", name=key, exact=True).click()


def test_pin_badge_and_call_at_a_running_site(site, tablet):
    change(site.store, site.enrol(KNOWN), pin="481516", badge="04A1B2")
    screen, code = add_screen(site.store, site.door.id, "", "test")

    with serving(site.home, 0, None) as address:
        tablet.goto(f"{origin(address)}/screen/pair?code={code}")
        tap(tablet, "Pair")
        shows(tablet, "Look here")

        site.node.show(STRANGER, frames=8)
        shows(tablet, "Sorry, no entry")
        tap(tablet, "7")  # the reader's Enter must not press this key again
        tablet.keyboard.type("04a1b2\n")
        shows(tablet, "Welcome")

        site.change_door(mode="face-and-code")
        site.node.show(KNOWN)
        shows(tablet, "Enter your PIN")
        tap(tablet, *"111222", "OK")
        shows(tablet, "Sorry, no entry")
        tap(tablet, *"48159", "Delete", *"16")
        expect(tablet.locator("#dots")).to_have_text("●" * 6)
        tap(tablet, "OK")
        shows(tablet, "Welcome")

        tap(tablet, "Call the guard")
        shows(tablet, "Wait for the guard")
        site.ask(Answer(site.events(Reason.CALL)[0].id, True, "guard"), Decided)
        shows(tablet, "Welcome")

    shows(tablet, "Out of service")
    with serving(site.home, int(origin(address).rpartition(":")[2]), None):
        shows(tablet, "Look here")
        revoke_screen(site.store, screen.id, "test")
        shows(tablet, "Pair this screen")

    granted = [event.reason for event in site.events() if event.result == "granted"]
    assert granted == [Reason.BADGE, Reason.FACE_AND_CODE, Reason.APPROVED]
    assert len(site.node.told(Unlock)) == 3


@contextmanager
def paired_with(site, tablet):
    screen, code = add_screen(site.store, site.door.id, "", "test")
    with serving(site.home, 0, None) as address:
        tablet.goto(f"{origin(address)}/screen/pair?code={code}")
        tap(tablet, "Pair")
        shows(tablet, "Look here")
        yield screen


def test_those_who_wait_keep_their_prompt_and_hear_of_a_missed_call(site, tablet, monkeypatch):
    change(site.store, site.enrol(KNOWN), pin="481516")
    monkeypatch.setattr(prompt, "SHOWN_SECONDS", 1.5)
    with paired_with(site, tablet):
        tap(tablet, "Call the guard")
        site.visit(STRANGER)
        shows(tablet, "Wait for the guard")
        assert tablet.evaluate("fetch('prompt').then((answer) => answer.json())") == {"show": "guard"}
        site.ask(UnlockDoor(site.door.id, "guard"), Decided)
        shows(tablet, "Welcome")
        shows(tablet, "Wait for the guard")
        with monkeypatch.context() as hurried:
            hurried.setattr(entries, "GUARD_SECONDS", 0.0)
            shows(tablet, "Nobody answered")

        site.change_door(mode="face-and-code")
        site.visit(KNOWN)
        site.ask(UnlockDoor(site.door.id, "guard"), Decided)
        shows(tablet, "Welcome")
        shows(tablet, "Enter your PIN")
    assert len(site.events(Reason.MISSED)) == 1


def test_the_screen_shows_a_hint_in_its_own_language_or_the_visitors(site, tablet, monkeypatch):
    site.enrol(KNOWN)
    site.change_door(wiring=Wiring(lock="gpio", address="17"))
    monkeypatch.setattr(Conclusion, "hint", Hint.STEP_BACK)
    with paired_with(site, tablet) as screen:
        assert not site.visit(KNOWN).alarm
        shows(tablet, "Step back a little")
        set_language(site.store, screen.id, "de", "test")
        shows(tablet, "Etwas zurücktreten")
        tablet.clock.install()
        tap(tablet, "العربية")
        shows(tablet, "ارجع إلى الخلف قليلًا")
        expect(tablet.locator("html")).to_have_attribute("dir", "rtl")
        site.ask(Answer(site.events()[0].id, False, "guard"), Decided)
        shows(tablet, "انظر هنا")
        tablet.clock.fast_forward(31_000)
        shows(tablet, "Bitte hierher schauen")


def test_the_api_unlocks_and_retrains_and_a_webhook_hears_of_it(site):
    site.enrol(KNOWN)
    token, secret = add_token(site.store, "Intercom", tokens.SCOPES, "test")
    with Receiver() as receiver, serving(site.home, 0, None) as address, requests.Session() as client:
        add_webhook(site.store, webhooks.Webhook(name="Pager", url=receiver.url), "test")
        api, client.headers["Authorization"] = f"{origin(address)}/api/v1", f"Bearer {secret}"
        wait_for(lambda: client.get(f"{origin(address)}/healthz").ok)

        event = client.post(f"{api}/doors/1/unlock").json()["event"]
        assert [unlock.grant for unlock in wait_for(lambda: site.node.told(Unlock))] == [event]
        assert site.events(Reason.MANUAL)[0].actor == token.actor
        site.visit(KNOWN)
        assert [one["type"] for one in receiver.wait_for(2)[:2]] == ["event.granted", "event.recognized"]

        begin_lockdown(site.home, None, "test")
        refused = client.post(f"{api}/doors/1/unlock")
        assert (refused.status_code, refused.json()) == (409, {"error": "Front door stays locked: lockdown."})

        assert client.post(f"{api}/training").status_code == 202
        ended = wait_for(lambda: [run for run in client.get(f"{api}/training").json() if run["finished"]])
        assert ended[0]["state"] in ("kept", "promoted")
