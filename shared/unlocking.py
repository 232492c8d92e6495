"""Tells staff that their unlock was denied, in the same words on a page, in the API and from a command."""

from shared.errors import Refusal
from shared.messages.staff import Decided
from shared.reasons import Result


def expect_grant(decided: Decided, door: str = "the door") -> None:
    if decided.result is not Result.GRANTED:
        raise Refusal(f"{door} stays locked: {decided.reason}")
