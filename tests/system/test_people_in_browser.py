"""Administrators and reception at work on people, in Chromium, with the real recognizer and broker."""

import os
from contextlib import contextmanager
from urllib.parse import urljoin

import pytest
from browser import browser_page
from dashboards import PASSWORD
from enrolled import holders
from sites import KNOWN, RunningSite
from staff_lists import LISTS

from dashboard.server import serving
from shared.messages.staff import Decided, EnterCode
from shared.operations.accounts import add_account
from shared.operations.people import add_person
from shared.reasons import Reason
from shared.store.people import people, samples
from shared.store.people.credentials import digests_for
from shared.store.people.people import Person

expect = pytest.importorskip("playwright.sync_api").expect


@contextmanager
def office(tmp_path, program):
    with RunningSite(tmp_path) as site, browser_page(program) as page, serving(site.home, 0, None) as address:
        add_account(site.store, "root", "administrator", PASSWORD, "test")
        yield site, signed_in(page, address, "root")


def signed_in(page, address, name):
    page.goto(urljoin(address, "/"))
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_label("User name")).to_have_count(0)
    return page


def second_browser(page, name, **options):
    return signed_in(page.context.browser.new_context(**options).new_page(), page.url, name)


def go(page, path):
    page.goto(urljoin(page.url, path))


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def show(site, kind, code):
    card = code if kind == "badge" else ""
    return site.ask(
        EnterCode(site.door.id, kind, digests_for(site.home, kind, code), card=card), Decided
    ).reason


def test_a_person_is_added_edited_from_two_browsers_and_given_badges(tmp_path, program):
    with office(tmp_path, program) as (site, page):
        go(page, "/people/new")
        expect(page.locator(".gives")).to_contain_text("Front door, at all hours", use_inner_text=True)
        page.get_by_label("Everyone").uncheck()
        expect(page.locator(".gives")).to_have_text("These groups can open: no door.", use_inner_text=True)
        page.get_by_label("Everyone").check()

        ann = site.enrol(KNOWN, "Ann")
        phone = second_browser(page, "root", viewport={"width": 390, "height": 800}, has_touch=True)
        page.on("dialog", lambda unsaved: unsaved.accept())
        for one in (page, phone):
            go(one, f"/people/{ann.id}/edit")
        phone.get_by_label("Last day").fill("9999-12-31")
        phone.get_by_label("Until").fill("14:30")
        press(phone, "Save")
        expect(phone.get_by_text("Until 31 Dec 9999, 14:30")).to_be_visible()
        photo, bin_button = (
            phone.locator(f".album {part}").first.bounding_box() for part in ("img", "button")
        )
        assert bin_button["y"] >= photo["y"] + photo["height"]
        page.get_by_label("Name", exact=True).fill("Anne")
        press(page, "Save")
        expect(page.get_by_text("Until 31 Dec 9999, 14:30")).to_be_visible()

        press(page, "Add a badge")
        page.get_by_label("Card number").fill("123,456")
        press(page, "Add the badge")
        expect(page.get_by_role("alert")).to_contain_text("write 123:456 or 123456")
        press(page, "Read the card")
        expect(page.get_by_text("Show the card at Front door")).to_be_visible()
        assert show(site, "badge", "123:38527") is show(site, "badge", "5555") is Reason.WRONG_BADGE
        expect(page.get_by_text("8099455")).to_be_visible()
        assert holders(site.store, "badge", "8099455") == []
        press(page, "Give it to Anne")
        expect(page.get_by_text("Badge …455", exact=True).first).to_be_visible()
        assert show(site, "badge", "0x7B967F") is Reason.BADGE
        press(page, "Lost")
        expect(page.get_by_role("button", name="Found")).to_be_visible()
        assert show(site, "badge", "0008099455") is Reason.LOST_BADGE
        phone.reload()


