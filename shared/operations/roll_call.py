"""The roll call: who may be in the building, and who of them has been accounted for.

A wrong tick could leave someone inside, so a tick from an earlier drill never counts.
"""

import time
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

from shared.operations.history import record_look_up
from shared.store.database import Store
from shared.store.log import audit, roll_call
from shared.store.log.roll_call import Attendee
from shared.store.people.people import Person, get_person
from shared.store.site.settings import Site, read_site

NIGHT_SHIFT_HOURS = 14  # the list reaches at least this far back, so that midnight drops nobody
TICK_HOURS = 4
# Staff may begin to tick before the alarm is given, and a fire contact may signal twice.
SAME_EMERGENCY_MINUTES = 10


class RollCall(msgspec.Struct, frozen=True):
    since: float
    people: list[Attendee]
    unnamed_entries: int

    @property
    def missing(self) -> list[Attendee]:
        return [one for one in self.people if one.ticked_at is None]


class AttendeeRecord(msgspec.Struct, frozen=True):
    """A line of the roll call, as the command and the API give it."""

    person: int
    name: str
    staff_id: str | None
    visitor: bool
    host: str | None
    entered_at: Annotated[datetime | None, Meta(description="The last entry. Null if no door logged one.")]
    door: str | None
    ticked_at: Annotated[datetime | None, Meta(description="Null while they are not accounted for.")]
    ticked_by: str | None


def read_roll_call(store: Store, actor: str) -> RollCall:
    """The list shows who came to work, so reading it counts as a look-up of history."""
    record_look_up(store, None, "the roll call", actor)
    return _current(store)


def tick_off(store: Store, person: int, actor: str) -> Person:
    """Marks a person as accounted for. Someone who was not on the list joins it."""
    with store.write():
        found = get_person(store, person)
        roll_call.write_tick(store, person, time.time(), actor)
        audit.record(store, actor, "ticked off on the roll call", "person", person)
    return found


def remove_tick(store: Store, person: int, actor: str) -> Person:
    with store.write():
        found = get_person(store, person)
        if roll_call.delete_ticks(store, person):
            audit.record(store, actor, "removed the roll call's tick of", "person", person)
    return found


def start_again(store: Store, actor: str) -> None:
    with store.write():
        if roll_call.delete_ticks(store, None):
            audit.record(store, actor, "started the roll call again", "site")


def recent_emergency(store: Store) -> float | None:
    return roll_call.last_emergency(store, time.time() - TICK_HOURS * 3600)


def attendee_record(one: Attendee, site: Site) -> AttendeeRecord:
    entered, ticked = (
        None if at is None else site.local(at).replace(microsecond=0)
        for at in (one.entered_at, one.ticked_at)
    )
    return AttendeeRecord(
        one.person,
        one.name,
        one.staff_id,
        bool(one.is_visitor),
        one.host,
        entered,
        one.door,
        ticked,
        one.ticked_by,
    )


def _current(store: Store) -> RollCall:
    now = time.time()
    local = read_site(store).local(now)
    midnight = local.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    since = min(midnight, now - NIGHT_SHIFT_HOURS * 3600)
    ticks_since = max(now - TICK_HOURS * 3600, (recent_emergency(store) or 0) - SAME_EMERGENCY_MINUTES * 60)
    people = roll_call.attendees(store, since, ticks_since, local)
    return RollCall(since, people, roll_call.count_unnamed_entries(store, since))
