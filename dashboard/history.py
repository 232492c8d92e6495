"""Decides who may see where people have been, and audits each look-up.

Every account that may watch sees names and pictures for the last day, which a shift needs. Older names, and
one person's events, need the right "history" or a token's scope "history:read".
"""

import math
import time
from collections.abc import Sequence
from typing import NoReturn

from flask import abort, g

from dashboard.context import actor, current_account, current_store
from shared.operations.history import record_look_up
from shared.operations.roll_call import recent_emergency
from shared.reports.event_rows import EventRow, event_rows, shows_someone
from shared.store.log.events import Event

RECENT_HOURS = 24


def may_look_back() -> bool:
    return "history:read" in g.token.scopes if "token" in g else current_account().may("history")


def may_see_roll_call() -> bool:
    """Reception does not see who came to work, except in an emergency."""
    account = current_account()
    return account.may("roll call") and (account.may("watch") or bool(recent_emergency(current_store())))


def named_since() -> float:
    """Returns the time from which the present reader may see who passed."""
    return -math.inf if may_look_back() else _recently()


def look_up(person: int | None, what: str) -> None:
    """Call it before showing one person's events, or with None before showing everyone's."""
    if not may_look_back():
        _refuse()
    record_look_up(current_store(), person, what, g.token.actor if "token" in g else actor())


def visible_rows(events: Sequence[Event], audited: bool = True) -> list[EventRow]:
    """Returns the events as the present reader may see them. Showing older names counts as a look-up."""
    rows, recently = event_rows(current_store(), events, named_since()), _recently()
    older = [row.event for row in rows if row.event.at < recently and shows_someone(row.event, row.since)]
    if audited and older and may_look_back():
        people = {event.person for event in older}
        numbers = sorted(event.id for event in older)
        what = f"events {numbers[0]} to {numbers[-1]}" if numbers[1:] else f"event {numbers[0]}"
        look_up(people.pop() if len(people) == 1 else None, what)
    return rows


def require_visible(events: Sequence[Event], audited: bool = False) -> None:
    """A picture on a page needs no audit row of its own, because the page has one."""
    if any(row.is_withheld for row in visible_rows(events, audited)):
        _refuse()


def _refuse() -> NoReturn:
    lacks = "This token lacks the scope history:read" if "token" in g else "Your account lacks the right"
    abort(403, f"{lacks} to look up where people have been.")


def _recently() -> float:
    return time.time() - RECENT_HOURS * 3600
