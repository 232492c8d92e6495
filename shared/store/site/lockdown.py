"""Lockdown is an empty file per door, or one for all, so that it can be set when the disk is full."""

from shared.home import Home
from shared.store.database import Store
from shared.store.log.audit import Change

ALL = "all"
BEGAN, ENDED = "lockdown on", "lockdown off"  # in the audit trail


def locked_down(home: Home) -> frozenset[str]:
    """Returns the ids of the doors in lockdown as text, with ALL for the whole site."""
    return frozenset(marker.name for marker in home.lockdown_folder.iterdir())


def is_locked_down(home: Home, door: int) -> bool:
    return not locked_down(home).isdisjoint((ALL, str(door)))


def lockdown_row(store: Store, marker: str) -> Change | None:
    """Returns the audit row that says who began this lockdown. One that began on a full disk has none."""
    sql = (
        "SELECT * FROM audit INDEXED BY audit_by_subject WHERE subject = 'door' AND subject_id = ?"
        " AND action IN (?, ?) ORDER BY id DESC LIMIT 1"
    )
    last = store.first(Change, sql, [marker, BEGAN, ENDED])
    return last if last and last.action == BEGAN else None
