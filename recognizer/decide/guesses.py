"""Limits guesses at PINs and badges. The count is read from the log, so a restart does not reset it."""

from collections.abc import Sequence

from shared.reasons import Reason
from shared.store.log.events import Event

# At most so many wrong codes in so many seconds.
LIMITS = ((5, 300.0), (20, 3600.0), (50, 86_400.0))
LONGEST_MEMORY = LIMITS[-1][1]


def may_guess(wrong: Sequence[Event], reason: Reason, person: int | None, now: float) -> bool:
    """`person` is who the code must belong to, or None for a code on its own.

    Each is counted apart, so a stranger at the pad cannot use up the guesses of someone whose face is known.
    """
    times = [event.at for event in wrong if event.reason is reason and event.person == person]
    # A clock that was set back leaves some in the future, which must not count until it has caught up.
    return all(sum(abs(now - at) < seconds for at in times) < most for most, seconds in LIMITS)
