"""Events as pages show them: with names, and with what has happened since."""

from collections.abc import Sequence
from dataclasses import dataclass

from dashboard.wording import capital
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log.event_search import Aftermath, aftermath_of
from shared.store.log.events import Event
from shared.store.people.people import names_of
from shared.store.site.doors import door_names

ERASED = "Erased person"


@dataclass(frozen=True)
class EventRow:
    event: Event
    door: str
    person: str | None
    candidate: str | None  # None too if they were erased
    since: Aftermath

    @property
    def is_photo(self) -> bool:
        return self.event.reason is Reason.SUSPECTED_PHOTO

    @property
    def title(self) -> str:
        if self.is_photo and self.person not in (None, ERASED):
            return f"Suspected photo of {self.person}"
        return self.person or capital(self.event.reason)


def lines_of(store: Store, events: Sequence[Event]) -> list[EventRow]:
    names = names_of(store, (person for event in events for person in (event.person, event.candidate)))
    doors, since = door_names(store), aftermath_of(store, [event.id for event in events])
    return [
        EventRow(
            event=event,
            door=doors.get(event.door or 0, "All doors"),
            person=names.get(event.person, ERASED) if event.person else None,
            candidate=names.get(event.candidate),
            since=since[event.id],
        )
        for event in events
    ]
