import re

import pytest
from commands import Commands
from dashboards import PASSWORD, Staff, dashboard_of, signed_in
from other_systems import files_holding

from shared.operations import signing_in
from shared.store.log import audit
from shared.store.staff import accounts, sessions

NEW = {"password": "a new password", "password_again": "a new password"}


def is_signed_in(staff):
    return staff.client.get("/live/pulse").status_code == 200


def test_the_set_up_link_makes_one_administrator(app, store):
    first, second = Staff(app), Staff(app)
    assert first.send("/set-up/guessed", name="eve", **NEW).status_code == 403
    assert first.client.get("/demo/unused").status_code == 404
    assert "differ" in first.refusal("/set-up/unused", name="ann", password="a new password")
    assert "From here to the first grant" in first.do("/set-up/unused", name="Ann", **NEW)
    assert second.send("/set-up/unused", name="eve", **NEW).status_code == 403
    assert [(one.name, one.role) for one in accounts.all_accounts(store)] == [("ann", "administrator")]


def test_wrong_passwords_are_limited_without_locking_out_other_addresses(app, store, admin):
    guesser = Staff(app, "192.0.2.1")
    answers = [
        guesser.sign_in(name, "wrong password").json["error"] for name in ["administrator"] * 5 + ["nobody"]
    ]
    assert len(set(answers)) == 1
    assert guesser.sign_in("ADMINISTRATOR").status_code == 429
    assert Staff(app, "192.0.2.2").sign_in("administrator").status_code == 200

    store.execute("UPDATE sign_in_tries SET at = at - 901")
    assert guesser.sign_in("administrator").status_code == 200


def test_no_number_of_guesses_keeps_the_owner_out_of_a_browser_they_have_used(app, store, admin, monkeypatch):
    monkeypatch.setattr(signing_in, "TRIES_PER_ACCOUNT", 5)
    admin.do("/sign-out")
    guesser = signed_in(app, store, "guard")  # at the owner's address, and known, but as someone else
    for _ in range(5):
        guesser.sign_in("administrator", "wrong password")
    assert guesser.sign_in("administrator").status_code == 429
    assert Staff(app, "192.0.2.2").sign_in("administrator").status_code == 429

    admin.token = admin._token()
    assert admin.sign_in("Administrator").status_code == 200
    assert [admin.sign_in("administrator", "wrong password").status_code for _ in range(6)][-2:] == [422, 429]


def test_a_proxy_that_does_not_speak_https_is_refused(store):
    store.home.settings_file.write_text("[dashboard]\nbehind_proxy = true\n")
    client = dashboard_of(store).test_client()
    for scheme, status in (("http", 403), ("https", 200)):
        forwarded = {"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": scheme}
        assert client.get("/sign-in", headers=forwarded).status_code == status


def test_a_password_typed_as_the_name_is_not_stored(app, store, admin):
    Staff(app).sign_in(PASSWORD, PASSWORD)
    assert not files_holding(store.home, PASSWORD)


def test_failed_sign_ins_are_audited_within_a_bound_for_each_account(app, store, admin, guard):
    before = audit.revision(store)
    for number in range(14):
        Staff(app, f"192.0.2.{number}").sign_in(f"nobody{number}", "wrong password")
        Staff(app, "198.51.100.7").sign_in("guard", "wrong password")
    Staff(app, "198.51.100.8").sign_in("Administrator", "wrong password")
    rows = audit.changes_since(store, before)
    assert {row.action for row in rows} == {"sign-in failed"}
    unknown, guards, others = (
        [row.detail for row in rows if row.name == name] for name in ("", "guard", "administrator")
    )
    assert (len(unknown), unknown[0]) == (10, "unknown user name, from 192.0.2.0")
    assert guards[4:6] == ["wrong password, from 198.51.100.7", "too many tries, from 198.51.100.7"]
    assert (len(guards), guards[-1].endswith("more failures within this hour are not listed")) == (10, True)
    assert others == ["wrong password, from 198.51.100.8"]


def test_the_command_resets_a_password_ends_sessions_and_lifts_the_limit(app, store):
    commands = Commands(store.home.path)
    commands.text("account", "add", "Ann", "--role", "guard", typed=f"{PASSWORD}\n")
    commands.text("account", "add", "root", typed=f"{PASSWORD}\n")
    assert commands.records("account", "list")[0].items() >= {"name": "ann", "role": "guard"}.items()
    ann, forgetful = Staff(app), Staff(app)
    ann.sign_in("ann")
    for _ in range(5):
        forgetful.sign_in("ann", "wrong password")

    assert "10 to 200" in commands.refusal("account", "reset", "ann", typed="short\n")
    assert is_signed_in(ann)
    commands.text("account", "reset", "ann", typed="a new password\n")
    assert not is_signed_in(ann)
    assert forgetful.sign_in("ann", "a new password").status_code == 200


