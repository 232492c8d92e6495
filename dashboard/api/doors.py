"""Doors: their state, unlocking and lockdown."""

import msgspec
from flask import abort

from dashboard.api.endpoints import endpoint, existing, token_actor
from dashboard.api.rate_limits import limit_unlocks
from dashboard.context import current_store, parts
from dashboard.integrations.records import DoorRecord, door_records
from dashboard.wording import sentence
from shared.errors import Refusal
from shared.messages.staff import Decided, UnlockDoor
from shared.store.site.doors import Door, all_doors
from shared.store.site.lockdown import begin_lockdown, end_lockdown
from shared.unlocking import expect_grant


class UnlockSent(msgspec.Struct):
    event: int


@endpoint("GET", "/doors", "doors:read")
def list_doors() -> list[DoorRecord]:
    """List the doors, with their state."""
    return door_records(current_store(), all_doors(current_store()), parts().watch.status)


@endpoint("GET", "/doors/<int:door>", "doors:read")
def get_door(door: int) -> DoorRecord:
    """Get one door."""
    return door_records(current_store(), [_door(door)], parts().watch.status)[0]


@endpoint("POST", "/doors/<int:door>/unlock", "doors:unlock")
def unlock_door(door: int) -> UnlockSent:
    """Unlock a door once, as a guard would.

    The answer is 409 if the recognizer denies it, as in a lockdown, and 503 if it does not answer.
    """
    limit_unlocks(token_actor(), _door(door))
    decided = parts().recognizer_client.ask(UnlockDoor(_door(door).id, token_actor()), Decided)
    try:
        expect_grant(decided)
    except Refusal as refusal:
        abort(409, sentence(refusal))
    return UnlockSent(decided.event)


@endpoint("PUT", "/doors/<int:door>/lockdown", "doors:lockdown", status=204)
def lock_down_door(door: int) -> None:
    """Lock one door down."""
    begin_lockdown(parts().home, _door(door).id, token_actor())


@endpoint("DELETE", "/doors/<int:door>/lockdown", "doors:lockdown", status=204)
def end_lockdown_of_door(door: int) -> None:
    """End one door's lockdown."""
    end_lockdown(current_store(), _door(door).id, token_actor())


@endpoint("PUT", "/lockdown", "doors:lockdown", status=204)
def lock_down_all() -> None:
    """Lock all doors down."""
    begin_lockdown(parts().home, None, token_actor())


@endpoint("DELETE", "/lockdown", "doors:lockdown", status=204)
def end_every_lockdown() -> None:
    """End every lockdown, those of single doors too."""
    end_lockdown(current_store(), None, token_actor())


def _door(door: int) -> Door:
    return existing(next((one for one in all_doors(current_store()) if one.id == door), None))
