"""Lists and searches people, a page at a time."""

from collections.abc import Iterable
from typing import Any

import msgspec

from shared.access.credentials import Credential
from shared.access.validity import end_text, start_text
from shared.store.database import Store, columns_of
from shared.store.names import LONGEST_NAME, unaccented
from shared.store.people.credentials import active_credentials
from shared.store.people.people import Person, group_names_of
from shared.store.site.settings import Site

_SMALL_GROUP = 200
_MOST_WORDS = 8
_LAST_PAGE = 1_000_000


class ListedPerson(msgspec.Struct, frozen=True):
    person: Person
    groups: list[str]
    photos: int  # enrolment photos
    portrait: int | None  # the first of them


class PeoplePage(msgspec.Struct, frozen=True):
    people: list[ListedPerson]
    more: bool


def count_people(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM people"))


def search_people(
    store: Store,
    text: str = "",
    group: int | None = None,
    page: int = 1,
    per_page: int = 50,
    *,
    visitors_too: bool = False,
) -> PeoplePage:
    skipped = (min(max(page, 1), _LAST_PAGE) - 1) * per_page
    found = matching_people(store, text, group, per_page + 1, skipped, visitors_too=visitors_too)
    shown = store.all(
        Person,
        "SELECT * FROM people WHERE id IN (SELECT value FROM json_each(?)) ORDER BY folded_name, id",
        [str(found[:per_page])],
    )
    return PeoplePage([listed(store, person) for person in shown], len(found) > per_page)


def matching_people(
    store: Store,
    text: str,
    group: int | None,
    limit: int = -1,
    skipped: int = 0,
    *,
    visitors_too: bool = False,
) -> list[int]:
    """Returns in order of name those whose name holds every word typed, and whoever has that staff id."""
    words = unaccented(text[:LONGEST_NAME]).replace(",", " ").split()[:_MOST_WORDS]
    holds_all = " AND ".join(["instr(folded_name, ?)"] * len(words)) or "1"
    # The name index alone answers this, so people who are not shown are never read. A small group is
    # quicker read whole than looked for among all names.
    members = "SELECT person FROM memberships WHERE group_id = ? LIMIT ?"
    small = group is not None and len(store.column(members, [group, _SMALL_GROUP])) < _SMALL_GROUP
    among = "(SELECT person AS id FROM memberships WHERE group_id = ?) CROSS JOIN people USING (id)"
    return store.column(
        f"SELECT id FROM {among if small else 'people INDEXED BY people_by_name'}"
        f" WHERE ({holds_all} OR id = (SELECT id FROM people WHERE staff_id = ?))"
        " AND (? IS NULL OR EXISTS (SELECT 1 FROM memberships WHERE person = id AND group_id = ?))"
        " AND (? OR id NOT IN (SELECT person FROM passes)) ORDER BY folded_name, id LIMIT ? OFFSET ?",
        [*([group] if small else []), *words, text.strip(), group, group, visitors_too, limit, skipped],
    )


def listed(store: Store, person: Person) -> ListedPerson:
    photos = store.column("SELECT id FROM samples WHERE person = ? AND origin = 'enrolment'", [person.id])
    return ListedPerson(person, group_names_of(store, person.id), len(photos), min(photos, default=None))


def portraits_of(store: Store, people: Iterable[int | None]) -> dict[int, int]:
    """Returns the first enrolment photo of each of these people who has one."""
    sql = (
        "SELECT person, min(id) FROM samples"
        " WHERE person IN (SELECT value FROM json_each(?)) AND origin = 'enrolment' GROUP BY person"
    )
    return dict(store.execute(sql, [str(list(filter(None, people)))]))


def person_record(store: Store, shown: ListedPerson, site: Site) -> dict[str, Any]:
    """The record says only whether there is a PIN or a badge, never its number."""
    person = shown.person
    return columns_of(person) | {
        "consent_at": site.local(person.consent_at).isoformat(timespec="seconds"),
        "starts": start_text(person.starts),
        "ends": end_text(person.ends),
        "pin": bool(active_credentials(store, person.id, "pin")),
        "badge": bool(active_credentials(store, person.id, "badge")),
        "groups": shown.groups,
        "photos": shown.photos,
    }


def credential_record(credential: Credential) -> dict[str, Any]:
    dates = {"starts": start_text(credential.starts), "ends": end_text(credential.ends)}
    return columns_of(credential, "person", "digest") | dates
