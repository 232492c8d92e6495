"""Two administrators set a site up in Chromium, with the real recognizer, node and web server."""

from contextlib import contextmanager

import pytest
from browser import browser_page
from commands import Commands
from dashboards import PASSWORD
from relay_stand_ins import HttpRelayStandIn

from dashboard.server import serving
from facegate.run import camera_service, recognizer_service
from shared.operations.accounts import add_account
from shared.operations.doors import wire_door
from shared.operations.edits import Edit
from shared.operations.settings import change_site
from shared.store.site import access, doors
from shared.store.site.settings import read_site

expect = pytest.importorskip("playwright.sync_api").expect


@contextmanager
def two_administrators(store, program):
    change_site(store, "test", features="built-in")
    for name in ("ann", "bob"):
        add_account(store, name, "administrator", PASSWORD, "test")
    with serving(store.home, 0, None) as address:
        options = {"base_url": address, "viewport": {"width": 1280, "height": 800}}
        with browser_page(program, **options) as ann:
            bob = ann.context.browser.new_context(**options).new_page()
            for page, name in ((ann, "ann"), (bob, "bob")):
                page.goto("/")
                page.get_by_label("User name").fill(name)
                page.get_by_label("Password").fill(PASSWORD)
                page.keyboard.press("Enter")
                expect(page.locator("#door-1")).to_be_visible()
            yield ann, bob


def save(page, label="Save"):
    with page.expect_navigation():
        page.get_by_role("button", name=label, exact=True).click()


def test_an_old_form_never_undoes_a_colleagues_save(store, program):
    with two_administrators(store, program) as (ann, bob):
        for page in (ann, bob):
            page.goto("/doors/1")
        ann.get_by_label("Face and code").check()
        save(ann)
        bob.get_by_label("Name", exact=True).first.fill("Main door")
        save(bob)
        assert (doors.get_door(store, 1).name, doors.get_door(store, 1).mode) == (
            "Main door",
            "face-and-code",
        )

        # Saving the wiring reloads Ann's page, which keeps her edit and must still notice Bob's.
        ann.get_by_label("Name", exact=True).first.fill("Entrance")
        save(ann, "Save the wiring")
        ann.get_by_role("button", name="Save", exact=True).click()
        expect(ann.locator(".refusal")).to_contain_text('someone else changed "name"')
        assert doors.get_door(store, 1).name == "Main door"

        bob.goto("/settings")
        Commands(store.home.path).succeed("set", "keep_events_days", "30")
        bob.get_by_label("Time zone").fill("europe/berlin")
        save(bob)
        assert (read_site(store).keep_events_days, read_site(store).time_zone) == (30, "Europe/Berlin")

        bob.goto("/access")
        bob.get_by_role("button", name="Add a schedule").click()
        bob.get_by_placeholder("Office hours").fill("Late")
        bob.get_by_label("Hours").fill("mon-fri 9-5")
        expect(bob.locator("[data-week]")).to_contain_text("ambiguous")
        bob.get_by_label("Hours").fill("fri 6-10pm, 24:00-02:00")
        expect(bob.locator("[data-week]")).to_contain_text("Friday18:00-22:00Saturday00:00-02:00Sundayclosed")
        save(bob, "Save the schedule")
        assert len(access.all_schedules(store)[0].windows) == 2

        bob.goto("/events")
        for field in bob.locator("[type=datetime-local]").all():
            assert field.bounding_box()["width"] >= 230  # or "AM" is cut off
        port = bob.url.split(":")[2].partition("/")[0]
        assert f"localhost:{port}/screen/pair" in Commands(store.home.path).text("screen", "add", "1")


def test_door_pages_follow_the_lock_and_the_camera_without_a_reload(store, program):
    with (
        two_administrators(store, program) as (ann, bob),
        recognizer_service(store.home),
        camera_service(store.home),
        HttpRelayStandIn("shelly-gen2", password="right") as relay,
    ):
        ann.goto("/doors/1")
        bob.goto("/doors")
        expect(ann.locator("#door-state")).to_contain_text("Locked")
        wrong = {"lock": "shelly-gen2", "address": relay.wiring().address, "password": "wrong"}
        wire_door(store, 1, Edit(wrong), "test")
        for state in (ann.locator("#door-state"), bob.locator("#door-1")):
            expect(state).to_contain_text("Lock fault")
            expect(state).to_contain_text("refused the login")

        ann.get_by_role("link", name="Front door camera").click()
        bob.goto(ann.url)
        region = ann.locator("#aim > svg")
        region.evaluate("overlay => (overlay.style.display = 'block')")  # as it is over a picture
        region.drag_to(region, source_position={"x": 20, "y": 20}, target_position={"x": 200, "y": 120})
        assert ann.evaluate("import('/static/unsaved.js').then((unsaved) => unsaved.hasUnsaved())")
        save(ann)
        assert doors.all_nodes(store)[0].camera.region != (0, 0, 1, 1)
        ann.get_by_role("button", name="Remove").first.click()
        expect(ann.locator("#confirmation")).to_contain_text("cannot be unlocked until you add a camera")
        ann.locator("#confirmation [value=yes]").click()
        expect(ann.locator("#door-state")).to_contain_text("No camera drives the lock")
        expect(bob.get_by_text("There is no such camera")).to_be_visible()
