"""An event as the command line shows it."""

from typing import Any

from shared.store.database import Store
from shared.store.log.events import Event
from shared.store.people.people import names_of
from shared.store.site.doors import door_names
from shared.store.site.settings import read_site


def event_line(store: Store, event: Event, with_names: bool) -> tuple[dict[str, Any], str]:
    """As a record for scripts, and as text."""
    name = names_of(store, [event.person]).get(event.person) if with_names else None
    person = name or (f"#{event.person}" if event.person else None)
    door, moment = door_names(store).get(event.door or 0), read_site(store).local(event.at)
    record = {
        "event": event.id,
        "time": moment.isoformat(timespec="milliseconds"),
        "door": door,
        "result": event.result,
        "alarm": event.alarm,
        "person": person,
        "score": event.score,
        "omega": event.omega,
        "reason": event.reason,
        "rule": event.rule,
    }
    parts = [
        f"{moment:%Y-%m-%d %H:%M:%S}",
        f"{event.result:<7}",
        "ALARM" if event.alarm else "",
        door,
        person,
        f"{event.reason} ({event.rule})" if event.rule else event.reason,
        "" if event.score is None else f"Z {event.score:.3f}, ω {event.omega:.3f}",
    ]
    return record, "  ".join(filter(None, parts))
