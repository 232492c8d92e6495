"""Writes the text of an alert, and sends it."""

from dashboard.integrations.records import picture_of_event
from shared.alerts.sending import send_alert
from shared.store.database import Store
from shared.store.integrations.webhooks import Kind, Webhook
from shared.store.log.alarms import find_alarm
from shared.store.log.events import Event
from shared.store.people.people import names_of
from shared.store.site.doors import door_names
from shared.store.site.settings import read_site


def send_alarm(store: Store, channel: Webhook, kind: Kind, event: Event) -> None:
    door, alarm = door_names(store).get(event.door or 0), find_alarm(store, event.id)
    prefix = "Unanswered alarm" if kind == "escalation" else "Alarm"
    facts = {
        "Time": f"{read_site(store).local(event.at):%a %d %b %Y, %H:%M:%S %Z}",
        "Door": door,
        "Person": names_of(store, [event.person]).get(event.person),
        "Detail": event.rule,
        "Event": event.id,
        "Already acknowledged by": alarm and alarm.acknowledged_by,  # the alert may have waited in the queue
    }
    send_alert(
        channel.url,
        f"{prefix}: {event.reason}{f' at {door}' if door else ''}",
        "\n".join(f"{label}: {value}" for label, value in facts.items() if value),
        picture_of_event(store, event.id) if channel.pictures else None,
    )


def send_test_alert(channel: Webhook) -> None:
    send_alert(
        channel.url,
        "Facegate test",
        f"This is a test of the alert channel {channel.name}. No alarm was raised.",
    )
