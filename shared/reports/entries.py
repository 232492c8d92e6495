"""The grants at the doors, newest first."""

from datetime import datetime

import msgspec

from shared.reasons import Result
from shared.reports.query import ReportPage, ReportQuery
from shared.store.database import Store
from shared.store.log.event_search import EventFilter, aftermath_of, search_events
from shared.store.log.events import Event
from shared.store.log.reviews import reviews_of
from shared.store.people.people import find_person
from shared.store.site.doors import door_names
from shared.store.site.settings import read_site


class EntryRow(msgspec.Struct, frozen=True):
    event: int
    at: datetime
    door: str
    person: int | None
    name: str  # empty for an unlock by staff, and for someone who was erased
    staff_id: str | None
    how: str
    by: str | None
    notes: list[str]


def entries_page(store: Store, query: ReportQuery, start: int | None, size: int) -> ReportPage:
    wanted = EventFilter(
        person=query.person, door=query.door, result=Result.GRANTED, since=query.since, until=query.until
    )
    found = search_events(store, wanted, start, size + 1)
    grants, doors, site = found[:size], door_names(store), read_site(store)
    numbers = [grant.id for grant in grants]
    aftermaths, reviews = aftermath_of(store, numbers), reviews_of(store, numbers)
    people = {number: find_person(store, number) for number in {grant.person for grant in grants}}

    def row(grant: Event) -> EntryRow:
        person, review = people[grant.person], reviews.get(grant.id)
        notes = {
            "the lock failed": aftermaths[grant.id].lock == "failed",
            "staff said it was someone else": review
            and (review.verdict == "rejected" or review.person not in (None, grant.person)),
            "the person was erased": grant.person and not person,
        }
        return EntryRow(
            grant.id,
            site.local(grant.at).replace(microsecond=0),
            doors.get(grant.door or 0, ""),
            grant.person,
            person.name if person else "",
            person.staff_id if person else None,
            str(grant.reason),
            grant.actor,
            [note for note, holds in notes.items() if holds],
        )

    return ReportPage(list(map(row, grants)), grants[-1].id if found[size:] else None)
