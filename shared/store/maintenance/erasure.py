"""Takes a person out of a database, and their traces out of its file."""

import re
import sqlite3
import time
from collections.abc import Collection, Iterator

import msgspec
from msgspec.structs import replace

from shared.store.database import Store
from shared.store.log import audit
from shared.store.maintenance import expiry
from shared.store.people import credentials, people
from shared.store.site import models

IN_PLACE_OF_A_NAME = "[erased]"
# Where staff may have typed someone's name.
FREE_TEXT = {"alarms": "note", "people": "consent", "holidays": "name"}

_WAIT_FOR_READERS_SECONDS = 5.0


class Erasure(msgspec.Struct, frozen=True):
    """What is remembered of an erasure, which says nothing about who was erased."""

    mark: str
    at: float
    face_only: bool


class Removed(msgspec.Struct, frozen=True):
    photos: int = 0
    pictures: int = 0
    models: int = 0


def new_erasure(store: Store, person: int, face_only: bool) -> Erasure:
    people.get_person(store, person)
    return Erasure(
        store.value("SELECT mark FROM people WHERE id = ?", [person]) or "", time.time(), face_only
    )


def all_erasures(store: Store) -> list[Erasure]:
    return store.all(Erasure, "SELECT * FROM erasures ORDER BY at")


def marked_person(store: Store, mark: str) -> int | None:
    person: int | None = store.value("SELECT id FROM people WHERE mark = ?", [mark])
    return person


def unnamed_captures(store: Store) -> Iterator[tuple[int, bytes]]:
    """The event and description of each capture in which nobody was recognized."""
    return store.execute(
        "SELECT event, description FROM captures INDEXED BY captures_by_age WHERE (person IS NULL) = 1"
    )


def counter_examples(store: Store) -> Iterator[tuple[int, bytes]]:
    """The event and description of each rejected sample, which can outlive its capture."""
    return store.execute(
        "SELECT event, description FROM samples INDEXED BY samples_from_visits"
        " WHERE origin != 'enrolment' AND origin = 'rejected' AND description IS NOT NULL"
    )


def carry_out(
    store: Store, erasure: Erasure, person: int | None, alike: Collection[int], actor: str
) -> Removed:
    """`alike` are further events that show the face. A backup may hold those and not yet the person."""
    shown = {*alike, *_events_showing(store, person)}
    # Most pictures go in small steps first, so that the one transaction below is short.
    pictures = expiry.remove_pictures(store, _with_pictures(store, shown))
    with store.write():
        shown |= _events_showing(store, person)
        pictures += expiry.remove_pictures(store, _with_pictures(store, shown))
        models_before = len(models.all_models(store))
        photos = _remove_samples(store, person, shown, actor)
        if person and erasure.face_only:
            _decline_face(store, person, actor)
        elif person:
            _remove_name(store, people.get_person(store, person), shown)
            store.execute("DELETE FROM people WHERE id = ?", [person])
            audit.record(store, actor, "erased", "person", person)
        store.execute("REPLACE INTO erasures VALUES (?, ?, ?, 0)", msgspec.structs.astuple(erasure))
        return Removed(photos, pictures, models_before - len(models.all_models(store)))


def needs_compacting(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM erasures WHERE NOT compacted"))


def compact(store: Store) -> None:
    """Rewrites the file, while grants wait.

    Deleted rows and freed pages are overwritten at once, but when SQLite moves a row between pages it
    can leave a piece in the unused part of the old one.
    """
    pending = store.column("SELECT at FROM erasures WHERE NOT compacted")
    store.execute("VACUUM")
    if empty_write_ahead_log(store):
        store.execute("UPDATE erasures SET compacted = 1 WHERE at <= ?", [max(pending, default=0)])


def empty_write_ahead_log(store: Store) -> bool:
    """The log holds earlier versions of pages. False if a reader would not let go of them."""
    deadline = time.monotonic() + _WAIT_FOR_READERS_SECONDS
    # While it waits for readers, a checkpoint keeps writers out, so each try is brief.
    with Store(store.home, wait=0.05) as impatient:
        while time.monotonic() < deadline:
            try:
                if not impatient.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                    return True
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY":
                    raise
            time.sleep(0.1)
    return False


def _events_showing(store: Store, person: int | None) -> set[int]:
    """Also where they were only the likeliest match, or one of two that tied."""
    return set(
        store.column(
            "SELECT id FROM events WHERE person = :person"
            " UNION SELECT event FROM captures WHERE candidate = :person"
            " UNION SELECT id FROM captures INDEXED BY captures_by_age CROSS JOIN events ON id = event"
            " WHERE (captures.person IS NULL) = 1 AND evidence ->> 'runner_up' = :person"
            " AND evidence ->> 'runner_up_score' >= omega"
            " UNION SELECT event FROM reviews WHERE person = :person AND verdict != 'rejected'"
            " UNION SELECT event FROM samples WHERE person = :person AND origin = 'confirmed'",
            {"person": person},
        )
    )


def _with_pictures(store: Store, events: Collection[int]) -> list[int]:
    sql = "SELECT event FROM captures WHERE event IN (SELECT value FROM json_each(?))"
    return store.column(sql, [str(list(events))])


def _remove_samples(store: Store, person: int | None, shown: Collection[int], actor: str) -> int:
    """Their own, and those that show them as whom someone else is not."""
    owners = store.column(
        "DELETE FROM samples WHERE person = ?"
        " OR (origin = 'rejected' AND event IN (SELECT value FROM json_each(?))) RETURNING person",
        [person, str(list(shown))],
    )
    for owner in set(filter(None, [*owners, person])):
        models.remove_models_trained_on(store, owner, actor)
        audit.record(store, actor, "erased" if owner == person else "removed samples", "face", owner)
    return len(owners)


def _decline_face(store: Store, person: int, actor: str) -> None:
    """Their PIN now has to identify them by itself, so it goes if it is someone else's too."""
    people.write_person(store, replace(people.get_person(store, person), declines_face=True))
    audit.record(store, actor, "changed", "person", person, "declines face: yes")
    for pin in credentials.credentials_of(store, person, "pin"):
        if credentials.pin_is_taken(store, pin):
            store.delete("credentials", pin.id)


def _remove_name(store: Store, person: people.Person, own_events: Collection[int]) -> None:
    """The whole name goes everywhere. A first name alone could be anyone's, except on their own events."""
    words = re.findall(r"[^\s,]+", person.name)
    whole = [words, words[-1:] + words[:-1], words[1:] + words[:1]]
    whole += [[person.staff_id]] if person.staff_id and not re.fullmatch(r"\d{1,3}", person.staff_id) else []
    anywhere, on_own_events = _any_of(whole), _any_of(whole + [[word] for word in words if len(word) > 1])
    for table, column in FREE_TEXT.items():
        for row, text in store.execute(
            f"SELECT rowid, {column} FROM {table} WHERE {column} != ''"
        ).fetchall():
            pattern = on_own_events if table == "alarms" and row in own_events else anywhere
            if pattern.search(text):
                without = pattern.sub(IN_PLACE_OF_A_NAME, text)
                store.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [without, row])


def _any_of(phrases: list[list[str]]) -> re.Pattern[str]:
    # Only Latin letters mark a word's edge: Korean and Chinese put no space after a name.
    choices = "|".join(r"[\s,]+".join(map(re.escape, phrase)) for phrase in phrases if phrase) or "(?!)"
    return re.compile(f"(?<![0-9a-zà-ɏ])(?:{choices})(?![0-9a-zà-ɏ])", re.IGNORECASE)
