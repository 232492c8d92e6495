"""Counts calls, so that a program in a loop can neither starve the doors nor hold one open unnoticed."""

import math
import time

from limits import RateLimitItem, RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log.events import add_event
from shared.store.log.notices import notice
from shared.store.site.doors import Door

MOST_UNLOCKS = 20
_ALARMS = RateLimitItemPerSecond(1, 600)


class RateLimiter:
    def __init__(self) -> None:
        self._windows = MovingWindowRateLimiter(MemoryStorage())

    def wait(self, limit: RateLimitItem, *key: str) -> int:
        """Counts a call and returns 0, or returns the seconds until the next one is allowed."""
        if self._windows.hit(limit, *key):
            return 0
        return max(1, math.ceil(self._windows.get_window_stats(limit, *key).reset_time - time.time()))

    def wait_to_unlock(self, store: Store, door: Door, actor: str, code: str = "") -> int:
        """Counts an unlock in the same way. Asking for too many raises an alarm.

        Each badge or PIN that a reader passes on counts apart, so that a busy door is not taken for a loop.
        """
        limit = unlock_limit(door)
        wait = self.wait(limit, "unlocks", actor, str(door.id), str(hash(code)))
        if wait and not self.wait(_ALARMS, "alarms", actor, str(door.id)):
            cause = f"{actor} asked for more than {limit_in_words(limit, 'unlocks')}"
            add_event(store, notice(door.id, Reason.UNLOCK_LOOP, cause, alarm=True, actor=actor))
        return wait


def unlock_limit(door: Door) -> RateLimitItem:
    """One program can keep a door unlocked for half of the time at most."""
    seconds = max(door.wiring.open_seconds, 3)
    unlocks = max(2, int(MOST_UNLOCKS * 3 / seconds))
    return RateLimitItemPerSecond(unlocks, math.ceil(2 * unlocks * seconds))


def limit_in_words(limit: RateLimitItem, things: str) -> str:
    return f"{limit.amount} {things} in {limit.get_expiry()} seconds"