def test_sessions_end_by_revoking_signing_out_and_age(app, store, admin, guard):
    ids = {one.name: one.id for one in sessions.all_sessions(store)}
    assert guard.send(f"/sessions/{ids['administrator']}/end").status_code == 404
    admin.do(f"/sessions/{ids['guard']}/end")
    assert not is_signed_in(guard)

    guard.sign_in("guard")
    cookie = guard.client.get_cookie(app.config["SESSION_COOKIE_NAME"])
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    guard.do("/sign-out")
    guard.client.set_cookie(cookie.key, cookie.value)
    assert not is_signed_in(guard)

    store.execute("UPDATE sessions SET seen = seen - ?", [sessions.IDLE_SECONDS + 1])
    assert not is_signed_in(admin)


def test_pages_answer_while_another_process_holds_the_write_lock(store, guard):
    store.execute("UPDATE sessions SET seen = seen - 120")
    with store.write():
        assert is_signed_in(guard)


def test_a_role_applies_at_once_and_the_last_administrator_stays(store, admin, guard):
    ids = {one.name: one.id for one in accounts.all_accounts(store)}
    admin.do(f"/accounts/{ids['guard']}/role", role="read-only")
    assert guard.send("/lockdown/on").status_code == 403
    assert "last administrator" in admin.refusal(f"/accounts/{ids['administrator']}/role", role="guard")
    assert "last administrator" in admin.refusal(f"/accounts/{ids['administrator']}/remove")
    assert "no spaces" in admin.refusal("/accounts", name="command line", role="guard", **NEW)


def test_changing_ones_password_needs_the_old_one_and_ends_other_sessions(app, admin):
    elsewhere = Staff(app)
    elsewhere.sign_in("administrator")
    admin.refusal("/account/password", current="wrong password", **NEW)
    admin.do("/account/password", current=PASSWORD, **NEW)
    assert (is_signed_in(admin), is_signed_in(elsewhere)) == (True, False)


def test_signing_in_leads_on_to_the_link_that_was_opened_but_never_to_another_site(app, admin):
    staff = Staff(app)
    assert staff.client.get("/events?door=1").location == "/sign-in?next=/events?door%3D1"
    assert staff.sign_in("administrator", next="/events?door=1").json["location"] == "/events?door=1"
    for elsewhere in ("//example.org", "/\\example.org", "https://example.org", "/\t/example.org"):
        assert staff.sign_in("administrator", next=elsewhere).json["location"] == "/"


def test_every_answer_has_the_headers_and_no_page_has_inline_code(admin):
    for path in ("/", "/set-up/unused", "/nothing", "/static/base.css", "/people/new", "/access", "/doors/1"):
        with admin.client.get(path) as response:
            assert response.headers["Referrer-Policy"] == "no-referrer"
            assert "unsafe" not in response.headers["Content-Security-Policy"]
            assert not re.search(r"<style|<script(?![^>]* src=)| style=| on[a-z]+=", response.text)


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:80", 200), ("[::1]:8080", 200), ("example.org", 421)]
)
def test_on_loopback_only_loopback_names_are_served(app, host, status):
    assert app.test_client().get("/sign-in", headers={"Host": host}).status_code == status


def test_forwarded_headers_count_only_behind_a_proxy(store):
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "doors.example.org"}
    assert (
        "Secure"
        not in dashboard_of(store)
        .test_client()
        .get("/set-up/unused", headers=forwarded)
        .headers["Set-Cookie"]
    )
    store.home.settings_file.write_text("[dashboard]\nbehind_proxy = true\n")
    assert (
        "Secure"
        in dashboard_of(store).test_client().get("/set-up/unused", headers=forwarded).headers["Set-Cookie"]
    )


def test_too_large_a_body_is_refused_by_its_length(app, store):
    admin = signed_in(app, store, "administrator")
    assert admin.send("/doors", name="x" * 300_000).status_code == 413
    claimed = {"CONTENT_LENGTH": "300000000", "CONTENT_TYPE": "multipart/form-data; boundary=x"}
    assert admin.client.post("/people/new", environ_overrides=claimed).status_code == 413
