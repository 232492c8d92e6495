"""Adds and removes webhooks and alert channels, and sets when alarms escalate."""

import secrets
from collections.abc import Callable
from urllib.parse import urlsplit

from msgspec.structs import replace

from shared.alarm_kinds import ALARM_KINDS
from shared.alerts.sending import AlertFailed, service_of
from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.store.database import Store, checked, columns_of
from shared.store.integrations import webhooks
from shared.store.integrations.webhooks import Webhook
from shared.store.log import audit
from shared.store.log.events import newest_event_id
from shared.store.names import unused_name, with_id

MOST_WEBHOOKS = 20
LONGEST_URL = 2000
ESCALATION_MINUTES = range(1, 1441)
ALERT_EXAMPLES = (
    "mailtos://user:password@example.org, ntfys://example.org/topic, or a webhook link of Slack or Teams"
)


def add_webhook(store: Store, webhook: Webhook, actor: str) -> Webhook:
    """It is told of what happens from now on."""
    return _add(store, replace(webhook, url=_usable_url(webhook.url.strip())), "webhook", actor)


def add_alert_channel(store: Store, channel: Webhook, actor: str) -> Webhook:
    """Takes a channel without its `service`, which follows from the address."""
    url = channel.url.strip()
    if not channel.alarm_kinds:
        raise Refusal(f"choose one or more kinds of alarm: {', '.join(ALARM_KINDS)}")
    if channel.sends == "events":
        raise Refusal("an alert channel sends alarms, or only their escalations")
    if len(url) > LONGEST_URL or not url.isprintable():
        raise Refusal(f"an alert's address is one line of at most {LONGEST_URL} characters")
    try:
        service = service_of(url)
    except AlertFailed as failure:
        raise Refusal(f"{failure}. It looks like {ALERT_EXAMPLES}") from failure
    return _add(store, replace(channel, url=url, service=service), "alert channel", actor)


def remove_webhook(store: Store, webhook: str, actor: str) -> None:
    _remove(store, webhooks.all_webhooks, webhook, "webhook", actor)


def remove_alert_channel(store: Store, channel: str, actor: str) -> None:
    _remove(store, webhooks.alert_channels, channel, "alert channel", actor)


def _add(store: Store, receiver: Webhook, noun: str, actor: str) -> Webhook:
    with store.write():
        others = webhooks.all_receivers(store)
        if len(others) >= MOST_WEBHOOKS:
            raise Refusal(f"a site can have at most {MOST_WEBHOOKS} webhooks and alert channels together")
        added = replace(
            checked(receiver),
            id=secrets.token_hex(6),
            name=unused_name(receiver, others, "webhook or alert channel"),
            queued_through=newest_event_id(store),
        )
        store.insert("webhooks", columns_of(added))
        shown = {
            "to": added.host,
            "sends": added.sends,
            "kinds": added.alarm_kinds,
            "pictures": added.pictures,
        }
        detail = audit.differences(None, shown)
        audit.record(store, actor, f"added {noun}", "integration", added.id, detail, name=added.name)
    return added


def _remove(
    store: Store, among: Callable[[Store], list[Webhook]], number: str, noun: str, actor: str
) -> None:
    with store.write():
        removed = with_id(among(store), number, noun)
        store.delete("webhooks", number)
        detail = f"to: {removed.host}"
        audit.record(store, actor, f"removed {noun}", "integration", number, detail, name=removed.name)


def change_escalation(store: Store, edit: Edit, actor: str) -> None:
    with store.write():
        before = {"minutes": webhooks.escalation_minutes(store)}
        after = before | edit.changes(before)
        if after["minutes"] not in ESCALATION_MINUTES:
            raise Refusal(f"alarms can escalate after 1 to {ESCALATION_MINUTES[-1]} minutes")
        webhooks.write_escalation_minutes(store, after["minutes"])
        audit.record_change(store, actor, "integration", "escalation", before, after, "Escalation of alarms")


def _usable_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or len(url) > LONGEST_URL or not url.isprintable() or " " in url:
        raise Refusal(
            f"a webhook's address looks like https://example.org/hook, in at most {LONGEST_URL} characters"
        )
    return url
