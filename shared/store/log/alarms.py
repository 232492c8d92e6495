"""Alarms stay open until someone acknowledges them with a note."""

import time
from collections.abc import Collection

import msgspec

from shared.store.database import Store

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
    """Returns the events of the newest open alarms."""
    return store.column(
        "SELECT event FROM alarms INDEXED BY alarms_open WHERE acknowledged_at IS NULL"
        " ORDER BY event DESC LIMIT ?",
        [MOST_COUNTED],
    )


def close_alarms(store: Store, events: Collection[int], note: str, actor: str) -> list[int]:
    """Returns those that were still open."""
    return store.column(
        "UPDATE alarms SET acknowledged_at = ?, acknowledged_by = ?, note = ?"
        " WHERE acknowledged_at IS NULL AND event IN (SELECT value FROM json_each(?)) RETURNING event",
        [time.time(), actor, note, str(list(events))],
    )
