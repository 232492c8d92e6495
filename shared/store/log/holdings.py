"""Finds everything in the log and the audit trail that is about one person."""

from collections.abc import Iterator

from shared.store.database import Store
from shared.store.log.audit import Change
from shared.store.log.events import Event


def visits_of(store: Store, person: int) -> Iterator[Event]:
    """Returns the visits that the door or staff named as theirs, without those that staff rejected."""
    return store.each(
        Event,
        "SELECT * FROM events WHERE id IN (SELECT id FROM events WHERE person = :person"
        " EXCEPT SELECT event FROM reviews WHERE (verdict = 'rejected' AND person = :person)"
        " OR (verdict = 'confirmed' AND person IS NOT :person)"
        " UNION SELECT event FROM reviews WHERE person = :person AND verdict != 'rejected') ORDER BY id",
        {"person": person},
    )


def note_on(store: Store, event: int) -> str | None:
    note: str | None = store.value("SELECT note FROM alarms WHERE event = ?", [event])
    return note


def changes_to(store: Store, person: int) -> list[Change]:
    sql = "SELECT * FROM audit WHERE subject IN ('person', 'face') AND subject_id = ? ORDER BY id"
    return store.all(Change, sql, [str(person)])
