"""The roll call."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

from dashboard.api.endpoints import endpoint, token_actor
from dashboard.context import current_site, current_store
from dashboard.integrations.records import utc
from shared.operations import roll_call
from shared.operations.roll_call import AttendeeRecord, attendee_record


class RollCallRecord(msgspec.Struct):
    since: Annotated[datetime, Meta(description="Entries from this time on are listed.")]
    people: list[AttendeeRecord]
    unnamed_entries: Annotated[int, Meta(description="Unlocks by staff for someone who was not named.")]


@endpoint("GET", "/roll-call", "roll-call:read")
def get_roll_call() -> RollCallRecord:
    """List everyone who came in today or has a valid pass, and who of them is accounted for."""
    found = roll_call.read_roll_call(current_store(), token_actor())
    people = [attendee_record(one, current_site()) for one in found.people]
    return RollCallRecord(utc(found.since), people, found.unnamed_entries)


@endpoint("PUT", "/roll-call/ticks/<int:person>", "roll-call:write", status=204)
def tick_off(person: int) -> None:
    """Mark a person as accounted for."""
    roll_call.tick_off(current_store(), person, token_actor())


@endpoint("DELETE", "/roll-call/ticks/<int:person>", "roll-call:write", status=204)
def remove_tick(person: int) -> None:
    """Mark a person as not accounted for."""
    roll_call.remove_tick(current_store(), person, token_actor())


@endpoint("DELETE", "/roll-call/ticks", "roll-call:write", status=204)
def start_roll_call_again() -> None:
    """Remove all ticks."""
    roll_call.start_again(current_store(), token_actor())
