"""Doors: their state, unlocking, holds, evacuation and lockdown."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

from dashboard.api.endpoints import Sent, endpoint, existing, token_actor
from dashboard.api.rate_limits import limit_unlocks
from dashboard.context import current_store, parts
from dashboard.integrations.records import DoorRecord, door_records, utc
from shared.access.credentials import CodeKind
from shared.operations import holds, unlocking
from shared.operations.holds import Release
from shared.operations.lockdown import begin_lockdown, end_lockdown
from shared.reasons import Reason, Result
from shared.store.site.doors import Door, all_doors


class Unlocked(msgspec.Struct):
    event: int


class PresentedCode(Sent, kw_only=True):
    kind: CodeKind
    value: Annotated[str, Meta(min_length=1, max_length=200, description="Text, so that no zero is lost.")]


class CodeResult(msgspec.Struct):
    event: int
    result: Result
    reason: Reason


class CallAnswer(Sent, kw_only=True):
    approve: bool


class HoldUntil(Sent, kw_only=True):
    until: Annotated[str, Meta(max_length=100, description='Such as "14:30" or "2030-01-07T14:30:00Z".')]


class HeldUntil(msgspec.Struct):
    until: datetime


@endpoint("GET", "/doors", "doors:read")
def list_doors() -> list[DoorRecord]:
    """List the doors, with their state."""
    return door_records(current_store(), all_doors(current_store()), parts().watch.status)


@endpoint("GET", "/doors/<int:door>", "doors:read")
def get_door(door: int) -> DoorRecord:
    """Get one door."""
    return door_records(current_store(), [_door(door)], parts().watch.status)[0]


@endpoint("POST", "/doors/<int:door>/unlock", "doors:unlock")
def unlock_door(door: int) -> Unlocked:
    """Unlock a door once, as a guard would, and wait until its relay confirms.

    The answer is 409 if the unlock is denied or the lock fails, and 503 if the recognizer does not answer.
    """
    chosen = _door(door)
    limit_unlocks(token_actor(), chosen)
    return Unlocked(unlocking.unlock_door(current_store(), parts().recognizer_client, chosen, token_actor()))


@endpoint("POST", "/doors/<int:door>/test", "site:write")
def test_lock(door: int) -> Unlocked:
    """Pulse the lock as a test. It answers as an unlock does."""
    chosen = _door(door)
    limit_unlocks(token_actor(), chosen)
    return Unlocked(unlocking.pulse_lock(current_store(), parts().recognizer_client, chosen, token_actor()))


@endpoint("POST", "/doors/<int:door>/present", "doors:present")
def present_code(door: int, body: PresentedCode) -> CodeResult:
    """Show a badge or PIN as if at the door's own reader, under all its rules.

    The answer is 200 whatever was decided, so look at `result`. On a grant, Facegate drives the lock itself.
    """
    store, recognizer = current_store(), parts().recognizer_client
    limit_unlocks(token_actor(), _door(door), body.value)
    decided = unlocking.present_code(store, recognizer, _door(door), body.kind, body.value, token_actor())
    return CodeResult(decided.event, decided.result, decided.reason)


@endpoint("DELETE", "/doors/<int:door>/guesses", "doors:unlock", status=204)
def lift_guess_limit(door: int) -> None:
    """Forget the door's wrong PINs and badges, which ends every pause and block there."""
    unlocking.lift_guess_limit(current_store(), _door(door), token_actor())


@endpoint("POST", "/events/<int:event>/answer", "doors:unlock", status=204)
def answer_call(event: int, body: CallAnswer) -> None:
    """Let in or refuse whoever waits for a guard."""
    unlocking.answer_call(current_store(), parts().recognizer_client, event, body.approve, token_actor())


@endpoint("PUT", "/doors/<int:door>/hold", "doors:unlock")
def hold_door_open(door: int, body: HoldUntil) -> HeldUntil:
    """Hold a door unlocked until a time within the next 12 hours."""
    store, recognizer = current_store(), parts().recognizer_client
    return HeldUntil(
        utc(holds.hold_open(store, recognizer, _door(door), body.until, token_actor()).timestamp())
    )


@endpoint("DELETE", "/doors/<int:door>/hold", "doors:unlock", status=204)
def end_hold(door: int) -> None:
    """End a hold early."""
    holds.end_hold(current_store(), _door(door), token_actor())


@endpoint("PUT", "/evacuation", "doors:evacuate")
def begin_evacuation() -> list[Release]:
    """Release the doors that are marked for evacuation, until it is ended. Check `released` for each."""
    return holds.begin_evacuation(current_store(), parts().recognizer_client, token_actor())


@endpoint("DELETE", "/evacuation", "doors:evacuate", status=204)
def end_evacuation() -> None:
    """End the evacuation."""
    holds.end_evacuation(current_store(), token_actor())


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
