import json

import pytest
from commands import Commands
from dashboards import PASSWORD, Staff, admin, app, guard  # noqa: F401
from other_systems import api_client

from shared.store.log import audit
from shared.store.staff.accounts import account_named

# ruff: noqa: F811

NEW = "a new password"


class ByPage:
    def __init__(self, app, store, admin):
        self.admin = admin

    def add(self):
        self.admin.do("/accounts", name="Ann", role="guard", password=PASSWORD, password_again=PASSWORD)

    def demote(self, ann):
        self.admin.do(f"/accounts/{ann}/role", role="read-only")

    def end_session(self, ann):
        self.admin.do("/sessions/2/end")

    def set_password(self, ann):
        self.admin.do(f"/accounts/{ann}/password", password=NEW, password_again=NEW)

    def remove(self, ann):
        self.admin.do(f"/accounts/{ann}/remove")


class ByCommand:
    def __init__(self, app, store, admin):
        self.run = Commands(store.home.path).records

    def add(self):
        self.run("account", "add", "Ann", "--role", "guard", typed=PASSWORD)

    def demote(self, ann):
        self.run("account", "set", "ANN", "--role", "read-only")

    def end_session(self, ann):
        [session] = [one["session"] for one in self.run("account", "sessions") if one["name"] == "ann"]
        self.run("account", "sign-out", "ann", "--session", session)

    def set_password(self, ann):
        self.run("account", "reset", "ann", typed=NEW)

    def remove(self, ann):
        self.run("account", "remove", "ann")


class ByApi:
    def __init__(self, app, store, admin):
        self.api = api_client(app, store)

    def add(self):
        self.api.post("/api/v1/accounts", json={"name": "Ann", "role": "guard", "password": PASSWORD})

    def demote(self, ann):
        self.api.patch(f"/api/v1/accounts/{ann}", json={"role": "read-only"})

    def end_session(self, ann):
        [session] = [one["id"] for one in self.api.get("/api/v1/sessions").json if one["account"] == ann]
        self.api.delete(f"/api/v1/sessions/{session}")

    def set_password(self, ann):
        self.api.put(f"/api/v1/accounts/{ann}/password", json={"password": NEW})

    def remove(self, ann):
        assert "argon2" not in self.api.get("/api/v1/accounts").text
        self.api.delete(f"/api/v1/accounts/{ann}")


@pytest.mark.parametrize("way", [ByPage, ByCommand, ByApi])
def test_pages_commands_and_api_make_the_same_changes_and_the_name_survives_in_the_trail(
    app, store, admin, way
):
    by, browser = way(app, store, admin), Staff(app)
    by.add()
    ann = account_named(store, "ann").id
    browser.sign_in("ann")
    by.demote(ann)
    assert browser.send("/lockdown/on").status_code == 403
    by.end_session(ann)
    assert browser.client.get("/live/pulse").status_code == 303
    by.set_password(ann)
    assert browser.sign_in("ann", NEW).status_code == 200
    by.remove(ann)
    rows = [row for row in audit.changes_since(store, 0) if row.name == "ann" and row.actor != "ann"]
    assert [(row.action, row.detail) for row in rows] == [
        ("added", "role: guard"),
        ("changed", "role: from guard to read-only"),
        ("signed out", "session 2"),
        ("set password", ""),
        ("removed", "role: read-only"),
    ]


def test_a_form_left_open_does_not_give_a_role_back(store, admin, guard):
    path, shown = f"/accounts/{account_named(store, 'guard').id}/role", json.dumps({"role": "guard"})
    Commands(store.home.path).text("account", "set", "guard", "--role", "read-only")
    assert "The role of guard is read-only" in admin.do(path, role="guard", shown=shown)
    assert admin.send(path, role="administrator", shown=shown).status_code == 409
    assert account_named(store, "guard").role == "read-only"
