"""Several staff at the same pages in Chromium. No recognizer runs, so these tests are quick."""

import csv
import re
import time
from contextlib import contextmanager

import pytest
from browser import browser_page
from dashboards import PASSWORD, app_code
from enrolled import enrol, visit
from msgspec.structs import replace
from other_systems import log_alarm, log_event
from provider import SECRET, iam_configuration, iam_server, iam_server_port, register, user_in  # noqa: F401
from sites import free_port, orl_face

from dashboard import jobs
from dashboard.server import serving
from shared.operations.accounts import add_account
from shared.operations.edits import Edit
from shared.operations.home_assistant import change_home_assistant
from shared.operations.models import promote_model, roll_back
from shared.operations.passes import NewPass, end_pass, issue_pass, set_visitor_doors
from shared.operations.people import add_person
from shared.operations.settings import change_site
from shared.reasons import Reason, Result
from shared.roles import ROLES
from shared.store.log.alarms import find_alarm
from shared.store.log.events import note_lock_answer
from shared.store.log.reviews import reviews_of
from shared.store.people.people import Person
from shared.store.site import models
from shared.store.site.settings import read_site

# ruff: noqa: F811

expect = pytest.importorskip("playwright.sync_api").expect

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll(".scroller, pre")]
    .filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.tagName)"""


@pytest.fixture(scope="module")
def chromium(program):
    with browser_page(program) as page:
        yield page.context.browser


@pytest.fixture
def staff(store, chromium):
    """Opens a browser of its own for each call. With a name, it adds that account and signs in."""
    add_account(store, "root", "administrator", PASSWORD, "test")
    faults = []

    def open_as(name=None, role="guard", viewport=DESK):
        page = chromium.new_context(base_url=address, viewport=viewport).new_page()
        page.on("pageerror", faults.append)
        page.goto("/")
        if name:
            add_account(store, name, role, PASSWORD, "test")
            enter_password(page, name)
            expect(page.locator("#sheet")).to_be_visible()
        return page

    with serving(store.home, 0, None) as address:
        yield open_as
        for context in chromium.contexts[1:]:
            context.close()
    assert not faults


def enter_password(page, name):
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def press(place, name):
    place.get_by_role("button", name=name).first.click()


@contextmanager
def without_network(page):
    page.context.set_offline(True)
    yield
    page.context.set_offline(False)


def came_in(store, name):
    person = add_person(store, Person(name=name, declines_face=True), None, "test")
    log_event(store, reason=Reason.BADGE, person=person.id)
    return person


def test_two_phones_tick_off_the_roll_call_together_and_print_it(store, staff):
    for name in ("Ann", "Bob", "Cy"):
        came_in(store, name)
    gus, gil = staff("gus", viewport=PHONE), staff("gil", viewport=PHONE)
    for page, name in ((gus, "Ann"), (gil, "Bob")):
        page.goto("/roll-call")
        page.get_by_role("checkbox", name=name).click()
    for page in (gus, gil):
        expect(page.locator("#count")).to_have_text("1 missing of 3")
    expect(gus.get_by_role("checkbox", name="Bob")).to_contain_text("ticked by gil")

    with without_network(gil):
        gil.get_by_role("checkbox", name="Cy").click()
        expect(gil.locator("#toasts")).to_contain_text("did not answer")
        expect(gil.get_by_role("checkbox", name="Cy")).not_to_be_checked()

    gil.get_by_role("link", name="Missing").click()
    expect(gil.get_by_role("checkbox")).to_have_count(1)
    gus.get_by_role("checkbox", name="Bob").click()
    came_in(store, "Dora")
    expect(gil.locator("#attendees strong")).to_have_text(["Bob", "Cy", "Dora"])

    gil.emulate_media(media="print")
    expect(gil.get_by_text("Only the missing")).to_be_visible()
    expect(gil.locator("#tabs:visible, .banner:visible, .button:visible")).to_have_count(0)


def test_a_half_written_note_outlives_newer_alarms_and_a_colleagues_note(store, staff):
    first = log_alarm(store, rule="the contact opened").id
    gus, gil = staff("gus"), staff("gil")
    card = gus.locator(f"#alarm-{first}")
    expect(card).to_contain_text("the contact opened")
    card.get_by_label("Note").fill("The cleaner, wi")
    gil.get_by_label("Note").fill("Checked")
    press(gil, "Acknowledge")
    expect(gil.locator("#toasts")).to_contain_text("1 alarm acknowledged")
    newest = [log_alarm(store).id for _ in range(3)][-1]
    expect(gus.locator(f"#alarm-{newest}")).to_be_visible()
    gus.keyboard.type("th a key")
    gus.keyboard.press("Enter")
    expect(card).to_contain_text("has already acknowledged")
    expect(card.get_by_label("Note")).to_have_value("The cleaner, with a key")
    card.get_by_label("Note").clear()
    expect(card).to_be_hidden()
    assert find_alarm(store, first).note == "Checked"


def test_a_second_guard_is_told_that_a_visit_is_reviewed_already(store, staff):
    ann = enrol(store, "Ann", 2)
    event = visit(store, orl_face(2, 7), candidate=ann.id)
    gus, gil = staff("gus"), staff("gil")
    for page in (gus, gil):
        page.goto("/review")
    press(gus, "This is Ann")
    expect(gus.get_by_text("Confirmed as Ann")).to_be_visible()
    press(gil, "Dismiss")
    expect(gil.locator("#toasts")).to_contain_text("has reviewed this meanwhile")
    expect(gil.get_by_role("button", name="Undo")).to_have_count(0)
    assert reviews_of(store, [event])[event].verdict == "confirmed"


def test_the_log_marks_a_wrong_name_and_a_denial_undoes_the_whole_review_behind_it(store, staff):
    ann = enrol(store, "Ann", 2)
    hers = [visit(store, orl_face(2, photo), person=ann.id) for photo in (6, 7)]
    note_lock_answer(store, hers[1], "failed")
    gus = staff("gus")
    gus.goto(f"/events/{hers[0]}")
    press(gus, "Not this person")
    expect(gus.get_by_role("button", name="Undo").first).to_be_visible()
    denial = visit(store, orl_face(2, 7), candidate=ann.id, reason=Reason.MARKED_AS_ANOTHER)
    gus.goto("/events")
    for mark in ("Wrong name", "Lock failed", "Marked by staff as not Ann"):
        expect(gus.locator("#sheet")).to_contain_text(mark)
    gus.goto(f"/events/{denial}")
    expect(gus.locator("#sheet")).to_contain_text("gus marked 1 visit as not Ann")
    press(gus, "Undo all of it")
    expect(gus.locator("#sheet")).to_contain_text("That review no longer counts")
    assert reviews_of(store, hers) == {}


def test_the_models_settings_and_audit_pages_say_what_is_so(store, staff):
    change_site(store, "test", features_in_use="built-in")
    model = promote_model(store, b"arrays", "built-in", "anfis", [], "test")
    figures = {
        "new": {"misses": 3, "probes": 60, "false_grants": 0, "strangers": 150},
        "omega": 0.7,
        "histogram": {"genuine": [0, 60], "stranger": [150, 0]},
    }
    run = models.add_run(store, "anfis", "test")
    models.save_run(store, replace(run, state="promoted", figures=figures, model=model))
    roll_back(store, "test")
    ada = staff("ada", "administrator")
    ada.goto("/models")
    expect(ada.locator("#sheet")).to_contain_text(re.compile(r"Next retraining\s*Paused"))
    for kind, words in (("genuine", "Enrolled people (60)"), ("stranger", "Strangers (150)")):
        bar, label = ada.locator(f".{kind} rect").bounding_box(), ada.get_by_text(words).bounding_box()
        assert bar["x"] < label["x"] + label["width"] / 2 < bar["x"] + bar["width"]

    ada.goto("/settings")
    expect(ada.locator("#sheet")).to_contain_text("not on this machine")
    store.execute("UPDATE audit SET actor = 'someone else' WHERE id = 1")
    check = {jobs.LOG_CHECK: jobs.storage_tasks()[jobs.LOG_CHECK]}
    for night in (0, 1):
        jobs.run_due_tasks(store, check, time.time() + night * 24 * 3600)
    ada.goto("/audit")
    expect(ada.locator("#sheet")).to_contain_text("audit: row 1 was changed")


def test_an_export_follows_filters_that_are_typed_but_not_applied(store, staff):
    def exported(column):
        with auditor.expect_download() as download:
            press(auditor, "Export CSV")
        return [
            row[column] for row in csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        ]

    for name in ("Wei Chen", "José"):
        came_in(store, name)
    auditor = staff("aud", "auditor")
    for path, column in (("/events", "person"), ("/reports?report=entries", "name")):
        auditor.goto(path)
        auditor.get_by_label("Person").fill("Chen")
        assert exported(column) == ["Wei Chen"]
    auditor.goto("/audit")
    auditor.get_by_label("About").select_option("account")
    assert set(exported("kind")) == {"account"}
    auditor.get_by_label("From").fill("2099-01-01T00:00")
    assert exported("kind") == []
    auditor.get_by_label("Before").fill("2098-01-01T00:00")
    press(auditor, "Export CSV")
    expect(auditor.get_by_text("end must be after its start")).to_be_visible()
    expect(auditor.get_by_label("From")).to_have_value("2099-01-01T00:00")


def test_an_administrators_pages_follow_changes_and_offer_each_period(store, staff):
    host, ada = came_in(store, "Ann"), staff("ada", "administrator")
    ada.goto("/visitors")
    issued = issue_pass(store, NewPass(name="Tom", host=host.id, doors=[1]), "test", any_door=True)
    expect(ada.locator("#passes")).to_contain_text("Tom Valid")
    end_pass(store, issued.visitor_pass.visitor.id, "test")
    expect(ada.locator("#passes")).to_contain_text("Tom Ended")

    ada.goto("/integrations/")
    change_home_assistant(store, Edit({"on": True, "host": "127.0.0.1", "port": free_port()}), "test")
    expect(ada.locator("#home-assistant-list")).to_contain_text("Not connected")

    ada.goto("/settings")
    ada.get_by_label("Pictures of known people").fill("0")
    ada.get_by_label("Audit trail").fill("730")
    press(ada, "Save")
    expect(ada.locator("#toasts")).to_contain_text("Saved")
    site = read_site(store)
    assert (site.keep_pictures_days, site.keep_events_days, site.keep_audit_days) == (0, 365, 730)


def test_every_page_in_every_roles_menu_opens_and_fits_a_phone(store, staff):
    visit(store, orl_face(2, 7), person=enrol(store, "Maximiliane Wolfeschlegelsteinhausen", 2).id)
    log_event(store, Result.NOTICE, Reason.EVACUATION_BEGAN, alarm=True)
    set_visitor_doors(store, [1], "test")
    opened = set()
    for role in reversed(ROLES):
        page = staff(role, role, PHONE)
        for link in page.locator("#sidebar nav a").evaluate_all("links => links.map((one) => one.pathname)"):
            if link in opened:
                assert page.request.get(link).status == 200, (role, link)
            else:
                assert page.goto(link).status == 200, (role, link)
                assert not page.evaluate(TOO_WIDE), link
            opened.add(link)
        page.context.close()
    assert opened >= {"/", "/visitors", "/roll-call", "/reports", "/audit", "/settings"}


def test_a_one_time_code_is_set_up_on_a_phone_and_asked_for_at_sign_in(staff):
    phone = staff("gus", viewport=PHONE)
    phone.goto("/account/code")
    assert not phone.evaluate(TOO_WIDE)  # a phone cannot scan its own screen, so it needs the whole key
    key = phone.locator("#key").inner_text()
    phone.get_by_label("The app’s new code").fill(app_code(key))
    phone.get_by_label("Your password").fill(PASSWORD)
    press(phone, "Turn it on")
    expect(phone.locator("#recovery-codes")).to_be_visible()

    desk = staff()
    enter_password(desk, "gus")
    expect(desk.get_by_label("One-time code")).to_be_focused()
    desk.keyboard.type(app_code(key, steps_ahead=1) + "\n")
    expect(desk.locator("#door-1")).to_be_visible()


@pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")  # Canaille's own
def test_a_provider_is_set_up_on_the_page_and_signs_a_guard_in(staff, iam_server):
    ada = staff("ada", "administrator")
    ada.goto("/accounts/sign-in")
    client = register(iam_server, ada.locator(".note code").inner_text())
    for label, value in (
        ("Issuer", iam_server.url),
        ("Client id", client.client_id),
        ("Client secret", SECRET),
    ):
        ada.get_by_label(label).fill(value)
    ada.get_by_label("Guard", exact=True).fill("Guards")
    press(ada, "Save")
    expect(ada.locator("#toasts")).to_contain_text("Saved")

    iam_server.login(user_in(iam_server, client, "Guards"))
    guard = staff()
    guard.get_by_role("link", name=re.compile("^Sign in with")).click()
    expect(guard.locator(".me")).to_contain_text("Guard")