def test_a_list_is_mapped_imported_and_its_people_changed_together(tmp_path, program):
    with office(tmp_path, program) as (site, page):
        file = tmp_path / "staff.csv"
        file.write_bytes(b"unfinished")
        go(page, "/people/import")
        page.get_by_label("The staff list").set_input_files(file)
        press(page, "Preview")
        expect(page.get_by_role("alert")).to_contain_text("No row of headings")
        file.write_bytes((LISTS / "hr-export-german.csv").read_bytes())
        os.utime(file, (1e9, 1e9))
        press(page, "Preview")
        expect(page.get_by_role("alert")).to_contain_text("staff.csv has changed since you chose it")

        page.get_by_label("The staff list").set_input_files(file)
        press(page, "Preview")
        for heading, column in (
            ("Personalnummer", "staff id"),
            ("Nachname", "last name"),
            ("Vorname", "first name"),
        ):
            page.get_by_label(f"Column “{heading}”").select_option(column)
        press(page, "Preview again")
        expect(page.get_by_text("4 held", exact=True)).to_be_visible()
        for label, meaning in (
            ("Austrittsdatum", "ends"),
            ("Einwilligung", "consent"),
            ("beurlaubt", "inactive"),
        ):
            page.get_by_label(f"“{label}”").select_option(meaning)
        press(page.locator("#report"), "Import")
        expect(page.get_by_text("Your answers changed what the import does")).to_be_visible()
        assert people.people_with_staff_ids(site.store) == []
        press(page.locator("#report"), "Import")
        expect(page.get_by_role("heading", name="Imported")).to_be_visible()
        assert [one.suspended for one in people.people_with_staff_ids(site.store)] == [
            False,
            True,
            True,
            False,
        ]

        newer = b"ID,Name,Status\n00001,J\xfcrgen M\xfcller-Punkt,active\n00004,Cy Dot,active\n"
        page.get_by_label("The staff list").set_input_files(
            {"name": "b.csv", "mimeType": "text/csv", "buffer": newer}
        )
        press(page, "Preview")
        page.get_by_label("Give back: suspension lifted").check()
        page.get_by_label("Suspend 1 person").check()
        press(page.locator("#report"), "Import")
        expect(page.get_by_text("They are suspended.")).to_be_visible()
        assert [one.suspended for one in people.people_with_staff_ids(site.store)] == [
            True,
            True,
            False,
            False,
        ]

        go(page, "/people?q=dot")
        page.get_by_text("Change many people at once").click()
        page.get_by_label("Choose Ben Dot").check()
        page.locator("[name=change]").select_option("leave")
        page.locator("[name=group_to_leave]").select_option(label="Everyone")
        page.locator("[name=whom]").select_option("all")
        press(page, "Change them")
        page.get_by_label("Yes, change all 2 people").check()
        press(page, "Change them")
        expect(page.get_by_text("Changed 2 of 2 people.")).to_be_visible()


def test_reception_issues_a_pass_that_opens_the_door_until_it_is_ended(tmp_path, program):
    with office(tmp_path, program) as (site, page):
        add_person(site.store, Person(name="Wei Chen"), None, "test")
        add_account(site.store, "rita", "receptionist", PASSWORD, "test")
        reception = second_browser(page, "rita")
        expect(reception.get_by_text("No door is open to visitors yet")).to_be_visible()
        go(page, "/visitors")
        page.locator("form[action$='/doors']").get_by_label("Front door").check()
        press(page, "Save")
        expect(page.get_by_text("Saved.")).to_be_visible()

        reception.reload()
        reception.get_by_label("Visitor’s name").fill("<b>Zed</b>")
        reception.get_by_label("Host").fill("chen")
        reception.get_by_label("From").fill("00:00")
        reception.get_by_label("Card to lend").fill("pending")
        press(reception, "Issue the pass")
        expect(reception.get_by_role("alert")).to_contain_text("is no card number")
        reception.get_by_label("Card to lend").fill("9001")
        press(reception, "Issue the pass")
        pin = reception.locator("#pin").inner_text()
        assert (show(site, "pin", pin), show(site, "badge", "9001")) == (Reason.PIN, Reason.BADGE)
        reception.get_by_role("link", name="Done").click()
        page.reload()
        press(reception, "End the pass of <b>Zed</b>")
        reception.locator("#confirmation [value=yes]").click()
        expect(reception.get_by_text("The pass has ended.")).to_be_visible()
        assert show(site, "pin", pin) is Reason.SUSPENDED


def test_look_alikes_under_one_name_are_shown_side_by_side(
    tmp_path, program, data, models_folder, monkeypatch
):
    monkeypatch.setenv("FACEGATE_MODELS", str(models_folder))
    photos = [*sorted((data / "london/099").iterdir()), sorted((data / "london/100").iterdir())[0]]
    uploads = [
        {"name": f"{n}.jpg", "mimeType": "image/jpeg", "buffer": one.read_bytes()}
        for n, one in enumerate(photos)
    ]
    with office(tmp_path, program) as (site, page):
        go(page, "/people/new")
        page.get_by_label("Photo files").set_input_files(uploads)
        page.get_by_label("Name", exact=True).fill("Ann")
        page.get_by_label("Consent").fill("signed form")
        press(page, "Enrol")
        expect(page.locator(".held img")).to_have_count(2)
        assert people.people_named(site.store, "Ann") == []
        page.get_by_role("group", name="Does 2.jpg show Ann?").get_by_label("No, leave it out").check()
        press(page, "Enrol")
        expect(page.get_by_text("2 photos added for Ann.")).to_be_visible()

        go(page, "/people/1/photos")
        page.get_by_label("Photo files").set_input_files(uploads[2])
        press(page, "Add the photos")
        expect(page.get_by_text("Enrolled already")).to_be_visible()
        page.get_by_label("Yes, enrol it").check()
        press(page, "Add the photos")
        expect(page.get_by_text("1 photo added for Ann.")).to_be_visible()
        assert len(samples.samples_of(site.store, 1)) == 3
