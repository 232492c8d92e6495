"""Finds a person's name in the notes that staff type."""

import re

from shared.store.database import Store
from shared.store.people.people import Person, people_named
from shared.store.tables import NOTES

IN_PLACE_OF_A_NAME = "[erased]"


def redacted_notes(store: Store, person: Person) -> dict[int, tuple[str, str]]:
    """Returns, by alarm, each note that is about this person alone: as it is, and without their name.

    On an alarm of their own, any part of the name is theirs. On an alarm that is nobody's, only a whole name
    of several words that nobody else has is. Another person's record is never changed.
    """
    words = _words(person)
    is_unmistakable = len(words) > 1 and len(people_named(store, person.name)) == 1
    patterns = {
        person.id: _any_of(_whole_names(person) + _staff_ids(person) + [[w] for w in words if len(w) > 1]),
        None: _any_of(_whole_names(person) if is_unmistakable else []),
    }
    rows = store.execute(
        "SELECT event, note, person FROM alarms CROSS JOIN events ON id = event"
        " WHERE note != '' AND (person = ? OR person IS NULL)",
        [person.id],
    )
    notes = {event: (note, patterns[about].sub(IN_PLACE_OF_A_NAME, note)) for event, note, about in rows}
    return {event: pair for event, pair in notes.items() if pair[0] != pair[1]}


def save_redacted_notes(store: Store, notes: dict[int, tuple[str, str]]) -> None:
    for event, (before, after) in notes.items():
        store.execute("UPDATE alarms SET note = ? WHERE event = ? AND note = ?", [after, event, before])


def notes_mentioning(store: Store, person: Person) -> list[str]:
    """Says where their whole name or their staff id stands. That may be chance, so a person must judge it."""
    pattern = _any_of(_whole_names(person) + _staff_ids(person))
    return [
        place
        for (table, column), pointer in NOTES.items()
        for place, text in store.execute(f"SELECT {pointer}, {column} FROM {table} WHERE {column} != ''")
        if place and pattern.search(text)
    ]


def _words(person: Person) -> list[str]:
    return re.findall(r"[^\s,]+", person.name)


def _whole_names(person: Person) -> list[list[str]]:
    words = _words(person)
    return [words, words[-1:] + words[:-1], words[1:] + words[:1]]


def _staff_ids(person: Person) -> list[list[str]]:
    return [[person.staff_id]] if person.staff_id and not re.fullmatch(r"\d{1,3}", person.staff_id) else []


def _any_of(phrases: list[list[str]]) -> re.Pattern[str]:
    # Only Latin letters mark a word's edge: Korean and Chinese put no space after a name.
    choices = "|".join(r"[\s,]+".join(map(re.escape, phrase)) for phrase in phrases if phrase) or "(?!)"
    return re.compile(f"(?<![0-9a-zà-ɏ])(?:{choices})(?![0-9a-zà-ɏ])", re.IGNORECASE)
