"""Alert channels: where alarms go by mail or chat."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from dashboard.api.endpoints import Sent, endpoint, token_actor
from dashboard.context import current_store
from dashboard.integrations.alerts import send_test_alert
from shared.alarm_kinds import ALARM_KINDS, AlarmKind
from shared.operations import webhooks
from shared.store.integrations.webhooks import Sends, Webhook, alert_channels, waiting_deliveries
from shared.store.names import with_id


class NewAlertChannel(Sent, kw_only=True):
    name: str
    url: Annotated[str, Meta(description="An Apprise address. It can never be read back.")]
    alarm_kinds: tuple[AlarmKind, ...] = tuple(ALARM_KINDS)
    sends: Literal["alarms", "escalations"] = "alarms"
    pictures: bool = False


class AlertChannelRecord(msgspec.Struct):
    id: str
    name: str
    service: str
    alarm_kinds: tuple[AlarmKind, ...]
    sends: Sends
    pictures: bool
    given_up: int
    fault: str
    waiting: int = 0


@endpoint("GET", "/alerts", "alerts:write")
def list_alert_channels() -> list[AlertChannelRecord]:
    """List the alert channels."""
    return [_record(one) for one in alert_channels(current_store())]


@endpoint("POST", "/alerts", "alerts:write", status=201)
def add_alert_channel(body: NewAlertChannel) -> AlertChannelRecord:
    """Add an alert channel."""
    return _record(webhooks.add_alert_channel(current_store(), Webhook(**body.fields()), token_actor()))


@endpoint("POST", "/alerts/<channel>/test", "alerts:write", status=204)
def test_alert_channel(channel: str) -> None:
    """Send a test alert now. The answer is 422, with the cause, if the service did not accept it."""
    send_test_alert(with_id(alert_channels(current_store()), channel, "alert channel"))


@endpoint("DELETE", "/alerts/<channel>", "alerts:write", status=204)
def remove_alert_channel(channel: str) -> None:
    """Remove an alert channel."""
    webhooks.remove_alert_channel(current_store(), channel, token_actor())


def _record(channel: Webhook) -> AlertChannelRecord:
    record = msgspec.convert(channel, AlertChannelRecord, from_attributes=True)
    record.waiting = waiting_deliveries(current_store(), channel.id)
    return record
