"""Webhooks and alert channels, and the queue of what each still has to be told."""

import base64
from typing import Literal, get_args
from urllib.parse import urlsplit

import msgspec

from shared.alarm_kinds import AlarmKind, kind_of_alarm
from shared.home import Home
from shared.reasons import Reason
from shared.store.database import Store, storable
from shared.store.log.events import newest_event_id

GIVE_UP_SECONDS = 3 * 86_400
QUEUED_AT_ONCE = 500  # keeps the write lock short after a long stop

# Each includes those after it.
Sends = Literal["events", "alarms", "escalations"]
SENDS: tuple[Sends, ...] = get_args(Sends)
Kind = Literal["event", "alarm", "escalation"]

# Deliveries go in order of `due`. These two lie before any real time, so new ones overtake retries.
_URGENT, _ORDINARY = 0, 1


class Webhook(msgspec.Struct, frozen=True, kw_only=True):
    id: str = ""  # random, since its secret follows from it
    name: str
    url: str
    sends: Sends = "events"
    pictures: bool = False
    queued_through: int = 0  # an event
    delivered_at: float | None = None
    fault: str = ""
    given_up: int = 0
    # These two make it an alert channel. Its address is then one of Apprise's, which is never shown.
    service: str = ""
    alarm_kinds: tuple[AlarmKind, ...] = ()

    @property
    def host(self) -> str:
        """Only the host is ever shown, because the rest of the address may hold a password."""
        if self.service:
            return self.service
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"

    def wants(self, reason: Reason) -> bool:
        return not self.service or kind_of_alarm(reason) in self.alarm_kinds


class Delivery(msgspec.Struct, frozen=True):
    id: int
    event: int
    kind: Kind
    queued_at: float
    rejections: int


def all_receivers(store: Store) -> list[Webhook]:
    """Returns the webhooks and the alert channels."""
    return store.all(Webhook, "SELECT * FROM webhooks ORDER BY rowid")


def all_webhooks(store: Store) -> list[Webhook]:
    return [one for one in all_receivers(store) if not one.service]


def alert_channels(store: Store) -> list[Webhook]:
    return [one for one in all_receivers(store) if one.service]


def signing_secret(home: Home, webhook: Webhook) -> str:
    return "whsec_" + base64.b64encode(home.device_secret(f"webhook {webhook.id}")).decode()


def escalation_minutes(store: Store) -> int:
    return int(store.value("SELECT value FROM integrations WHERE name = 'escalation'") or 5)


def write_escalation_minutes(store: Store, minutes: int) -> None:
    store.execute("REPLACE INTO integrations VALUES ('escalation', ?)", [str(minutes)])


def write_without_waiting_for_disk(store: Store) -> None:
    """Keeps doors from waiting behind the queue. After a power cut, some messages may be sent twice."""
    store.execute("PRAGMA synchronous = NORMAL")


def queue_new_events(store: Store, now: float) -> None:
    newest = newest_event_id(store)
    for webhook in all_receivers(store):
        if webhook.queued_through >= newest:
            continue
        through = min(newest, webhook.queued_through + QUEUED_AT_ONCE)
        with store.write():
            store.execute(
                "INSERT INTO deliveries (webhook, event, kind, queued_at, due)"
                f" SELECT webhooks.id, events.id, iif(alarm, 'alarm', 'event'), ?1,"
                f" iif(alarm, {_URGENT}, {_ORDINARY}) FROM webhooks CROSS JOIN events"
                " WHERE webhooks.id = ?2 AND events.id > queued_through AND events.id <= ?3"
                " AND (sends = 'events' OR sends = 'alarms' AND alarm)"
                " AND reason IN (SELECT value FROM json_each(?4)) ORDER BY events.id",
                [now, webhook.id, through, storable(list(filter(webhook.wants, Reason)))],
            )
            store.execute(
                "UPDATE webhooks SET queued_through = max(queued_through, ?) WHERE id = ?",
                [through, webhook.id],
            )


def escalate_overdue_alarms(store: Store, now: float) -> None:
    """Escalates each alarm once. One that no receiver wants is not marked as escalated."""
    receivers = all_receivers(store)
    wanted = [reason for reason in Reason if any(one.wants(reason) for one in receivers)]
    overdue = store.execute(
        "SELECT event, reason FROM alarms INDEXED BY alarms_open CROSS JOIN events ON id = event"
        " WHERE acknowledged_at IS NULL AND escalated_at IS NULL AND at <= ?"
        " AND reason IN (SELECT value FROM json_each(?)) LIMIT ?",
        [now - 60 * escalation_minutes(store), storable(wanted), QUEUED_AT_ONCE],
    ).fetchall()
    for event, reason in overdue:
        told = [one.id for one in receivers if one.wants(Reason(reason))]
        with store.write():
            still_open = "event = ? AND acknowledged_at IS NULL AND escalated_at IS NULL"
            if store.execute(f"UPDATE alarms SET escalated_at = ? WHERE {still_open}", [now, event]).rowcount:
                store.execute(
                    "INSERT INTO deliveries (webhook, event, kind, queued_at, due) SELECT id, ?,"
                    " 'escalation', ?, ? FROM webhooks WHERE id IN (SELECT value FROM json_each(?))",
                    [event, now, _URGENT, storable(told)],
                )


def give_up_old_deliveries(store: Store, now: float) -> None:
    old = "SELECT id FROM deliveries WHERE queued_at < ? LIMIT ?"
    for delivery in store.column(old, [now - GIVE_UP_SECONDS, QUEUED_AT_ONCE]):
        with store.write():
            store.execute(
                "UPDATE webhooks SET given_up = given_up + 1"
                " WHERE id = (SELECT webhook FROM deliveries WHERE id = ?)",
                [delivery],
            )
            store.execute("DELETE FROM deliveries WHERE id = ?", [delivery])


def next_delivery(store: Store, webhook: str, now: float) -> Delivery | None:
    sql = "SELECT * FROM deliveries WHERE webhook = ? AND due <= ? ORDER BY due, id LIMIT 1"
    return store.first(Delivery, sql, [webhook, now])


def waiting_deliveries(store: Store, webhook: str) -> int:
    return int(store.value("SELECT count(*) FROM deliveries WHERE webhook = ?", [webhook]))


def note_delivered(store: Store, webhook: str, delivery: int, now: float) -> None:
    with store.write():
        store.execute("DELETE FROM deliveries WHERE id = ?", [delivery])
        store.execute("UPDATE webhooks SET delivered_at = ?, fault = '' WHERE id = ?", [now, webhook])


def note_fault(store: Store, webhook: str, fault: str) -> None:
    store.execute("UPDATE webhooks SET fault = ? WHERE id = ?", [fault, webhook])


def postpone(store: Store, delivery: int, until: float) -> None:
    sql = "UPDATE deliveries SET due = ?, rejections = rejections + 1 WHERE id = ?"
    store.execute(sql, [until, delivery])
