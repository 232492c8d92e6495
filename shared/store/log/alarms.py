"""Alarms stay open until someone acknowledges them with a note."""

import time
from collections.abc import Collection

import msgspec

from shared.errors import Refusal
from shared.store.database import Store
from shared.store.log import audit

LONGEST_NOTE = 500
MOST_COUNTED = 100


class Alarm(msgspec.Struct, frozen=True):
    event: int
    acknowledged_at: float | None
    acknowledged_by: str | None
    note: str | None
    escalated_at: float | None


def find_alarm(store: Store, event: int) -> Alarm | None:
    return store.first(Alarm, "SELECT * FROM alarms WHERE event = ?", [event])


def open_alarms(store: Store) -> list[int]:
    """The events of the newest of them."""
    return store.column(
        "SELECT event FROM alarms INDEXED BY alarms_open WHERE acknowledged_at IS NULL"
        " ORDER BY event DESC LIMIT ?",
        [MOST_COUNTED],
    )


def acknowledge(store: Store, events: Collection[int], note: str, actor: str) -> None:
    """One that a colleague has acknowledged meanwhile keeps the colleague's note."""
    note = " ".join(note.split())
    if not 0 < len(note) <= LONGEST_NOTE:
        raise Refusal(f"say what you found or did, in at most {LONGEST_NOTE} characters")
    with store.write():
        acknowledged = store.column(
            "UPDATE alarms SET acknowledged_at = ?, acknowledged_by = ?, note = ?"
            " WHERE acknowledged_at IS NULL AND event IN (SELECT value FROM json_each(?)) RETURNING event",
            [time.time(), actor, note, msgspec.json.encode(list(events)).decode()],
        )
        if not acknowledged:
            raise Refusal("that alarm has already been acknowledged")
        for event in acknowledged:
            audit.record(store, actor, "acknowledged alarm", "event", event)
