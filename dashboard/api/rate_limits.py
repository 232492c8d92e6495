"""Limits how often the API may be called, so that no client can starve the doors or hold one open."""

from typing import cast

from flask import current_app, request
from limits import RateLimitItemPerSecond
from werkzeug.exceptions import TooManyRequests

from dashboard.context import current_store
from dashboard.rate_limiter import RateLimiter, limit_in_words, unlock_limit
from shared.store.site.doors import Door

CALLS = RateLimitItemPerSecond(300, 10)
BAD_TOKENS = RateLimitItemPerSecond(30, 10)
# These have an allowance of their own, so that a token's other calls never use up a badge's or a lockdown's.
_URGENT_SCOPES = ("doors:present", "doors:unlock", "doors:lockdown", "doors:evacuate")


def limit_calls(actor: str, scope: str) -> None:
    if wait := _limiter().wait(CALLS, "calls", actor, scope if scope in _URGENT_SCOPES else ""):
        raise _refusal(f"A token may make {limit_in_words(CALLS, 'calls')}.", wait)


def limit_bad_tokens() -> None:
    """Only bad tokens count, so a good one from the same address is never shut out."""
    if wait := _limiter().wait(BAD_TOKENS, "bad tokens", request.remote_addr or ""):
        raise _refusal("Too many calls from this address had no valid token.", wait)


def limit_unlocks(actor: str, door: Door, code: str = "") -> None:
    if wait := _limiter().wait_to_unlock(current_store(), door, actor, code):
        allowed = limit_in_words(unlock_limit(door), "unlocks")
        raise _refusal(f"A token may ask for {allowed} at this door{' for one code' if code else ''}.", wait)


def _limiter() -> RateLimiter:
    return cast(RateLimiter, current_app.extensions["rate limiter"])


def _refusal(why: str, wait: int) -> TooManyRequests:
    return TooManyRequests(f"{why} Try again in {wait} s.", retry_after=wait)
