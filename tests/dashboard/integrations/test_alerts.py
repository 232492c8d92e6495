"""Alerts go through the real Apprise to a mail server and HTTP receivers on this machine."""

import email
import email.policy
import time

import pytest
from aiosmtpd.controller import Controller
from commands import Commands
from dashboards import admin, app  # noqa: F401
from other_systems import Receiver, Trickler, api_client, log_alarm, log_event
from sites import free_port, orl_face

from dashboard.integrations.webhooks import QueueSender
from shared.alerts import sending
from shared.reasons import Reason, Result
from shared.store.integrations import webhooks
from tests.support.loopback import LoopbackServer

# ruff: noqa: F811


class Mailbox(list):
    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mailbox():
    box, port = Mailbox(), free_port()
    box.url = f"mailto://127.0.0.1:{port}?from=doors@example.org&to=guards@example.org&format=text"
    server = Controller(box, hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    yield box
    server.stop()


def deliver(store):
    now = time.time()
    webhooks.queue_new_events(store, now)
    webhooks.escalate_overdue_alarms(store, now)
    for channel in webhooks.alert_channels(store):
        for _ in range(webhooks.waiting_deliveries(store, channel.id)):
            QueueSender(channel).deliver_next(store)


def test_mail_carries_the_chosen_kinds_of_alarm_and_a_face_only_where_asked_for(store, mailbox):
    commands = Commands(store.home.path)
    commands.text("alert", "add", "Guards", "-", "--kind", "attempts", typed=mailbox.url)
    commands.text("alert", "add", "Chief", mailbox.url, "--kind", "attempts", "--unanswered", "--pictures")
    log_event(store, picture=True)
    log_alarm(store, at=time.time() - 301)  # a forced door is of another kind
    photo = log_event(
        store, Result.DENIED, Reason.SUSPECTED_PHOTO, picture=True, alarm=True, at=time.time() - 301
    )
    deliver(store)

    title = "suspected photo at Front door"
    assert [mail["Subject"] for mail in mailbox] == [f"Alarm: {title}"] + [f"Unanswered alarm: {title}"] * 2
    assert f"Event: {photo.id}" in mailbox[0].get_body().get_content()
    attached = [[part.get_content() for part in mail.iter_attachments()] for mail in mailbox]
    assert attached == [[], [], [orl_face(2, 7).crop.surroundings]]
    assert store.column("SELECT event FROM alarms WHERE escalated_at") == [photo.id]
    assert commands.records("webhook", "list") == []


def test_the_test_button_tells_what_the_service_answered_and_never_shows_the_address(store, admin):
    status = [200]
    with Receiver(lambda _: status[0]) as ntfy:
        url = f"ntfy://{ntfy.address}/secret-topic?mode=private"
        page = admin.do("/integrations/alerts", name="<b>Phone", url=url, kinds="doors", sends="alarms")
        [channel] = webhooks.alert_channels(store)
        assert "ntfy accepted the test alert" in admin.do(f"/integrations/alerts/{channel.id}/test")
        status[0] = 403
        refusal = admin.refusal(f"/integrations/alerts/{channel.id}/test")
    assert (ntfy.taken[0]["topic"], ntfy.taken[0]["title"]) == ("secret-topic", "Facegate test")
    assert "403" in refusal
    assert "secret-topic" not in f"{page} {refusal} {store.column('SELECT detail FROM audit')}"
    assert "<b>Phone" not in page


def test_an_alert_that_fails_stays_queued_and_a_trickling_service_is_cut_off(app, store, monkeypatch):
    api = api_client(app, store)
    with LoopbackServer(Trickler) as trickling:
        added = api.post("/api/v1/alerts", json={"name": "Slow", "url": f"json://{trickling.address}/"}).json
        monkeypatch.setattr(sending, "DEADLINE_SECONDS", 4)
        log_alarm(store)
        deliver(store)
    [listed] = api.get("/api/v1/alerts").json
    assert (listed["waiting"], listed["fault"]) == (
        1,
        "the service did not finish its answer within 4 seconds",
    )
    assert api.delete(f"/api/v1/alerts/{added['id']}").status_code == 204
    assert webhooks.all_receivers(store) == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"url": "guards@example.org", "kinds": "doors"}, "It looks like mailtos://"),
        ({"url": "json://localhost"}, "kinds of alarm"),
    ],
)
def test_a_channel_that_could_send_nothing_is_refused_with_the_cause(admin, fields, cause):
    assert cause in admin.refusal("/integrations/alerts", name="Guards", sends="alarms", **fields)
