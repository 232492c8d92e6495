"""The people of a site, and who of them may open which door."""

import time
from datetime import datetime

import msgspec

from shared.access.rules import Rule
from shared.access.schedules import format_hours
from shared.access.validity import end_text, has_ended, has_started, start_text
from shared.operations.rulings import person_status
from shared.reports.query import ReportPage, ReportQuery
from shared.store.database import Store
from shared.store.people.credentials import credentials_of
from shared.store.people.directory import matching_people
from shared.store.people.people import Person, find_person, group_names_of
from shared.store.site.access import rules_for
from shared.store.site.doors import all_doors
from shared.store.site.rights import people_with_rights
from shared.store.site.settings import read_site


class PersonRow(msgspec.Struct, frozen=True):
    person: int
    name: str
    staff_id: str | None
    status: str
    can_show: list[str]
    starts: str | None
    ends: str | None
    groups: list[str]
    consent: str


class RightRow(msgspec.Struct, frozen=True):
    person: int
    name: str
    staff_id: str | None
    door: str
    rules: list[str]
    status: str
    can_show: list[str]
    starts: str | None
    ends: str | None


def people_page(store: Store, _query: ReportQuery, start: int | None, size: int) -> ReportPage:
    found, now = matching_people(store, "", None, size + 1, start or 0), read_site(store).local(time.time())
    rows = [
        PersonRow(
            person.id,
            person.name,
            person.staff_id,
            *_status_in_words(store, person, now),
            group_names_of(store, person.id),
            person.consent,
        )
        for person in _people(store, found[:size])
    ]
    return ReportPage(rows, (start or 0) + size if found[size:] else None)


def rights_page(store: Store, query: ReportQuery, start: int | None, size: int) -> ReportPage:
    """A page has `size` people, suspended or not, with a row for each door that a rule gives them."""
    found = [query.person] if query.person else people_with_rights(store, query.door, size + 1, start or 0)
    doors = [door for door in all_doors(store) if query.door in (None, door.id)]
    now, rows = read_site(store).local(time.time()), []
    for person in _people(store, found[:size]):
        status = _status_in_words(store, person, now)
        for door in doors:
            if rules := [_rule_in_words(rule) for rule in rules_for(store, person.id, door.id)]:
                rows.append(RightRow(person.id, person.name, person.staff_id, door.name, rules, *status))
    return ReportPage(rows, (start or 0) + size if found[size:] else None)


def _people(store: Store, numbers: list[int]) -> list[Person]:
    return [person for number in numbers if (person := find_person(store, number))]


def _status_in_words(
    store: Store, person: Person, now: datetime
) -> tuple[str, list[str], str | None, str | None]:
    """Returns the person's status, what they can show at a door now, and their start and end."""
    codes = {one.kind for one in credentials_of(store, person.id) if one.is_valid_at(now)}
    has = {"face": person_status(store, person).has_face, "badge": "badge" in codes, "PIN": "pin" in codes}
    can_show = [what for what, has_it in has.items() if has_it]
    if person.suspended:
        status = "suspended"
    elif has_ended(person.ends, now):
        status = "ended"
    elif not has_started(person.starts, now):
        status = "not started"
    else:
        status = "active" if can_show else "nothing to show"
    return status, can_show, start_text(person.starts), end_text(person.ends)


def _rule_in_words(rule: Rule) -> str:
    if rule.schedule is None:
        return str(rule)
    holidays = "on holidays too" if rule.schedule.on_holidays else "not on holidays"
    return f"{rule} ({format_hours(rule.schedule.windows)}, {holidays})"
