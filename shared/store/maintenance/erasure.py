"""Finds what a database holds of a person, removes it, and remembers that it was erased."""

import time
from collections.abc import Collection, Iterable, Iterator

import msgspec

from shared.store.database import Store, columns_of
from shared.store.journal.file import JournalEntry


class Erasure(msgspec.Struct, frozen=True):
    """What is remembered of an erasure, which says nothing about who was erased."""

    mark: str
    at: float
    face_only: bool


def new_erasure(store: Store, person: int, face_only: bool) -> Erasure:
    mark = store.value("SELECT mark FROM people WHERE id = ?", [person])
    return Erasure(mark or "", time.time(), face_only)


def save_erasure(store: Store, erasure: Erasure) -> None:
    store.insert("erasures", columns_of(erasure))


def all_erasures(store: Store) -> list[Erasure]:
    return store.all(Erasure, "SELECT * FROM erasures ORDER BY at")


def erasures_in(entries: Iterable[JournalEntry]) -> set[Erasure]:
    rows = (
        (*msgspec.json.decode(entry.key), msgspec.json.decode(entry.row)["face_only"])
        for entry in entries
        if entry.table == "erasures" and entry.key and entry.row
    )
    return {Erasure(mark, float(at), bool(face_only)) for mark, at, face_only in rows}


def marked_person(store: Store, mark: str) -> int | None:
    person: int | None = store.value("SELECT id FROM people WHERE mark = ?", [mark])
    return person


def unnamed_faces(store: Store) -> Iterator[tuple[int, bytes]]:
    """Yields the event and description of each capture with no name, and of each rejected sample."""
    return store.execute(
        "SELECT event, description FROM captures INDEXED BY captures_by_age WHERE (person IS NULL) = 1"
        " UNION ALL SELECT event, description FROM samples INDEXED BY samples_from_visits"
        " WHERE origin != 'enrolment' AND origin = 'rejected' AND description IS NOT NULL"
    )


def events_showing(store: Store, person: int | None, after: int = 0) -> set[int]:
    """Also counts where they were only the likeliest match, or one of two that tied."""
    return set(
        store.column(
            "SELECT id FROM events WHERE person = :person AND id > :after"
            " UNION SELECT event FROM captures WHERE candidate = :person"
            " UNION SELECT id FROM captures NOT INDEXED CROSS JOIN events ON id = event"
            " WHERE event > :after AND captures.person IS NULL AND evidence ->> 'runner_up' = :person"
            " AND evidence ->> 'runner_up_score' >= omega"
            " UNION SELECT event FROM reviews WHERE person = :person AND verdict != 'rejected'"
            " UNION SELECT event FROM samples WHERE person = :person AND origin = 'confirmed'",
            {"person": person, "after": after},
        )
    )


def with_pictures(store: Store, events: Collection[int]) -> list[int]:
    sql = "SELECT event FROM captures WHERE event IN (SELECT value FROM json_each(?))"
    return store.column(sql, [str(list(events))])


def remove_samples(store: Store, person: int | None, shown: Collection[int]) -> list[int]:
    """Removes their own, and those that show them as whom someone else is not. Returns each one's owner."""
    return store.column(
        "DELETE FROM samples WHERE person = ?"
        " OR (origin = 'rejected' AND event IN (SELECT value FROM json_each(?))) RETURNING person",
        [person, str(list(shown))],
    )


def remove_person(store: Store, person: int) -> None:
    """Their rows in other tables go with them."""
    store.delete("people", person)
    store.execute("DELETE FROM journal WHERE person = ? AND table_name != 'people'", [person])
