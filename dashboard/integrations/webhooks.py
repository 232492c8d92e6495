"""Sends the queue of each webhook, signed as Standard Webhooks lays down."""

import secrets
import time
from datetime import UTC, datetime
from http import HTTPStatus

import msgspec
from standardwebhooks.webhooks import Webhook as Signer

from dashboard.integrations.alerts import send_alarm
from dashboard.integrations.records import announcement, picture_of_event, utc
from shared.alerts.sending import AlertFailed
from shared.errors import Refusal
from shared.home import Home
from shared.http_client import HttpFailure, failure_in_words, http_call
from shared.store.database import Store
from shared.store.integrations import webhooks
from shared.store.integrations.webhooks import Kind, Webhook
from shared.store.log.events import Event, find_event

ANSWER_SECONDS = 10
IDLE_SECONDS = 0.25
LONGEST_PAUSE = 30  # between tries at an endpoint that is down
LONGEST_POSTPONEMENT = 3600  # of a message that an endpoint rejects
LONGEST_ALERT_POSTPONEMENT = 300

_BUSY = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)


class EndpointDown(Refusal):
    """No message would get through now."""


class Rejected(Refusal):
    """The endpoint is there, and may well take other messages."""


class QueueSender:
    """Works through the queue of one webhook or alert channel."""

    def __init__(self, webhook: Webhook) -> None:
        self._webhook = webhook
        self._pause = 0.0

    def deliver_next(self, store: Store) -> float:
        """Returns how many seconds to wait before the next call."""
        webhook, now = self._webhook, time.time()
        delivery = webhooks.next_delivery(store, webhook.id, now)
        if delivery is None or (event := find_event(store, delivery.event)) is None:
            return IDLE_SECONDS
        try:
            (send_alarm if webhook.service else _send_signed)(store, webhook, delivery.kind, event)
        except (EndpointDown, Rejected, AlertFailed) as fault:
            webhooks.note_fault(store, webhook.id, str(fault))
            # Apprise does not say whether the service is down or rejects the message, so both rules apply.
            if not isinstance(fault, EndpointDown):
                longest = LONGEST_ALERT_POSTPONEMENT if webhook.service else LONGEST_POSTPONEMENT
                until = now + min(longest, 2 * 2**delivery.rejections)
                webhooks.postpone(store, delivery.id, until)
            if isinstance(fault, Rejected):
                return IDLE_SECONDS
            self._pause = min(LONGEST_PAUSE, 2 * self._pause or 1)
            return self._pause
        self._pause = 0.0
        webhooks.note_delivered(store, webhook.id, delivery.id, time.time())
        return 0.0


def _send_signed(store: Store, webhook: Webhook, kind: Kind, event: Event) -> None:
    # The time keeps it unique after a restore, when event numbers come round again.
    message = f"msg_{store.home.site_name}_{kind}_{event.id}_{round(event.at * 1000)}"
    post(store.home, webhook, message, _body(store, webhook, kind, event))


def send_test(home: Home, webhook: Webhook) -> None:
    body = {"type": "test", "timestamp": datetime.now(UTC), "data": {}}
    post(home, webhook, f"msg_test_{secrets.token_hex(8)}", msgspec.json.encode(body))


def post(home: Home, webhook: Webhook, message: str, body: bytes) -> None:
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": message,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhooks.signing_secret(home, webhook)).sign(message, now, body.decode()),
    }
    try:
        call = http_call(
            "POST", webhook.url, seconds=ANSWER_SECONDS, body=body, headers=headers, use_proxy=True
        )
    except HttpFailure as failure:
        raise EndpointDown(f"{webhook.host} {failure_in_words(failure, ANSWER_SECONDS)}") from None
    status = call.status
    if status in _BUSY:
        raise EndpointDown(f"{webhook.host} answered {status}")
    if 300 <= status < 400:
        raise Rejected(
            f"{webhook.host} answered {status}, a redirect, which is never followed: give the final address"
        )
    if not 200 <= status < 300:
        raise Rejected(f"{webhook.host} answered {status}")


def _body(store: Store, webhook: Webhook, kind: Kind, event: Event) -> bytes:
    record = announcement(store, event)
    data = msgspec.structs.asdict(record)
    if webhook.pictures:
        data["picture"] = picture_of_event(store, event.id)
    types = {"event": f"event.{record.result}", "alarm": "alarm.raised", "escalation": "alarm.escalated"}
    return msgspec.json.encode({"type": types[kind], "timestamp": utc(event.at), "data": data})
