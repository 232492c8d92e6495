"""Remembers what staff took away, so that a list or a folder of photos does not give it back unasked."""

import hmac
import json
from collections.abc import Iterable

from shared.store.database import Store
from shared.store.journal.file import JournalEntry
from shared.store.people.passes import is_visitor
from shared.store.people.people import Person, name_words, people_with_staff_ids

ANYTHING = "anything"  # marks people of version 0.1.0, until a list has been compared with them
START, END = "start", "end"
_ERASED = 0  # stands in for the number of an erased person


def group_key(group: int) -> str:
    return f"group {group}"


def photo_key(digest: bytes) -> str:
    return f"photo {digest.hex()}"


def taken_from(store: Store, person: int) -> set[str]:
    return set(store.column("SELECT what FROM taken_away WHERE person = ?", [person]))


def remember_taken(store: Store, person: int, what: str) -> None:
    store.execute("INSERT OR IGNORE INTO taken_away (person, what) VALUES (?, ?)", [person, what])


def forget_taken(store: Store, person: int, what: str) -> None:
    store.execute("DELETE FROM taken_away WHERE person = ? AND what = ?", [person, what])


def bar_name(store: Store, person: Person) -> None:
    """Notes that they lost something, in case a restore removes them and a list then brings them back."""
    _bar(store, person, person.id)


def remember_erased(store: Store, person: Person) -> None:
    """Keeps keyed digests, from which neither the name, the staff id nor their number can be read."""
    store.execute("DELETE FROM barred_names WHERE person = ?", [person.id])
    _bar(store, person, _ERASED)


def why_barred(store: Store, person: Person) -> str | None:
    """Says what became of someone with this name or staff id, if adding them again needs a confirmation."""
    sql = "SELECT person FROM barred_names WHERE digest = ? AND person NOT IN (SELECT id FROM people)"
    holders = {holder for digest in _digests(store, person) for holder in store.column(sql, [digest])}
    if _ERASED in holders:
        return "was erased"
    return "had access taken away, and was then removed by a restore" if holders else None


def barred_under_another_number(store: Store, entries: Iterable[JournalEntry]) -> list[Person]:
    """Returns those who, by these entries, lost something while their staff id had another number.

    That happens when a restore removes someone, a list adds them anew, and a second restore brings them back.
    """
    known = set(store.column("SELECT id FROM people"))
    keys = (json.loads(one.key) for one in entries if one.table == "barred_names" and one.key and one.row)
    digests = {bytes.fromhex(digest) for digest, holder in keys if holder not in known}
    staff = people_with_staff_ids(store) if digests else []
    return [person for person in staff if _digests(store, person)[-1] in digests]


def _bar(store: Store, person: Person, holder: int) -> None:
    if is_visitor(store, person.id):  # no list brings a visitor back
        return
    for digest in _digests(store, person):  # REPLACE gives the journal's entry a new date
        store.execute("REPLACE INTO barred_names VALUES (?, ?)", [digest, holder])


def _digests(store: Store, person: Person) -> list[bytes]:
    texts = [f"name {name_words(person.name)}"]
    if person.staff_id:
        texts.append(f"staff id {person.staff_id.casefold().lstrip('0')}")
    return [hmac.digest(store.home.secret("erased people"), text.encode(), "sha256") for text in texts]
