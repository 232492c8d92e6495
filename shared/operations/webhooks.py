"""Adds and removes webhooks, and sets when alarms escalate."""

import secrets
from urllib.parse import urlsplit

from msgspec.structs import replace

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


def add_webhook(store: Store, webhook: Webhook, actor: str) -> Webhook:
    """It is told of what happens from now on."""
    with store.write():
        others = webhooks.all_webhooks(store)
        if len(others) >= MOST_WEBHOOKS:
            raise Refusal(f"a site can have at most {MOST_WEBHOOKS} webhooks")
        webhook = replace(
            checked(webhook),
            id=secrets.token_hex(6),
            name=unused_name(webhook, others, "webhook"),
            url=_usable_url(webhook.url.strip()),
            queued_through=newest_event_id(store),
        )
        store.insert("webhooks", columns_of(webhook))
        shown = {"to": webhook.host, "sends": webhook.sends, "pictures": webhook.pictures}
        detail = audit.differences(None, shown)
        audit.record(store, actor, "added webhook", "integration", webhook.id, detail, name=webhook.name)
    return webhook


def remove_webhook(store: Store, webhook: str, actor: str) -> None:
    with store.write():
        removed = with_id(webhooks.all_webhooks(store), webhook, "webhook")
        store.delete("webhooks", webhook)
        detail = f"to: {removed.host}"
        audit.record(store, actor, "removed webhook", "integration", webhook, detail, name=removed.name)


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
