import pytest
from commands import Commands
from other_systems import Receiver
from standardwebhooks.webhooks import Webhook

from shared.errors import Refusal
from shared.home import Home
from shared.operations.screens import pair_screen
from shared.store.integrations import screens, tokens
from shared.store.integrations.home_assistant import read_home_assistant
from shared.store.opening import open_store


@pytest.fixture
def site(tmp_path):
    return Commands(tmp_path)


def test_a_webhook_is_added_tested_and_removed(site):
    with Receiver() as receiver:
        [added] = site.records("webhook", "add", "Pager", receiver.url, "--sends", "ALARMS")
        site.text("webhook", "test", "pager")
    [request] = receiver.requests
    assert Webhook(added["secret"]).verify(request.body, request.headers)["type"] == "test"
    assert [row["sends"] for row in site.records("webhook", "list")] == ["alarms"]
    assert "after 15 min" in site.text("webhook", "escalate-after", "15")
    site.text("webhook", "remove", "Pager")
    assert site.records("webhook", "list") == []


def test_a_token_and_a_screen_are_made_and_revoked(site, tmp_path):
    secret = site.text("token", "add", "Directory", "people:read,People:Write").strip()
    [screen] = site.records("screen", "add", "front door")
    with open_store(Home(tmp_path)) as store:
        assert tokens.token_for(store, secret).scopes == ("people:read", "people:write")
        cookie = pair_screen(store, screen["code"])
        assert [row["state"] for row in site.records("screen", "list")] == ["paired"]
        assert secret not in site.text("token", "list")
        site.text("token", "revoke", "directory")
        site.text("screen", "revoke", screen["name"])
        assert (tokens.token_for(store, secret), screens.screen_for(store, cookie)) == (None, None)


def test_an_unlock_button_says_what_it_trusts_and_lasts_only_while_asked_for(site, tmp_path):
    on = ("home-assistant", "on", "--host", "127.0.0.1", "--username", "facegate")
    assert "can now unlock Front door" in site.text(*on, "--unlock-button", "Front door", typed="hunter2\n")
    assert site.records("home-assistant", "show")[0]["unlock_buttons"] == ["Front door"]
    assert "hunter2" not in site.text("home-assistant", "show")
    site.text(*on, typed="hunter2\n")
    with open_store(Home(tmp_path)) as store:
        assert (read_home_assistant(store).unlock_doors, read_home_assistant(store).broker.password) == (
            (),
            "hunter2",
        )
        site.text("home-assistant", "off")
        assert read_home_assistant(store).broker.password == ""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("home-assistant on", "built-in broker"),
        ("home-assistant on --host mqtt://127.0.0.1", "without mqtt://"),
        ("home-assistant on --host 127.0.0.1:1883", "or a port"),
        ("home-assistant on --host 127.0.0.1 --prefix a/#", "prefix"),
        ("home-assistant on --host 127.0.0.1 --unlock-button 1", "with a login"),
        ("home-assistant on --port 1884", "host too"),
        ("token add Directory", "people:read"),
        ("token add Directory everything", "people:read"),
        ("screen add Cellar", "Front door"),
        ("webhook escalate-after 0", "1 to 1440"),
    ],
)
def test_a_mistake_is_named(site, line, cause):
    with pytest.raises(Refusal, match=cause):
        site.text(*line.split())
