"""Limits how often the API may be called, so that no client can starve the doors or hold one open."""

import math
import time
from typing import cast

from flask import current_app, request
from limits import RateLimitItem, RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug.exceptions import TooManyRequests

from dashboard.context import current_store
from shared.reasons import Reason
from shared.store.log.events import add_event
from shared.store.log.notices import notice
from shared.store.site.doors import Door

CALLS = RateLimitItemPerSecond(300, 10)
BAD_TOKENS = RateLimitItemPerSecond(30, 10)
MOST_UNLOCKS = 20
_ALARMS = RateLimitItemPerSecond(1, 600)
# These have an allowance of their own, so that a token's other calls never use up a badge's or a lockdown's.
_URGENT_SCOPES = ("doors:present", "doors:unlock", "doors:lockdown", "doors:evacuate")


def limit_calls(actor: str, scope: str) -> None:
    if wait := _wait(CALLS, "calls", actor, scope if scope in _URGENT_SCOPES else ""):
        raise _refusal(f"A token may make {_in_words(CALLS, 'calls')}.", wait)


def limit_bad_tokens() -> None:
    """Only bad tokens count, so a good one from the same address is never shut out."""
    if wait := _wait(BAD_TOKENS, "bad tokens", request.remote_addr or ""):
        raise _refusal("Too many calls from this address had no valid token.", wait)


def limit_unlocks(actor: str, door: Door, code: str = "") -> None:
    """One token can keep a door unlocked for half of the time at most. Asking for more raises an alarm.

    Each badge or PIN that a reader passes on counts apart, so that a busy door is not taken for a loop.
    """
    seconds = max(door.wiring.open_seconds, 3)
    unlocks = max(2, int(MOST_UNLOCKS * 3 / seconds))
    limit = RateLimitItemPerSecond(unlocks, math.ceil(2 * unlocks * seconds))
    if not (wait := _wait(limit, "unlocks", actor, str(door.id), str(hash(code)))):
        return
    if not _wait(_ALARMS, "alarms", actor, str(door.id)):
        cause = f"{actor} asked for more than {_in_words(limit, 'unlocks')}"
        add_event(current_store(), notice(door.id, Reason.UNLOCK_LOOP, cause, alarm=True, actor=actor))
    raise _refusal(
        f"A token may ask for {_in_words(limit, 'unlocks')} at this door{' for one code' if code else ''}.",
        wait,
    )


def new_limiter() -> MovingWindowRateLimiter:
    return MovingWindowRateLimiter(MemoryStorage())


def _wait(limit: RateLimitItem, *key: str) -> int:
    """Counts a call and returns 0, or returns the seconds until the next one is allowed."""
    limiter = cast(MovingWindowRateLimiter, current_app.extensions["rate limiter"])
    if limiter.hit(limit, *key):
        return 0
    return max(1, math.ceil(limiter.get_window_stats(limit, *key).reset_time - time.time()))


def _in_words(limit: RateLimitItem, things: str) -> str:
    return f"{limit.amount} {things} in {limit.get_expiry()} seconds"


def _refusal(why: str, wait: int) -> TooManyRequests:
    return TooManyRequests(f"{why} Try again in {wait} s.", retry_after=wait)
