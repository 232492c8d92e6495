import html
import re

import pytest
from other_systems import Receiver, app_for

from shared.operations.accounts import add_account
from shared.operations.screens import pair_screen
from shared.operations.signing_in import start_session
from shared.store.integrations import screens, tokens, webhooks
from shared.store.integrations.home_assistant import read_home_assistant
from shared.store.log import audit

PAGE = "/integrations/"


@pytest.fixture
def administrator(store):
    app = app_for(store.home)
    app.config["WTF_CSRF_METHODS"] = []
    client, account = (
        app.test_client(),
        add_account(store, "ad", "administrator", "a long password", "test"),
    )
    with client.session_transaction() as session:
        session["token"] = start_session(store, account, "")
    return client


def shown_once(client, path, **form):
    secret = html.unescape(re.search(r"<pre.*?>(.*?)</pre>", client.post(PAGE + path, data=form).text)[1])
    assert secret not in client.get(PAGE).text
    return secret


def test_secrets_are_shown_once_and_names_stay_text(administrator, store):
    name = "<b>x</b>"
    token = shown_once(administrator, "tokens", name=name, scopes=["doors:read", "events:read"])
    link = shown_once(administrator, "screens", name=name, door=1)
    with Receiver() as receiver:
        secret = shown_once(
            administrator, "webhooks", name=name, url=f"{receiver.url}?key=hunter2", sends="alarms"
        )
        [webhook] = webhooks.all_webhooks(store)
        administrator.post(f"{PAGE}webhooks/{webhook.id}/test")
    assert [message["type"] for message in receiver.taken] == ["test"]
    assert secret == webhooks.signing_secret(store.home, webhook)
    assert tokens.token_for(store, token).scopes == ("events:read", "doors:read")
    assert pair_screen(store, link.partition("code=")[2])
    assert not re.search(f"{name}|hunter2", administrator.get(PAGE).text)

    for path in "tokens/1/revoke", "screens/1/revoke", f"webhooks/{webhook.id}/remove":
        administrator.post(PAGE + path)
    assert tokens.all_tokens(store) == screens.all_screens(store) == webhooks.all_webhooks(store) == []


def test_the_brokers_password_is_kept_unseen_but_not_sent_to_another_broker(administrator, store):
    def save(**form):
        login = {"host": "127.0.0.1", "username": "facegate", "prefix": "homeassistant"}
        assert administrator.post(f"{PAGE}home-assistant", data=login | form).status_code == 303
        return read_home_assistant(store).broker.password

    assert save(password=" hunter2") == save(unlock_doors=1) == " hunter2"
    page = administrator.get(PAGE).text
    assert "hunter2" not in page
    assert "can unlock Front door" in page
    assert save(host="localhost") == ""


def test_a_form_left_open_brings_back_neither_an_unlock_button_nor_the_link(administrator, store):
    form = {"host": "127.0.0.1", "username": "facegate", "prefix": "homeassistant"}
    administrator.post(f"{PAGE}home-assistant", data=form | {"unlock_doors": 1})
    shown = re.findall(r'name="shown" value="(.+?)"', administrator.get(PAGE).text)[-1]
    left_open = form | {"unlock_doors": 1, "shown": html.unescape(shown)}

    administrator.post(f"{PAGE}home-assistant", data=form)
    assert audit.changes_since(store, 0)[-1].detail == "unlock buttons: from Front door to none"
    administrator.post(f"{PAGE}home-assistant", data=left_open | {"pictures": "yes"})
    assert (read_home_assistant(store).unlock_doors, read_home_assistant(store).pictures) == ((), True)

    administrator.post(f"{PAGE}home-assistant/off")
    answer = administrator.post(f"{PAGE}home-assistant", data=left_open, follow_redirects=True)
    assert "someone else switched Home Assistant off" in answer.text
    assert not read_home_assistant(store).on
