"""Acknowledges alarms."""

from collections.abc import Sequence

from shared.errors import Refusal
from shared.store.database import Store
from shared.store.log import audit
from shared.store.log.alarms import close_alarms, find_alarm
from shared.store.log.event_search import events_by_id

LONGEST_NOTE = 500


def acknowledge(store: Store, events: Sequence[int], note: str, actor: str) -> int:
    """Returns how many were still open. One that a colleague has acknowledged keeps the colleague's note."""
    note = " ".join(note.split())
    if not 0 < len(note) <= LONGEST_NOTE:
        raise Refusal(f"say what you found or did, in at most {LONGEST_NOTE} characters")
    with store.write():
        closed = events_by_id(store, close_alarms(store, events, note, actor))
        if not closed:
            earlier = find_alarm(store, events[0]) if events else None
            if earlier is None:
                raise Refusal("there is no such alarm")
            raise Refusal(
                f"{earlier.acknowledged_by} has already acknowledged that alarm, so your note was not saved"
            )
        for event in closed:
            audit.record(store, actor, "acknowledged alarm", "event", event.id, event.reason)
    return len(closed)
