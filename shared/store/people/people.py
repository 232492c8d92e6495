"""People and the groups that they are in."""

import re
import secrets
from collections.abc import Collection, Iterable
from datetime import datetime

import msgspec
from msgspec.structs import replace

from shared.errors import NotFound, Refusal
from shared.store.database import Store, columns_of
from shared.store.names import clean_name, folded, unaccented

_MOST_CHOICES = 5


class Person(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str
    staff_id: str | None = None
    consent: str = ""
    consent_at: float = 0.0
    declines_face: bool = False  # gets in by badge or PIN, and a face that is still stored is not used
    suspended: bool = False
    starts: datetime | None = None  # see shared.access.validity
    ends: datetime | None = None


def name_words(name: str) -> str:
    """Returns the same text for "Núñez, José" and for "Jose Nunez"."""
    return " ".join(sorted(re.split(r"[\s,.-]+", unaccented(name).replace("'", "")))).strip()


def find_person(store: Store, person: int | None) -> Person | None:
    return store.first(Person, "SELECT * FROM people WHERE id = ?", [person])


def get_person(store: Store, person: int) -> Person:
    if (found := find_person(store, person)) is None:
        raise NotFound("there is no such person")
    return found


def people_named(store: Store, name: str, *, visitors: bool = False) -> list[Person]:
    """Returns the staff of this name, or the visitors."""
    sql = "SELECT * FROM people WHERE folded_name = ? AND (id IN (SELECT person FROM passes)) = ? ORDER BY id"
    alike = store.all(Person, sql, [unaccented(name), visitors])
    return [person for person in alike if folded(person.name) == folded(name)]


def person_with_staff_id(store: Store, staff_id: str) -> Person | None:
    return store.first(Person, "SELECT * FROM people WHERE staff_id = ?", [clean_name(staff_id)])


def people_with_staff_ids(store: Store) -> list[Person]:
    return store.all(Person, "SELECT * FROM people WHERE staff_id IS NOT NULL ORDER BY folded_name")


def pick_person(store: Store, typed: str, *, partly: bool = False) -> Person:
    """Finds a person by name, by staff id, or by "#" and their number.

    With `partly`, whole words of a name will do, with or without accents, if only one person has them.
    """
    found = people_named(store, typed) or store.all(
        Person, "SELECT * FROM people WHERE staff_id = ?1 OR '#' || id = ?1", [typed.strip()]
    )
    found = found or people_named(store, typed, visitors=True)
    if len(found) > 1:
        numbers = " or ".join(f"'#{person.id}'" for person in found)
        raise Refusal(f'{len(found)} people are named "{typed}": give a staff id, or {numbers}')
    if found:
        return found[0]
    alike = _people_with_words(store, typed)
    if partly and len(alike) == 1:
        return alike[0]
    choices = " or ".join(f"{person.name} ('#{person.id}')" for person in alike)
    raise Refusal(f'nobody is named "{typed}"' + (f": you may mean {choices}" if alike else ""))


def _people_with_words(store: Store, typed: str) -> list[Person]:
    words = unaccented(typed).replace(",", " ").replace("-", " ").split()[:_MOST_CHOICES]
    holds_word = "instr(' ' || replace(replace(folded_name, ',', ' '), '-', ' ') || ' ', ?)"
    return store.all(
        Person,
        "SELECT * FROM people WHERE id IN (SELECT id FROM people INDEXED BY people_by_name"
        f" WHERE {' AND '.join([holds_word] * len(words)) or 0} LIMIT {_MOST_CHOICES}) ORDER BY folded_name",
        [f" {word} " for word in words],
    )


def names_of(store: Store, people: Iterable[int | None]) -> dict[int | None, str]:
    """Leaves out those who were erased."""
    wanted = msgspec.json.encode(list(set(people))).decode()
    sql = "SELECT id, name FROM people WHERE id IN (SELECT value FROM json_each(?))"
    return dict(store.execute(sql, [wanted]))


def write_person(store: Store, person: Person) -> Person:
    """Adds a person who has no id, and changes one who has."""
    row = {**columns_of(person, "id"), "folded_name": unaccented(person.name)}
    if person.id:
        store.update("people", person.id, row)
        return person
    return replace(person, id=store.insert("people", {**row, "mark": secrets.token_hex(16)}))


def groups_of(store: Store, person: int) -> list[int]:
    return store.column("SELECT group_id FROM memberships WHERE person = ? ORDER BY group_id", [person])


def group_names_of(store: Store, person: int) -> list[str]:
    sql = "SELECT name FROM memberships JOIN groups ON id = group_id WHERE person = ? ORDER BY name"
    return store.column(sql, [person])


def write_groups(store: Store, person: int, groups: Collection[int]) -> None:
    current = set(groups_of(store, person))
    for group in current - set(groups):
        store.execute("DELETE FROM memberships WHERE person = ? AND group_id = ?", [person, group])
    for group in set(groups) - current:
        store.insert("memberships", {"person": person, "group_id": group})
