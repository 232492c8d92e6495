"""The recognizer going down and coming back leaves an alarm, webhooks and the length of the gap."""

import os
import time

from other_systems import Receiver
from sites import wait_for

from dashboard import status
from dashboard.server import serving
from facegate.run import recognizer_service
from shared.operations import outages
from shared.operations.webhooks import add_webhook
from shared.reasons import Reason
from shared.store.integrations.webhooks import Webhook
from shared.store.log import events


def logged(store):
    return [(event.reason, event.alarm) for event in events.events_after(store, 0)]


def run_briefly(store):
    began = time.time()
    with recognizer_service(store.home):
        wait_for(lambda: (outages.last_working(store.home) or 0) > began)


def test_a_gap_that_nobody_watched_is_logged_at_the_next_start(store):
    run_briefly(store)
    assert logged(store) == []
    os.utime(outages._mark(store.home), (0, time.time() - 600))
    run_briefly(store)
    down, back = events.events_after(store, 0)
    assert (down.reason, down.alarm, back.follows) == (Reason.RECOGNIZER_DOWN, True, down.id)
    assert 600 <= back.at - down.at < 660
    assert "down for 10 minutes" in back.rule


def test_a_quick_restart_is_a_notice_and_no_alarm(store):
    outages.log_back(store, time.time() - 3)
    assert logged(store) == [(Reason.RECOGNIZER_BACK, False)]


def test_the_dashboard_raises_the_alarm_while_the_outage_lasts(store, monkeypatch):
    monkeypatch.setattr(outages, "ALARM_SECONDS", 0.5)
    monkeypatch.setattr(status, "SILENT_SECONDS", 1.0)
    run_briefly(store)
    with Receiver() as receiver:
        add_webhook(store, Webhook(name="Pager", url=receiver.url), "test")
        with serving(store.home, 0, None):
            assert receiver.wait_for(1)[0]["data"]["reason"] == Reason.RECOGNIZER_DOWN
            with recognizer_service(store.home):
                assert receiver.wait_for(2)[1]["data"]["reason"] == Reason.RECOGNIZER_BACK
    assert logged(store)[:2] == [(Reason.RECOGNIZER_DOWN, True), (Reason.RECOGNIZER_BACK, False)]
