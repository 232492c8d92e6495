"""Visitors' passes, and the doors for which reception may issue them."""

from collections.abc import Collection
from datetime import datetime

import msgspec

from shared.access.credentials import Credential
from shared.errors import NotFound
from shared.store.database import Store, storable
from shared.store.people.credentials import credentials_of
from shared.store.people.people import Person, find_person, get_person


class VisitorPass(msgspec.Struct, frozen=True):
    visitor: Person
    host: Person | None  # None once they have been erased
    doors: list[int]
    credentials: list[Credential]

    @property
    def card(self) -> Credential | None:
        """Returns the card that is on loan, or else the last one that was."""
        return next((one for one in reversed(self.credentials) if one.kind == "badge"), None)


def is_visitor(store: Store, person: int) -> bool:
    return bool(store.value("SELECT 1 FROM passes WHERE person = ?", [person]))


def get_pass(store: Store, visitor: int) -> VisitorPass:
    if not is_visitor(store, visitor):
        raise NotFound("there is no such pass")
    host = find_person(store, store.value("SELECT host FROM passes WHERE person = ?", [visitor]))
    doors = store.column("SELECT door FROM pass_doors WHERE person = ? ORDER BY door", [visitor])
    return VisitorPass(get_person(store, visitor), host, doors, credentials_of(store, visitor))


def latest_passes(store: Store, before: int | None = None, limit: int = -1) -> list[VisitorPass]:
    """Returns them newest first. `before` is the id of the last one on the page before."""
    sql = "SELECT person FROM passes WHERE person < coalesce(?, 1 << 62) ORDER BY person DESC LIMIT ?"
    return [get_pass(store, visitor) for visitor in store.column(sql, [before, limit])]


def passes_ended_before(store: Store, moment: datetime) -> list[int]:
    """`moment` is on the site's wall clock."""
    sql = "SELECT person FROM passes CROSS JOIN people ON id = person WHERE ends < ?"
    return store.column(sql, [storable(moment)])


def write_pass(store: Store, visitor: int, host: int, doors: Collection[int]) -> None:
    store.insert("passes", {"person": visitor, "host": host})
    for door in set(doors):
        store.insert("pass_doors", {"person": visitor, "door": door})


def visitor_doors(store: Store) -> list[int]:
    return store.column(
        "SELECT door FROM visitor_doors JOIN doors ON id = door WHERE NOT removed ORDER BY door"
    )


def write_visitor_doors(store: Store, doors: Collection[int]) -> None:
    store.execute(
        "DELETE FROM visitor_doors WHERE door NOT IN (SELECT value FROM json_each(?))", [str(list(doors))]
    )
    for door in doors:
        store.execute("INSERT OR IGNORE INTO visitor_doors VALUES (?)", [door])


def passes_are_used(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM passes UNION ALL SELECT 1 FROM visitor_doors LIMIT 1"))
