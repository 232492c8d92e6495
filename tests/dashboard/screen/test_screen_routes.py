import html
import re
import time
import typing

import pytest
from other_systems import api_client, app_for, files_holding, log_event, status_of

from dashboard.screen.catalogues import catalogues
from dashboard.screen.prompt import Prompt
from shared.access.hints import Hint
from shared.operations.accounts import add_account
from shared.operations.doors import remove_door, save_door
from shared.operations.screens import add_screen, pair_screen, revoke_screen
from shared.operations.signing_in import start_session
from shared.reasons import Reason, Result
from shared.store.integrations import screens
from shared.store.site import doors
from shared.store.staff import sessions


@pytest.fixture
def app(store):
    return app_for(store.home, status_of(store))


def pair(client, code):
    token = re.search(r'name="csrf_token" value="(.+?)"', client.get("/screen/pair").text)[1]
    return client.post("/screen/pair", data={"code": code, "csrf_token": token})


def paired(app, store, door=1):
    client = app.test_client()
    assert pair(client, add_screen(store, door, "", "test")[1]).status_code == 303
    return client


def test_a_link_survives_being_opened_and_then_pairs_once(app, store):
    _, code = add_screen(store, 1, "", "test")
    tablet = app.test_client()
    assert code in tablet.get(f"/screen/pair?code={code}").text
    assert tablet.get("/screen/prompt").status_code == 401
    cookie = next(
        one
        for one in pair(tablet, code.lower().replace("-", " ")).headers.getlist("Set-Cookie")
        if "screen" in one
    )
    assert "HttpOnly" in cookie
    assert "Path=/screen/" in cookie
    assert "Front door" in tablet.get("/screen/").text
    assert "wrong, used or expired" in pair(app.test_client(), code).text
    assert files_holding(store.home, cookie.split(";")[0].partition("=")[2]) == []


def test_a_code_expires_and_is_no_cookie(app, store):
    screen, code = add_screen(store, 1, "", "test")
    assert screens.screen_for(store, code.replace("-", "")) is None
    store.update("screens", screen.id, {"pair_by": time.time() - 1})
    assert pair(app.test_client(), code).status_code == 422


def test_revoking_the_screen_or_removing_its_door_unpairs_it(app, store):
    back = save_door(store, doors.Door(name="Back door"), "test")
    tablets = paired(app, store), paired(app, store, back.id)
    revoke_screen(store, screens.all_screens(store)[0].id, "test")
    remove_door(store, back.id, "test")
    for tablet in tablets:
        assert tablet.get("/screen/").location == "/screen/pair"
        assert tablet.get("/screen/prompt").status_code == 401
        assert tablet.post("/screen/call", json={}).status_code == 401
        assert tablet.post("/screen/code", json={"kind": "pin", "code": "481516"}).status_code == 401


def test_pairing_signs_the_administrator_out_of_the_tablet(app, store):
    account = add_account(store, "admin", "administrator", "a long password", "test")
    tablet = app.test_client()
    with tablet.session_transaction() as session:
        session["token"] = start_session(store, account, "")
    assert tablet.get("/integrations/").status_code == 200
    pair(tablet, add_screen(store, 1, "", "test")[1])
    assert tablet.get("/integrations/").status_code == 303
    assert sessions.all_sessions(store) == []


def test_its_secret_opens_no_other_route(app, store):
    _, code = add_screen(store, 1, "", "test")
    secret, client = pair_screen(store, code), app.test_client()
    name = next(one for one in paired(app, store).get("/screen/prompt").headers.getlist("Set-Cookie")).split(
        "="
    )[0]
    client.set_cookie(name, secret)
    headers = {"X-Script": "go", "Authorization": f"Bearer {secret}"}
    assert client.get("/screen/prompt").status_code == 200
    opened = set()
    for rule in app.url_map.iter_rules():
        public = getattr(app.view_functions[rule.endpoint], "access", "anyone") == "anyone"
        if public or rule.rule.startswith("/screen/"):
            continue
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            path = re.sub(r"<any\(([\w-]+).*?>|<.*?>", lambda found: found[1] or "1", rule.rule)
            if client.open(path, method=method, headers=headers).status_code not in (401, 429):
                opened.add(path)
    assert opened == {"/healthz", "/api/v1/openapi.json"}


def test_refusals_are_byte_for_byte_the_same(app, store):
    tablet, answers = paired(app, store), set()
    for reason in Reason.UNKNOWN, Reason.SUSPENDED, Reason.SUSPECTED_PHOTO, Reason.LOCKDOWN:
        log_event(store, Result.DENIED, reason, rule="Night shift", at=time.time() + 600)
        answers.add(tablet.get("/screen/prompt").text.strip())
    assert answers == {'{"show":"refused"}'}


def test_it_takes_only_small_json(app, store):
    tablet = paired(app, store)
    assert tablet.post("/screen/call", data={}).status_code == 401
    assert tablet.post("/screen/code", json={"kind": "pin", "code": "1" * 3000}).status_code == 413
    for wrong in {"kind": "pin", "code": "1" * 65}, {"kind": "face", "code": "1"}, []:
        assert tablet.post("/screen/code", json=wrong).json == {"show": "refused"}


def test_with_no_recognizer_it_says_so(store):
    tablet = paired(app_for(store.home), store)
    assert tablet.get("/screen/prompt").json == tablet.post("/screen/call", json={}).json == {"show": "down"}


def test_each_catalogue_has_exactly_the_texts_of_the_page(app, store):
    page = paired(app, store).get("/screen/").text
    texts = set(map(html.unescape, re.findall(r'data-(?:text|label)="(.+?)"', page)))
    assert {str(hint).capitalize() for hint in Hint} < texts
    translated = {code: set(one["texts"]) for code, one in catalogues().items() if code != "en"}
    assert translated == dict.fromkeys(["es", "de", "fr", "pt", "zh", "ar"], texts)


def test_the_page_can_show_every_prompt(app, store):
    words, _ = typing.get_args(Prompt)
    shown = re.findall(r'data-prompt="(.+?)"', paired(app, store).get("/screen/").text)
    assert sorted(shown) == sorted([*typing.get_args(words), *Hint])


def test_it_speaks_the_language_set_for_it_or_else_the_tablets(app, store):
    tablet, api = paired(app, store), api_client(app, store)

    def spoken(accepted):
        return tablet.get("/screen/prompt", headers={"Accept-Language": accepted}).headers["Content-Language"]

    assert list(map(spoken, ["de-DE,en;q=0.8", "nl,PT-br;q=0.5", "zh-Hans-CN", "ja", "fr;q=0", ""])) == [
        "de", "pt", "zh", "en", "en", "en",
    ]  # fmt: skip
    for typed, stored, expected in ("Arabic", "ar", "ar"), (" es_MX", "es", "es"), ("tablet", "tablet", "fr"):
        assert api.patch("/api/v1/screens/1", json={"language": typed}).json["language"] == stored
        assert spoken("fr") == expected
    assert "does not speak" in api.patch("/api/v1/screens/1", json={"language": "Klingon"}).json["error"]
