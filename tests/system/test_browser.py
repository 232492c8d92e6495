"""Staff at work in Chromium, with the real recognizer, broker and web server."""

import re
from urllib.parse import urljoin

import cv2
import pytest
from browser import browser_page
from dashboards import PASSWORD, group_photo
from other_systems import files_holding
from sites import ALSO_KNOWN, KNOWN, STRANGER, RunningSite, Service, orl_jpeg, wait_for, write_video

from dashboard.server import serving
from facegate.demo import HEIGHT, WIDTH, walk_past
from shared.home import Home
from shared.messages.node import Report, Unlock
from shared.messages.staff import Call, Decided
from shared.operations.accounts import add_account
from shared.reasons import Reason
from shared.store.opening import open_store
from shared.store.people import samples
from shared.store.site import doors, models

expect = pytest.importorskip("playwright.sync_api").expect


def press(place, name):
    place.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def confirm(page, name):
    press(page, name)
    page.locator("#confirmation [value=yes]").click()


def write_webcam(file, who):
    frames = [frame for _, frame in walk_past([who], lead_in=0, gap=0)]
    planes = cv2.cvtColor(frames[-1], cv2.COLOR_BGR2YUV_I420).tobytes()
    file.write_bytes(
        f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F5:1 Ip A1:1 C420jpeg\n".encode() + (b"FRAME\n" + planes) * 2
    )
    return file


def test_a_guards_shift(tmp_path, program):
    with RunningSite(tmp_path) as site, browser_page(program) as page:
        ann = site.enrol(KNOWN, "Ann O'Neil")
        add_account(site.store, "root", "administrator", PASSWORD, "test")
        add_account(site.store, "gus", "guard", PASSWORD, "test", history=True)
        page.add_init_script("OscillatorNode.prototype.start = () => (window.hasSounded = true)")
        page.add_init_script("OscillatorNode.prototype.stop = () => {}")
        with serving(site.home, 0, None) as address:
            page.goto(address)
            sign_in(page)
            watch_a_visit_and_an_alarm(page, site)
            open_and_lock_down(page, site)
            look_up_and_review(page, site, ann)
            page.wait_for_load_state()  # or the server stops before the page has its scripts
        expect(page.get_by_text("No connection to Facegate")).to_be_visible()


def sign_in(page):
    page.get_by_label("User name").fill("gus")
    page.get_by_label("Password").fill("wrong password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is wrong")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#door-1")).to_contain_text("Camera working")


def watch_a_visit_and_an_alarm(page, site):
    grant = site.visit(KNOWN)
    row = page.locator(f"#event-{grant.id}")
    expect(row).to_contain_text(re.compile("Ann O'Neil.*Granted", re.DOTALL))
    expect(row.locator("img")).to_have_js_property("naturalWidth", 192)

    # An alarm sounds in a tab that is hidden.
    page.get_by_role("heading", name="Live").click()
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    site.node.channel.send(Report("forced", "forced open", None))
    expect(page).to_have_title(re.compile(r"\(Alarm\)"))
    wait_for(lambda: page.evaluate("window.hasSounded"))
    page.evaluate("delete document.hidden")

    # What is being typed outlives the page's updates.
    page.get_by_label("Note").fill("The cleaner")
    button = page.get_by_role("button", name="Lock down all").element_handle()
    denial = site.visit(STRANGER)
    expect(page.locator(f"#event-{denial.id}")).to_contain_text("Denied")
    expect(page.get_by_label("Note").last).to_have_value("The cleaner")
    assert button.evaluate("button => button.isConnected")  # or a click on it could have been lost

    # It also outlives the session.
    site.store.execute("DELETE FROM sessions")
    with page.context.expect_page() as opened:
        follow(page, "Sign in again in a new tab")
    sign_in(opened.value)
    opened.value.close()
    expect(page.locator("#signed-out")).to_be_hidden()
    page.get_by_label("Note").last.press("Enter")
    expect(page).to_have_title("Live · Facegate")


def open_and_lock_down(page, site):
    unlocks = len(site.node.told(Unlock))
    confirm(page, "Unlock Front door")
    wait_for(lambda: len(site.node.told(Unlock)) > unlocks)
    assert site.events(Reason.MANUAL)[0].actor == "gus"

    confirm(page, "Lock down Front door")
    expect(page.locator("#lockdown")).to_contain_text("Lockdown at Front door")
    site.ask(Call(1), Decided)
    confirm(page, "Lock down all")
    expect(page.locator("#lockdown")).to_contain_text("Lockdown at all doors")
    press(page, "Let in")
    expect(page.locator("#toasts")).to_contain_text("Front door stays locked: lockdown")
    confirm(page, "End lockdown")
    expect(page.locator("#lockdown")).to_be_hidden()
    expect(page.locator(".call")).to_be_hidden()
    site.ask(Call(1), Decided)
    press(page, "Let in")
    assert wait_for(lambda: site.events(Reason.APPROVED))[0].actor == "gus"


def look_up_and_review(page, site, ann):
    def labels():
        return [one.origin for one in samples.samples_of(site.store, ann.id) if one.origin != "enrolment"]

    follow(page, "Events")
    page.get_by_label("Person").fill("neil")
    suggestion = page.locator("datalist option").get_attribute("value")
    page.get_by_label("Person").fill(suggestion)
    press(page, "Filter")
    expect(page.locator(".event")).to_have_count(1)
    follow(page, "Ann O'Neil")
    press(page, "This is Ann O'Neil")
    expect(page.locator("#toasts")).to_contain_text("Confirmed as Ann O'Neil")

    follow(page, "Review")
    press(page.locator(".case", has_text="Unknown face"), "Not this person")
    expect(page.get_by_text("Marked as not Ann O'Neil")).to_be_visible()
    assert labels() == ["confirmed", "rejected"]
    press(page, "Undo")
    expect(page.locator(".case", has_text="Unknown face")).to_be_visible()
    assert labels() == ["confirmed"]


