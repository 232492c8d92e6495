"""An event as the command line shows it."""

from typing import Any

from shared.reports.event_rows import ERASED, event_rows
from shared.store.database import Store
from shared.store.log.events import Event
from shared.store.site.settings import read_site


def event_line(store: Store, event: Event, with_names: bool) -> tuple[dict[str, Any], str]:
    """Returns the event as a record for scripts, and as text."""
    [row] = event_rows(store, [event])
    name = row.person if with_names and row.person is not ERASED else None
    review = row.review if with_names else ""
    person = name or (f"#{event.person}" if event.person else None)
    door, moment = row.door if event.door else None, read_site(store).local(event.at)
    record = {
        "event": event.id,
        "time": moment.isoformat(timespec="milliseconds"),
        "door": door,
        "result": event.result,
        "alarm": event.alarm,
        "offline": event.offline,
        "person": person,
        "score": event.score,
        "omega": event.omega,
        "reason": event.reason,
        "rule": event.rule,
        "outcome": row.outcome,
        "lock": row.since.lock,
        "review": review,
    }
    parts = [
        f"{moment:%Y-%m-%d %H:%M:%S}",
        f"{row.outcome:<7}",
        "ALARM" if event.alarm else "",
        "LOCK FAILED" if row.since.lock == "failed" else "",
        "OFFLINE" if event.offline else "",
        door,
        person,
        f"{event.reason} ({event.rule})" if event.rule else event.reason,
        "" if event.score is None else f"Z {event.score:.3f}, ω {event.omega:.3f}",
        review,
    ]
    return record, "  ".join(filter(None, parts))
