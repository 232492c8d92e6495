import json

import pytest
from click.testing import CliRunner
from other_systems import Receiver
from standardwebhooks.webhooks import Webhook

from facegate.cli.main import facegate
from shared.errors import Refusal
from shared.home import Home
from shared.store import screens, tokens
from shared.store.home_assistant import read_home_assistant
from shared.store.opening import open_store


@pytest.fixture
def run(tmp_path):
    def command(*words, typed=None):
        result = CliRunner().invoke(
            facegate, [*words, "--home", str(tmp_path)], typed, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return (
            [json.loads(line) for line in result.stdout.splitlines()] if "--json" in words else result.stdout
        )

    return command


def test_a_webhook_is_added_tested_and_removed(run):
    with Receiver() as receiver:
        [added] = run("webhook", "add", "Pager", receiver.url, "--sends", "ALARMS", "--json")
        run("webhook", "test", "pager")
    [request] = receiver.requests
    assert Webhook(added["secret"]).verify(request.body, request.headers)["type"] == "test"
    assert [row["sends"] for row in run("webhook", "list", "--json")] == ["alarms"]
    assert "after 15 min" in run("webhook", "escalate-after", "15")
    run("webhook", "remove", "Pager")
    assert run("webhook", "list", "--json") == []


def test_a_token_and_a_screen_are_made_and_revoked(run, tmp_path):
    secret = run("token", "add", "Directory", "people:read,People:Write").strip()
    [screen] = run("screen", "add", "front door", "--json")
    with open_store(Home(tmp_path)) as store:
        assert tokens.token_for(store, secret).scopes == ("people:read", "people:write")
        cookie = screens.pair_screen(store, screen["code"])
        assert [row["state"] for row in run("screen", "list", "--json")] == ["paired"]
        assert secret not in run("token", "list")
        run("token", "revoke", "directory")
        run("screen", "revoke", screen["name"])
        assert (tokens.token_for(store, secret), screens.screen_for(store, cookie)) == (None, None)


def test_an_unlock_button_says_what_it_trusts_and_lasts_only_while_asked_for(run, tmp_path):
    on = ("home-assistant", "on", "--host", "127.0.0.1", "--username", "facegate")
    assert "can now unlock Front door" in run(*on, "--unlock-button", "Front door", typed="hunter2\n")
    assert run("home-assistant", "show", "--json")[0]["unlock_buttons"] == ["Front door"]
    assert "hunter2" not in run("home-assistant", "show")
    run(*on, typed="hunter2\n")
    with open_store(Home(tmp_path)) as store:
        assert (read_home_assistant(store).unlock_doors, read_home_assistant(store).broker.password) == (
            (),
            "hunter2",
        )
        run("home-assistant", "off")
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
def test_a_mistake_is_named(run, line, cause):
    with pytest.raises(Refusal, match=cause):
        run(*line.split())
