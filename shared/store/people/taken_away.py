"""Remembers what staff took away, so that a list or a folder of photos does not give it back unasked."""

import hmac

from shared.store.database import Store
from shared.store.people.people import Person, name_words

ANYTHING = "anything"  # marks people of version 0.1.0, until a list has been compared with them
START, END = "start", "end"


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


def remember_erased(store: Store, person: Person) -> None:
    """Keeps keyed digests, from which neither the name nor the staff id can be read."""
    for digest in _digests(store, person):
        store.execute("INSERT OR IGNORE INTO erased_people VALUES (?)", [digest])


def was_erased(store: Store, person: Person) -> bool:
    """Whether someone with this name, or with this staff id, was erased."""
    return any(
        store.value("SELECT 1 FROM erased_people WHERE digest = ?", [one]) for one in _digests(store, person)
    )


def _digests(store: Store, person: Person) -> list[bytes]:
    texts = [f"name {name_words(person.name)}"]
    if person.staff_id:
        texts.append(f"staff id {person.staff_id.casefold().lstrip('0')}")
    return [hmac.digest(store.home.secret("erased people"), text.encode(), "sha256") for text in texts]
