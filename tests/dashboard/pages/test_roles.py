import re

import pytest
from dashboards import Staff, dashboard_of, signed_in
from enrolled import enrol, visit
from other_systems import log_event
from sites import orl_face

from shared.messages.recognizer_client import RecognizerDown
from shared.reasons import Reason, Result
from shared.roles import ROLES
from shared.store.log import audit

# Written out by hand, so that a changed or a new route has to be decided twice.
NEEDS = {
    "anyone": """
        static signing_in.form signing_in.enter signing_in.set_up_form signing_in.set_up signing_in.enter_demo
        signing_in.to_provider signing_in.from_provider
    """,
    "account": """
        live.page live.banners live.pulse
        accounts.own accounts.change_password accounts.end_session signing_in.leave
        one_time_code.form one_time_code.set_up one_time_code.remove
    """,
    "watch": """
        events.search events.explain pictures.capture
        people.search people.suggest people.show access.overview models.overview
    """,
    "export": """
        event_export.download
    """,
    "reports": """
        reports.show reports.download audit.trail
    """,
    "visitors": """
        visitors.overview visitors.suggest_hosts visitors.issue visitors.end visitors.mark_card
    """,
    "roll call": """
        roll_call.page roll_call.tick roll_call.untick roll_call.start_again
    """,
    "guard": """
        guarding.hold_open guarding.end_hold guarding.begin_evacuation guarding.end_evacuation
        guarding.lift_guess_limit
        guarding.unlock guarding.answer guarding.begin_lockdown guarding.end_lockdown guarding.acknowledge
        pictures.photo pictures.snapshot dry_run.form dry_run.run
        review.queue review.grants review.history review.confirm review.confirm_grants review.reject
        review.dismiss review.undo
    """,
    "administrator": """
        guarding.test_lock review.enrol_form review.enrol
        people.edit people.save people.suspend people.remove_photo privacy.export privacy.erase
        enrolment.form enrolment.photos_form enrolment.check_photo enrolment.add enrolment.add_photos
        badges.await_card badges.show_reading badges.give_read_card badges.cancel_reading
        many_people.change visitors.choose_doors
        badges.add badges.save badges.mark importing.form importing.run
        doors.overview doors.add doors.edit doors.save doors.save_wiring doors.remove
        cameras.add cameras.edit cameras.save cameras.join_file cameras.revoke cameras.accept_view
        readers.add readers.save readers.key readers.remove
        access.preview_week
        access.add_rule access.remove_rule access.save_group access.remove_group access.save_schedule
        access.remove_schedule access.add_holiday access.remove_holiday models.retrain models.roll_back
        confirmations.page confirmations.clock confirmations.restore
        accounts.overview accounts.add accounts.set_role accounts.reset_password accounts.remove
        accounts.block accounts.remove_code sign_in_settings.form sign_in_settings.save
        settings.form settings.save
    """,
}
RIGHTS = {
    "anyone": {"anyone"},
    "read-only": {"anyone", "account", "watch"},
    "receptionist": {"anyone", "account", "visitors", "roll call"},
    "auditor": {"anyone", "account", "watch", "export", "reports", "history"},
    "guard": {"anyone", "account", "watch", "export", "guard", "roll call"},
    "administrator": {*NEEDS, "history"},
}
TABLE = {endpoint: right for right, endpoints in NEEDS.items() for endpoint in endpoints.split()}
WITH_THEIR_OWN_KEYS = ("api", "screen")


def staff_routes(app):
    """Endpoint, method, a path to something that does not exist, and the right that it needs."""
    urls = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        section = rule.endpoint.partition(".")[0]
        if section not in WITH_THEIR_OWN_KEYS:
            [method] = rule.methods - {"HEAD", "OPTIONS"}
            path = urls.build(rule.endpoint, dict.fromkeys(rule.arguments, 999), method)
            yield (
                rule.endpoint,
                method,
                path,
                "administrator" if section == "integrations" else TABLE[rule.endpoint],
            )


def test_the_table_has_every_role_and_no_route_that_is_gone(app):
    assert set(RIGHTS) == {"anyone", *ROLES}
    assert set(TABLE) <= set(app.view_functions)


@pytest.mark.parametrize("role", RIGHTS)
def test_each_role_gets_exactly_its_routes(store, role):
    log_event(store, Result.NOTICE, Reason.EVACUATION_BEGAN, alarm=True)  # opens the roll call to reception
    app = dashboard_of(store)
    for endpoint in app.view_functions.keys() - {"static"}:
        # The views are exchanged, but not what they declare: this is about who reaches them.
        def reached(**_):
            return "reached"

        vars(reached).update(vars(app.view_functions[endpoint]))
        if not endpoint.startswith("signing_in.") or TABLE[endpoint] != "anyone":
            app.view_functions[endpoint] = reached
    staff = Staff(app) if role == "anyone" else signed_in(app, store, role)

    for endpoint, method, path, needed in staff_routes(app):
        if needed == "anyone":
            continue
        response = (
            staff.send(path) if method == "POST" else staff.client.get(path, headers={"X-Script": "go"})
        )
        allowed = needed in RIGHTS[role]
        assert response.status_code == (200 if allowed else 401 if role == "anyone" else 403), endpoint
        assert (response.text == "reached") == allowed, endpoint


def test_a_route_that_declares_no_role_is_closed_even_to_an_administrator(store):
    app = dashboard_of(store)
    app.add_url_rule("/forgotten", "forgotten", lambda: "secret")
    assert signed_in(app, store, "administrator").client.get("/forgotten").status_code == 403


def test_no_form_works_without_its_token(app, admin, store):
    before = audit.revision(store)
    for endpoint, method, path, _ in staff_routes(app):
        if method == "POST":
            assert admin.client.post(path).status_code == 400, endpoint
    assert audit.revision(store) == before


def test_empty_forms_and_missing_things_get_a_plain_answer(store):
    class NobodyHome:
        def ask(self, *_, **__):
            raise RecognizerDown("the recognizer is not running")

    app = dashboard_of(store, NobodyHome())
    admin = signed_in(app, store, "administrator")
    for endpoint, method, path, _ in staff_routes(app):
        if endpoint != "signing_in.leave":
            response = admin.send(path) if method == "POST" else admin.client.get(path)
            assert response.status_code in (200, 302, 400, 403, 404, 422, 503), endpoint
    assert "use the key" in admin.send("/doors/1/unlock").json["error"]


@pytest.mark.parametrize("role", ["read-only", "auditor", "guard"])
def test_pages_offer_only_what_the_role_may_do(app, store, role):
    person = enrol(store, "Ann", 2)
    event = visit(store, orl_face(2, 7), person=person.id, alarm=True)
    staff, urls = signed_in(app, store, role), app.url_map.bind("localhost")
    for path in ("/", "/events", f"/events/{event}", "/people", f"/people/{person.id}", "/access", "/models"):
        for attribute, target in re.findall(r'(href|action)="(/[^"?]*)', staff.page(path)):
            is_form = attribute == "action" and target != "/events"
            endpoint, _ = urls.match(target, "POST" if is_form else "GET")
            assert TABLE[endpoint] in RIGHTS[role], (path, target)


def test_a_receptionist_starts_on_a_page_that_shows_nobodys_visits(app, store):
    visit(store, orl_face(2, 7), person=enrol(store, "Ann", 2).id, alarm=True)
    text = signed_in(app, store, "receptionist").reads("/")
    assert [word for word in ("Ann", "Live", "Events", "to acknowledge") if word in text] == []
