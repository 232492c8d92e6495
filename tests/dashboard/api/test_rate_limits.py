import asyncio

import pytest
from other_systems import api_client, app_for
from sites import RunningSite

from dashboard.api import queueing
from dashboard.api.rate_limits import BAD_TOKENS, CALLS
from dashboard.rate_limiter import MOST_UNLOCKS
from shared.messages.recognizer_client import RecognizerClient
from shared.operations.people import add_person
from shared.reasons import Reason
from shared.store.people.people import Person
from shared.store.site.lockdown import locked_down
from shared.wiring import Wiring


@pytest.fixture(autouse=True)
def _long_windows(monkeypatch):
    """A busy machine must not outlast a window."""
    for limit in (CALLS, BAD_TOKENS):
        monkeypatch.setattr(limit, "multiples", 600)
    monkeypatch.setattr(CALLS, "amount", 40)


def test_a_token_past_its_limit_is_told_when_to_return_and_can_still_lock_down(store):
    app = app_for(store.home)
    busy, other = api_client(app, store), api_client(app, store)
    assert {busy.get("/api/v1/doors").status_code for _ in range(CALLS.amount)} == {200}
    refused = busy.get("/api/v1/people")
    assert refused.status_code == 429
    assert f"Try again in {int(refused.headers['Retry-After'])} s" in refused.json["error"]
    assert other.get("/api/v1/doors").status_code == 200
    assert busy.put("/api/v1/lockdown").status_code == 204
    assert locked_down(store.home)


def test_bad_tokens_are_limited_without_shutting_out_a_good_one_at_their_address(store):
    app = app_for(store.home)
    answers = [
        app.test_client().get("/api/v1/doors", headers={"Authorization": f"Bearer {number}"}).status_code
        for number in range(BAD_TOKENS.amount + 1)
    ]
    assert answers == [401] * BAD_TOKENS.amount + [429]
    assert api_client(app, store).get("/api/v1/doors").status_code == 200


@pytest.mark.parametrize(("pulse", "allowed"), [(0.2, MOST_UNLOCKS), (60, 2)])
def test_a_looping_unlock_is_stopped_and_raises_one_alarm(tmp_path, pulse, allowed):
    with RunningSite(tmp_path) as site, RecognizerClient(site.home) as recognizer_client:
        site.change_door(wiring=Wiring(pulse=pulse))
        looping = api_client(app_for(site.home, None, recognizer_client), site.store)
        answers = [looping.post("/api/v1/doors/1/unlock").status_code for _ in range(allowed + 3)]
        assert answers == [200] * allowed + [429] * 3
        assert len(site.events(Reason.MANUAL)) == allowed
        [alarm] = site.events(Reason.UNLOCK_LOOP)
        assert (alarm.alarm, alarm.door, alarm.actor) == (True, 1, "token 1")


def test_one_badge_in_a_loop_is_stopped_while_others_still_pass(tmp_path):
    with RunningSite(tmp_path) as site, RecognizerClient(site.home) as recognizer_client:
        site.change_door(wiring=Wiring(pulse=60))
        for badge in ("4711", "4712"):
            add_person(site.store, Person(name=badge, declines_face=True), None, "test", badge=badge)
        reader = api_client(app_for(site.home, None, recognizer_client), site.store)
        answers = [
            reader.post("/api/v1/doors/1/present", json={"kind": "badge", "value": badge}).status_code
            for badge in ("4711", "4711", "4711", "4712")
        ]
        assert answers == [200, 200, 429, 200]
        assert len(site.events(Reason.UNLOCK_LOOP)) == 1


def test_a_badge_passes_calls_that_wait_and_a_refusal_is_sent_late_without_holding_a_turn(monkeypatch):
    monkeypatch.setattr(queueing, "PAUSE_SECONDS", 600)
    begun, answered = [], []

    async def app(scope, _receive, send):
        begun.append(scope["path"])
        if scope["path"].endswith("slow"):
            await asyncio.sleep(600)
        await send({"type": "http.response.start", "status": 429 if "refused" in scope["path"] else 200})

    async def note(event):
        answered.append(event["status"])

    async def call(paths):
        serve = queueing.take_turns(app)
        calls = [
            asyncio.create_task(serve({"type": "http", "method": "POST", "path": one}, None, note))
            for one in paths
        ]
        await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)

    refused, slow, badge = "/api/v1/refused", "/api/v1/slow", "/api/v1/doors/1/present"
    asyncio.run(call([refused] * 3 + [slow] * 9 + [badge]))
    assert begun == [refused] * 3 + [slow] * queueing.CALLS_AT_ONCE + [badge]
    assert answered == [200]