def test_an_administrators_first_hour(tmp_path, program):
    home, clip = tmp_path / "site", write_video(tmp_path / "door.avi", [KNOWN])
    webcam = write_webcam(tmp_path / "webcam.y4m", KNOWN)
    with Service(home, "run", "--port", 0) as run, browser_page(program, webcam) as page:
        page.goto(run.address)
        page.get_by_label("User name").fill("root")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        press(page, "Create the account")
        enrol_by_webcam(page)
        enrol_from_a_group_photo(page)
        import_a_list(page, tmp_path)
        add_a_schedule(page)
        with open_store(Home(home)) as store:
            aim_the_camera_and_see_the_first_grant(page, store, clip)
            retrain(page, store)
        erase(page)
        assert not files_holding(Home(home), "Zebulon")


def enrol_by_webcam(page):
    follow(page, "Enrol a person")
    press(page, "Use my webcam")
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    press(page, "Take a photo")
    expect(page.get_by_text("Clear enough to enrol")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("Zebulon Quill")
    press(page, "Enrol")
    expect(page.locator(".refusal")).to_contain_text("consent")
    page.get_by_label("Consent").fill("Signed form")
    page.locator("[name=badge]").press_sequentially("0047110\n")  # as a reader types it
    page.get_by_label("Staff id").fill("Z9")
    press(page, "Enrol")
    expect(page.locator("#toasts")).to_contain_text("1 photo added for Zebulon Quill")
    expect(page.locator(".facts")).to_contain_text("Z9")


def enrol_from_a_group_photo(page):
    page.goto(urljoin(page.url, "/people/new"))
    files = {"both.jpg": group_photo(ALSO_KNOWN[0], 11), "notes.jpg": b"no photo"}
    page.get_by_label("Photo files").set_input_files(
        [{"name": name, "mimeType": "image/jpeg", "buffer": content} for name, content in files.items()]
    )
    expect(page.get_by_text("The file is not a photo")).to_be_visible()
    press(page, "Face 2")
    expect(page.get_by_text("Clear enough to enrol")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("Bob")
    page.get_by_label("Consent").fill("Signed form")
    press(page, "Enrol")
    expect(page.locator("#toasts")).to_have_text("1 photo added for Bob.")


def import_a_list(page, folder):
    (folder / "photos").mkdir()
    (folder / "photos" / "E1.jpg").write_bytes(orl_jpeg(20, 1))
    (folder / "staff.csv").write_text("Staff id,Name,Consent\nE1,Cy,yes\n")
    page.goto(urljoin(page.url, "/people/import"))
    page.get_by_label("The staff list").set_input_files(folder / "staff.csv")
    page.get_by_label("A folder of photos").set_input_files(folder / "photos")
    press(page, "Preview")
    press(page.locator("#report"), "Import")
    follow(page, "See the people")
    expect(page.locator(".people img")).to_have_count(3)


def add_a_schedule(page):
    follow(page, "Access")
    page.get_by_label("New group").fill("Half typed")
    press(page, "Add a schedule")
    page.locator("#new-schedule").get_by_label("Name").fill("Always")
    page.locator("#new-schedule").get_by_label("Hours").fill("daily 00:00-24:00")
    with page.expect_event("load"):
        press(page, "Save the schedule")
    expect(page.get_by_label("New group")).to_have_value("Half typed")
    page.get_by_label("New group").clear()
    page.get_by_label("During").select_option(label="Always")
    press(page, "Add the rule")
    expect(page.locator("#toasts")).to_contain_text("in force")
    confirm(page, "Remove Everyone: any time")
    expect(page.locator("#toasts")).to_contain_text("removed")


def aim_the_camera_and_see_the_first_grant(page, store, clip):
    follow(page, "Try a photo")
    page.get_by_label("A photo or a video clip").set_input_files(clip)
    press(page, "Try it")
    expect(page.locator("#outcome")).to_contain_text("Would open")

    follow(page, "Live")
    follow(page, "Connect a camera")
    page.get_by_label("Source").fill(str(clip))
    press(page, "Save")
    expect(page.locator("#toasts")).to_contain_text("Saved")
    area = page.locator("#aim > svg")
    area.wait_for()
    box = area.bounding_box()
    corners = [{"x": box["width"] * share, "y": box["height"] * share} for share in (0.1, 0.9)]
    area.drag_to(area, source_position=corners[0], target_position=corners[1])
    with page.expect_event("load"):
        press(page, "Save")
    assert doors.all_nodes(store)[0].camera.region == (0.1, 0.1, 0.9, 0.9)

    follow(page, "Live")
    expect(page.locator("#feed")).to_contain_text(re.compile("Zebulon Quill.*Granted", re.DOTALL))
    expect(page.get_by_text("From here to the first grant")).to_be_hidden()


def retrain(page, store):
    follow(page, "Models")
    press(page, "Retrain now")
    expect(page.locator("#runs")).to_contain_text("Model kept")
    assert models.training_runs(store)[0].actor == "root"


def erase(page):
    follow(page, "People")
    follow(page, "Zebulon Quill")
    with page.expect_download() as download:
        press(page, "Export their data")
    assert download.value.suggested_filename == "person-1.zip"
    confirm(page, "Erase the person")
    expect(page.locator("#toasts")).to_contain_text("Erased")
    follow(page, "Events")
    expect(page.locator("main")).to_contain_text("Erased person")
