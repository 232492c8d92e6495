"""People, their groups, and their PINs and badges."""

import hashlib
import secrets
import time
from collections.abc import Collection, Iterable
from datetime import date

import msgspec
from msgspec.structs import replace

from shared.errors import Refusal
from shared.home import Home
from shared.messages.staff import CodeKind
from shared.store.database import Store, columns_of
from shared.store.log import audit
from shared.store.names import clean_name, folded
from shared.store.site.settings import read_site

LONGEST_CONSENT = 2000
PIN_DIGITS = range(6, 13)
BADGE_LENGTHS = range(4, 65)


class Person(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str
    staff_id: str | None = None
    consent: str = ""
    consent_at: float = 0.0
    declines_face: bool = False  # has no samples, and gets in by badge or PIN
    suspended: bool = False
    starts: date | None = None
    ends: date | None = None  # the last day with access
    pin: bytes | None = None  # these two are digests
    badge: bytes | None = None


def find_person(store: Store, person: int | None) -> Person | None:
    return store.first(Person, "SELECT * FROM people WHERE id = ?", [person])


def get_person(store: Store, person: int) -> Person:
    if (found := find_person(store, person)) is None:
        raise Refusal("there is no such person")
    return found


def people_named(store: Store, name: str) -> list[Person]:
    return store.all(Person, "SELECT * FROM people WHERE folded_name = ? ORDER BY id", [folded(name)])


def person_with_staff_id(store: Store, staff_id: str) -> Person | None:
    return store.first(Person, "SELECT * FROM people WHERE staff_id = ?", [clean_name(staff_id)])


def people_with_staff_ids(store: Store) -> list[Person]:
    return store.all(Person, "SELECT * FROM people WHERE staff_id IS NOT NULL ORDER BY folded_name")


def pick_person(store: Store, typed: str) -> Person:
    """By name, by staff id, or by "#" and their number."""
    found = people_named(store, typed) or store.all(
        Person, "SELECT * FROM people WHERE staff_id = ?1 OR '#' || id = ?1", [typed.strip()]
    )
    if not found:
        raise Refusal(f'nobody is named "{typed}"')
    if len(found) > 1:
        numbers = " or ".join(f"'#{person.id}'" for person in found)
        raise Refusal(f'{len(found)} people are named "{typed}": give a staff id, or {numbers}')
    return found[0]


def names_of(store: Store, people: Iterable[int | None]) -> dict[int | None, str]:
    """Leaves out those who were erased."""
    wanted = msgspec.json.encode(list(set(people))).decode()
    sql = "SELECT id, name FROM people WHERE id IN (SELECT value FROM json_each(?))"
    return dict(store.execute(sql, [wanted]))


def save_person(store: Store, person: Person, actor: str) -> Person:
    """Adds a person who has no id, and changes one who has. Read and change inside one `store.write()`."""
    with store.write():
        before = get_person(store, person.id) if person.id else None
        person = check_person(store, person)
        if before is None or before.consent != person.consent:
            person = replace(person, consent_at=time.time())
        row = {**columns_of(person, "id"), "folded_name": folded(person.name)}
        if before is None:
            person = replace(person, id=store.insert("people", {**row, "mark": secrets.token_hex(16)}))
        else:
            store.update("people", person.id, row)
        if person != before:
            detail = audit.changed_fields(before, person, "suspended", "declines_face", "starts", "ends")
            audit.record(store, actor, "changed" if before else "added", "person", person.id, detail)
    return person


def add_person(store: Store, person: Person, groups: Collection[int] | None, actor: str) -> Person:
    """With None for their groups, they join the site's default group."""
    with store.write():
        if groups is None:
            groups = store.column("SELECT id FROM groups WHERE id = ?", [read_site(store).default_group])
        person = save_person(store, replace(person, id=0), actor)
        set_groups(store, person.id, groups, actor)
    return person


def check_person(store: Store, person: Person) -> Person:
    """The person as they would be saved, or the refusal that saving them would bring."""
    person = _tidied(person)
    _refuse_clashes(store, person)
    return person


def groups_of(store: Store, person: int) -> list[int]:
    return store.column("SELECT group_id FROM memberships WHERE person = ?", [person])


def set_groups(store: Store, person: int, groups: Collection[int], actor: str) -> None:
    with store.write():
        get_person(store, person)
        if not set(groups) <= set(store.column("SELECT id FROM groups")):
            raise Refusal("there is no such group")
        if set(groups) == set(groups_of(store, person)):
            return
        store.execute("DELETE FROM memberships WHERE person = ?", [person])
        for group in set(groups):
            store.insert("memberships", {"person": person, "group_id": group})
        audit.record(store, actor, "changed", "person", person, f"groups = {sorted(set(groups))}")


def holders_of(store: Store, kind: CodeKind, digest: bytes) -> list[Person]:
    """Those whom this code identifies by itself. A PIN does so only for people who decline the face."""
    where = "badge = ?" if kind == "badge" else "pin = ? AND declines_face"
    return store.all(Person, f"SELECT * FROM people WHERE {where}", [digest])


def code_digest(home: Home, kind: CodeKind, typed: str) -> bytes:
    """Salted by the site's key, not per person, because a code alone must find its holder."""
    code = "".join(folded(typed).split()).encode()
    # A short PIN needs a slow hash to be worth anything in a stolen backup. Badges are imported in bulk.
    return hashlib.scrypt(code, salt=home.secret(kind), n=2**14 if kind == "pin" else 2**8, r=8, p=1)


def new_code(home: Home, kind: CodeKind, typed: str) -> bytes:
    code = "".join(folded(typed).split())
    if kind == "badge" and len(code) not in BADGE_LENGTHS:
        raise Refusal(f"a badge number has {BADGE_LENGTHS[0]} to {BADGE_LENGTHS[-1]} characters")
    if kind == "pin":
        if not (code.isascii() and code.isdigit() and len(code) in PIN_DIGITS):
            raise Refusal(f"a PIN has {PIN_DIGITS[0]} to {PIN_DIGITS[-1]} digits")
        if len(set(code)) == 1 or code in "0123456789012" or code in "2109876543210":
            raise Refusal("that PIN is among the first that anyone would guess: choose another")
    return code_digest(home, kind, code)


def _tidied(person: Person) -> Person:
    consent, staff_id = person.consent.strip(), (person.staff_id or "").strip()
    if not consent and not person.declines_face:
        raise Refusal("a note of the person's consent is needed")
    if len(consent) > LONGEST_CONSENT:
        raise Refusal(f"a consent note can have at most {LONGEST_CONSENT} characters")
    if person.starts and person.ends and person.ends < person.starts:
        raise Refusal(f"the end date {person.ends} is before the start date {person.starts}")
    staff_id = staff_id and clean_name(staff_id)
    return replace(person, name=clean_name(person.name), consent=consent, staff_id=staff_id or None)


def _refuse_clashes(store: Store, person: Person) -> None:
    def taken(where: str, value: object) -> bool:
        return bool(store.value(f"SELECT 1 FROM people WHERE {where} AND id != ?", [value, person.id]))

    if taken("staff_id = ?", person.staff_id):
        raise Refusal(f'someone else has the staff id "{person.staff_id}"')
    if taken("badge = ?", person.badge):
        raise Refusal("someone else has that badge")
    if person.declines_face and taken("pin = ? AND declines_face", person.pin):
        raise Refusal("that PIN cannot be used: choose another")
    if person.declines_face and store.value("SELECT 1 FROM samples WHERE person = ?", [person.id]):
        raise Refusal("this person's face is still stored: erase the face first")
