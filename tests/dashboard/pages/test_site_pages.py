import re
from html.parser import HTMLParser

import pytest
from dashboards import words
from msgspec.structs import replace

from shared.operations.cameras import save_node
from shared.operations.doors import save_door
from shared.operations.models import promote_model
from shared.operations.settings import change_site
from shared.store.log import audit
from shared.store.site import access, doors, models
from shared.store.site.holidays import all_holidays
from shared.store.site.settings import read_site
from shared.wiring import Camera, Wiring


class Untouched(HTMLParser):
    """What a browser would send of a form in which nothing was changed."""

    def __init__(self, page, action):
        super().__init__()
        self.fields, self._action, self._inside, self._select = {}, action, False, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        has = dict(attributes)
        if tag == "form":
            self._inside = has.get("action") == self._action
        elif self._inside and tag == "select":
            self._select = has["name"]
        elif self._inside and tag == "option" and ("selected" in has or self._select not in self.fields):
            self.fields[self._select] = has["value"]
        elif (
            self._inside and tag == "input" and ("checked" in has or has["type"] not in ("checkbox", "radio"))
        ):
            self.fields[has["name"]] = has["value"]


def resend(staff, page, action, **changes):
    return staff.do(action, **Untouched(staff.page(page), action).fields | changes)


@pytest.mark.parametrize(
    "wiring",
    [
        Wiring("shelly-gen1", address="http://relay.invalid", username="ann", password=" s3cret ", pulse=0.5),
        Wiring(
            "http", address="http://relay.invalid", on_command="GET /on?pwd=s3cret", off_command="GET /off"
        ),
        Wiring("gpio", address="GPIO17", active_low=True, contact="GPIO27", contact_inverted=True, travel=12),
    ],
)
def test_a_doors_forms_hide_passwords_and_change_nothing_when_sent_back(store, admin, wiring):
    door = save_door(store, replace(doors.get_door(store, 1), wiring=wiring, mode="guard"), "test")
    assert "s3cret" not in admin.page("/doors") + admin.page("/doors/1") + admin.page("/audit")
    resend(admin, "/doors/1", "/doors/1/wiring")
    resend(admin, "/doors/1", "/doors/1")
    assert doors.get_door(store, 1) == door


def test_a_cameras_form_hides_its_password_and_keeps_it(store, admin):
    camera = Camera("rtsp://ann:s3cret@camera.invalid/main", 90, 60, (0.1, 0.25, 0.333, 1.0))
    node = save_node(store, replace(doors.all_nodes(store)[0], camera=camera), "test")
    path = f"/cameras/{node.id}"
    assert "s3cret" not in admin.page("/doors/1") + resend(admin, path, path)
    assert doors.find_node(store, node.id) == node

    fields = Untouched(admin.page(path), path).fields
    for wrong in (
        {"left": "90"},
        {"right": "400"},
        {"top": "nan"},
        {"smallest_face": "3"},
        {"rotation": "45"},
    ):
        admin.refusal(path, **fields | wrong)
    assert "password" in admin.refusal(path, **fields | {"source": "rtsp://ann:***@other.invalid/main"})
    assert doors.find_node(store, node.id) == node


def test_a_new_door_gets_a_camera_a_schedule_and_a_rule(store, admin):
    assert "Nobody, until a rule says so" in admin.do("/doors", name="Yard")
    assert [node.name for node in doors.all_nodes(store, 2)] == ["Yard camera"]
    assert "broker" in admin.refusal("/cameras", door=2, name="Far camera", remote="yes")
    admin.do("/access/groups", name="Night shift")
    assert "ambiguous" in admin.refusal("/access/schedules", name="Nights", hours="mon 9-5")
    admin.do("/access/schedules", name="Nights", hours="Sun 10pm to 6am")
    admin.do("/access/holidays", day="2030-12-25", name="Christmas")
    page = words(admin.do("/access/rules", group=2, door=2, schedule=1))
    assert "Night shift may use Yard Nights" in page
    assert "sun 22:00-06:00" in page
    assert "Wednesday, 25 Dec 2030" in page
    assert "still used" in admin.refusal("/access/schedules/1/remove")

    assert "Added during Nights Rule Night shift at Yard" in admin.reads("/audit", subject="rule")

    admin.do("/doors/2/remove")
    admin.do("/access/schedules/1/remove")
    resend(admin, "/access", "/access/holidays/remove")
    assert (len(access.all_rules(store)), all_holidays(store)) == (1, [])
    assert '"Night shift: Nights" Door Yard' in admin.reads("/audit", subject="door")


def test_a_schedule_that_an_older_rule_makes_pointless_is_pointed_out(admin):
    admin.do("/access/schedules", name="Days", hours="8-18")
    assert "still lets this group use Front door at any time" in admin.do(
        "/access/rules", group=1, door=1, schedule=1
    )


def test_a_date_at_the_calendars_end_breaks_no_page(store, admin):
    change_site(store, "test", time_zone="America/Adak")
    assert "31 Dec 9999" in admin.do("/access/holidays", name="End", day="9999-12-30", last_day="9999-12-31")
    admin.do("/access/holidays/remove", day="9999-12-31")
    for page in ("/events", "/reports"):
        assert "cannot be used" not in admin.page(
            page, report="entries", since="0001-01-01", until="9999-12-31T23:59"
        )


def test_settings_call_the_models_missing_only_if_they_are(store, admin, models_folder):
    change_site(store, "test", features_in_use="built-in")
    assert "not on this machine" in admin.reads("/settings")
    store.home.models_folder = models_folder
    assert "are here, but not in use yet" in admin.reads("/settings")


def test_settings_change_together_or_not_at_all(store, admin):
    before = audit.revision(store)
    resend(admin, "/settings", "/settings")
    admin.refusal("/settings", keep_events_days="90", time_zone="Mars/Olympus")
    assert audit.revision(store) == before
    resend(admin, "/settings", "/settings", keep_events_days="90", time_zone="Europe/Berlin")
    assert (read_site(store).keep_events_days, read_site(store).time_zone) == (90, "Europe/Berlin")


def test_the_models_page_gives_the_last_test_in_words_and_rolls_back(store, admin):
    change_site(store, "test", features_in_use="built-in")
    model = promote_model(store, b"arrays", "built-in", "prbf", [], "test")
    new = {"misses": 3, "probes": 60, "false_grants": 0, "strangers": 150}
    figures = {"new": new, "omega": 0.7, "histogram": {"genuine": [3, 57], "stranger": [150, 0]}}
    run = models.add_run(store, "prbf", "test")
    page = admin.page("/models")
    assert page.index("<progress") < page.index("Scores of held-back faces")  # in sight without scrolling
    models.save_run(
        store, replace(run, state="promoted", verdict="It is better.", figures=figures, model=model)
    )
    for fact in ("1 in 1,000", "0 of 150", "5.0% 3 of 60", "ω 0.700", "It is better.", "P-RBF"):
        assert fact in admin.reads("/models")
    # Each label stands on the side where its scores belong.
    assert re.search(
        r'text-anchor="end">Enrolled people.*text-anchor="start">Strangers', admin.page("/models"), re.S
    )
    resend(admin, "/models", "/models/roll-back")
    assert read_site(store).model == 0
