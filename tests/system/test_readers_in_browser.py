"""An installer adds and keys libosdp's reader in Chromium, and a guard sees that the door is behind."""

from contextlib import ExitStack

import pytest
from browser import browser_page
from dashboards import PASSWORD
from osdp_devices import OsdpReader
from sites import wait_for

from dashboard.server import serving
from facegate.run import camera_service, recognizer_service
from shared.operations import door_copies
from shared.operations.accounts import add_account
from shared.operations.edits import Edit
from shared.operations.people import add_person, change_person
from shared.operations.settings import change_site
from shared.store.people.people import Person
from shared.store.site.doors import get_door
from shared.store.site.readers import all_readers, find_copy_record

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_reader_is_added_and_keyed_and_a_door_that_missed_a_revocation_is_shown(
    store, program, monkeypatch
):
    monkeypatch.setattr(door_copies, "PATIENCE_SECONDS", 0)
    change_site(store, "test", features="built-in")
    add_account(store, "ann", "administrator", PASSWORD, "test")
    leaver = add_person(store, Person(name="Bob"), None, "test", badge="5000")
    with ExitStack() as running:
        reader = running.enter_context(OsdpReader(install_mode=True))
        running.enter_context(recognizer_service(store.home))
        node = running.enter_context(ExitStack())
        node.enter_context(camera_service(store.home))
        address = running.enter_context(serving(store.home, 0, None))
        page = running.enter_context(browser_page(program, base_url=address))
        page.goto("/doors/1")
        page.get_by_label("User name").fill("ann")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")

        page.get_by_role("button", name="Add a reader").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Serial port").fill("ttyUSB0")
        dialog.get_by_label("Yes, for up to 72 hours").check()
        dialog.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_text("the serial port is a path")).to_be_visible()
        dialog.get_by_label("Serial port").fill(reader.port)
        dialog.get_by_role("button", name="Add", exact=True).click()
        page.get_by_role("button", name="Give it the key").click()
        page.get_by_role("button", name="The reader is ready").click()
        expect(page.locator("#reader-1")).to_contain_text("Working")
        assert reader.key == all_readers(store)[0].key

        hours = page.get_by_label("Hours that it decides alone")
        expect(hours).to_have_value("72")
        hours.fill("24")
        with page.expect_navigation():
            page.get_by_role("button", name="Save", exact=True).click()
        door = get_door(store, 1)
        assert door.offline_hours == 24
        wait_for(lambda: find_copy_record(store, door.lock_node) and not door_copies.stale_doors(store))
        expect(page.locator("#doors-behind")).to_be_hidden()

        node.close()
        change_person(store, leaver.id, Edit({"suspended": True}), "test")
        expect(page.locator("#doors-behind")).to_contain_text("Front door")
        node.enter_context(camera_service(store.home))
        expect(page.locator("#doors-behind")).to_be_hidden()
