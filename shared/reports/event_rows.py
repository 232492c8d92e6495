"""Gives events as staff read them: with names, and with what has become known since."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from shared.access.entries import State
from shared.operations.reviews import VERDICTS
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log.audit import differences
from shared.store.log.entries import entry_states
from shared.store.log.event_search import Aftermath, EventFilter, aftermath_of
from shared.store.log.events import Event
from shared.store.people.people import names_of
from shared.store.site.doors import door_names
from shared.store.site.settings import read_site

ERASED = "Erased person"
WITHHELD = "Name not shown"


@dataclass(frozen=True)
class EventRow:
    event: Event
    door: str
    person: str | None
    candidate: str | None  # None too if they were erased
    since: Aftermath
    reviewed_as: str | None
    entry: State | None
    is_withheld: bool  # the reader may not know who this was

    @property
    def is_photo(self) -> bool:
        return self.event.reason is Reason.SUSPECTED_PHOTO

    @property
    def title(self) -> str:
        if self.is_photo and self.person not in (None, ERASED, WITHHELD):
            return f"Suspected photo of {self.person}"
        if self.event.reason is Reason.MARKED_AS_ANOTHER and self.candidate:
            return f"Marked by staff as not {self.candidate}"
        return self.person or self.event.reason[0].upper() + self.event.reason[1:]

    @property
    def outcome(self) -> str:
        """Returns the result, but for a wait that is over it says how that ended."""
        if self.event.result is not Result.WAITING or (self.entry and self.entry.is_open):
            return self.event.result
        return self.entry or "ended"

    @property
    def review(self) -> str:
        """Says who staff said this was or was not. It is empty if they have not said."""
        verdict = self.since.verdict
        if verdict is None or verdict == "dismissed":
            return ""
        return f"{VERDICTS[verdict]} {self.reviewed_as or 'an erased person'}"

    @property
    def is_misnamed(self) -> bool:
        """Staff said that it was not the person whom the door named."""
        if not (self.event.person and self.review):
            return False
        return (self.since.reviewed_as == self.event.person) == (self.since.verdict == "rejected")


def event_rows(store: Store, events: Sequence[Event], named_since: float = -math.inf) -> list[EventRow]:
    """Events before `named_since` lose their names and pictures, unless their alarm is still open."""
    numbers = [event.id for event in events]
    doors, since, entries = door_names(store), aftermath_of(store, numbers), entry_states(store, numbers)
    people = [person for event in events for person in (event.person, event.candidate)]
    names = names_of(store, [*people, *(one.reviewed_as for one in since.values())])

    def row(event: Event) -> EventRow:
        after = since[event.id]
        person = names.get(event.person, ERASED) if event.person else None
        is_withheld = event.at < named_since and not after.alarm_open and shows_someone(event, after)
        if is_withheld:
            person = person and WITHHELD
            # The rule names a group, and a small group is as good as a name.
            event = replace(event, person=None, candidate=None, evidence=None, rule="")
            after = replace(after, has_picture=False, verdict=None, reviewed_as=None)
        return EventRow(
            event=event,
            door=doors.get(event.door or 0, "All doors"),
            person=person,
            candidate=names.get(event.candidate),
            since=after,
            reviewed_as=names.get(after.reviewed_as),
            entry=entries.get(event.id),
            is_withheld=is_withheld,
        )

    return [row(event) for event in events]


def shows_someone(event: Event, since: Aftermath) -> bool:
    return bool(event.person or event.candidate or since.has_picture or since.reviewed_as)


def filter_in_words(store: Store, wanted: EventFilter) -> str:
    """Describes a search for the audit trail, where a person stays a number."""
    site = read_site(store)
    times = {"from": wanted.since, "before": wanted.until}
    fields = {
        "person": wanted.person,
        "door": door_names(store).get(wanted.door or 0),
        "result": "alarm" if wanted.alarms_only else wanted.result,
        **{name: f"{site.local(at):%Y-%m-%d %H:%M}" for name, at in times.items() if at is not None},
    }
    return differences(None, fields) or "all events"
