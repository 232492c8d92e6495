"""Limits guesses at PINs and badges at one door.

A code that follows a face or badge must belong to that person, so too many wrong ones block only that
person's second step. A code on its own could be anyone's, and a block would shut everyone out. There, each
further wrong code is followed by a pause.
"""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from shared.access.credentials import CodeKind


class Limit(NamedTuple):
    guesses: int
    seconds: float
    pause: dict[CodeKind, float]


LIMITS = (
    Limit(5, 300.0, {"badge": 3.0, "pin": 30.0}),
    Limit(20, 3600.0, {"badge": 10.0, "pin": 120.0}),
    Limit(50, 86_400.0, {"badge": 30.0, "pin": 600.0}),
)
LONGEST_MEMORY = LIMITS[-1].seconds


class Guess(msgspec.Struct, frozen=True, kw_only=True):
    at: float
    kind: CodeKind
    person: int | None = None  # whose code it had to be, or None for a code on its own
    reader: str = ""  # badges are counted for each reader apart, so a stolen tablet does not slow the others
    card: bytes = b""  # tells a repeat of one unknown card from a new number


def limit_reached(guess: Guess, wrong: Sequence[Guess]) -> Limit | None:
    """Returns the strictest limit that the earlier wrong guesses of the same count have reached."""
    ages = _ages(guess, wrong)
    reached = [limit for limit in LIMITS if sum(age < limit.seconds for age in ages) >= limit.guesses]
    return reached[-1] if reached else None


def any_limit_reached(wrong: Sequence[Guess], now: float) -> bool:
    counts = {(guess.kind, guess.person, guess.reader) for guess in wrong}
    return any(
        limit_reached(Guess(at=now, kind=kind, person=person, reader=reader), wrong)
        for kind, person, reader in counts
    )


def may_try(guess: Guess, wrong: Sequence[Guess]) -> bool:
    limit = limit_reached(guess, wrong)
    if limit is None:
        return True
    return guess.person is None and min(_ages(guess, wrong)) >= limit.pause[guess.kind]


def is_repeat(guess: Guess, wrong: Sequence[Guess]) -> bool:
    return bool(guess.card) and any(other.card == guess.card for other in _same_count(guess, wrong))


def _same_count(guess: Guess, wrong: Sequence[Guess]) -> list[Guess]:
    """Returns the wrong guesses that are counted together with this one."""
    count = guess.kind, guess.person, guess.reader
    return [other for other in wrong if (other.kind, other.person, other.reader) == count]


def _ages(guess: Guess, wrong: Sequence[Guess]) -> list[float]:
    # A clock that was set back leaves guesses in the future. They count only while they are near.
    return [abs(guess.at - other.at) for other in _same_count(guess, wrong)]
