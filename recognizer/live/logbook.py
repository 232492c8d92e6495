"""Writes denials and notices. It merges repeats, and keeps what the database cannot take yet."""

import logging
import sqlite3
from collections import deque
from dataclasses import dataclass
from operator import attrgetter

from msgspec.structs import replace

from recognizer.describe.description import Description
from recognizer.match.continuity import surely_one_face
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import events
from shared.store.log.events import Capture, Event

log = logging.getLogger(__name__)

REPEAT_SECONDS = 120.0
ALARM_REPEAT_SECONDS = 600.0  # so that an alarm left unacknowledged does not swallow tomorrow's
BACKLOG = 1000
RECENT_PER_DOOR = 16

# Only these notices are merged. Every other is a change of state, where the newest row must be the true one.
_REPEATING_NOTICES = {Reason.REPEATED_FAILURES, Reason.RECOGNIZER_FAULT}
_NEVER_MERGED = {Reason.WRONG_PIN, Reason.WRONG_BADGE}
_what_happened = attrgetter("reason", "rule", "person", "node")


@dataclass
class _Recent:
    event: Event
    face: Description | None
    last_at: float

    def is_repeated_by(self, event: Event, face: Description | None) -> bool:
        same = _what_happened(self.event) == _what_happened(event)
        one_face = surely_one_face(self.face, face) if self.face and face else self.face is face
        return same and one_face and 0 <= event.at - self.last_at < REPEAT_SECONDS


class Logbook:
    def __init__(self, store: Store) -> None:
        self.fault = ""
        self._store = store
        self._recent: dict[int | None, deque[_Recent]] = {}
        self._backlog: deque[Event] = deque(maxlen=BACKLOG)

    def note(self, event: Event, capture: Capture | None = None, face: Description | None = None) -> Event:
        """Logs the event now or later, and never raises. Only the same `face` is merged as a repeat."""
        try:
            with self._store.write():
                return self.write(event, capture, face)
        except sqlite3.Error as error:
            self.keep_for_later(event, error)
            return event

    def write(self, event: Event, capture: Capture | None = None, face: Description | None = None) -> Event:
        """Logs the event inside the caller's transaction."""
        recent = self._recent.setdefault(event.door, deque(maxlen=RECENT_PER_DOOR))
        if earlier := self._earlier(event, face, recent):
            events.add_repeat(self._store, earlier, event.at)
            return replace(event, id=earlier)
        written = events.add_event(self._store, event, capture)
        if not event.alarm:
            recent.append(_Recent(written, face, event.at))
        return written

    def keep_for_later(self, event: Event, error: sqlite3.Error) -> None:
        if not self.fault:
            log.error("The log cannot be written, so doors stay locked: %s", error)
        self.fault = f"the log cannot be written: {error}"
        self._recent.clear()  # they may name rows that were rolled back
        self._backlog.append(event)

    def catch_up(self, now: float) -> None:
        for recent in self._recent.values():
            while recent and now - recent[0].last_at > REPEAT_SECONDS:
                recent.popleft()
        if not self._backlog:
            return
        try:
            with self._store.write():
                for event in self._backlog:
                    self.write(event)
        except sqlite3.Error:
            self._recent.clear()
            return
        self._backlog.clear()
        self.fault = ""
        log.warning("The log can be written again.")

    def _earlier(self, event: Event, face: Description | None, recent: deque[_Recent]) -> int | None:
        """Returns the id of the event that this one repeats."""
        changes_state = event.result is Result.NOTICE and event.reason not in _REPEATING_NOTICES
        if changes_state or event.reason in _NEVER_MERGED or event.follows:
            return None
        if event.alarm:
            return events.open_alarm_like(self._store, event, event.at - ALARM_REPEAT_SECONDS)
        if event.actor:
            return None
        for candidate in reversed(recent):
            if candidate.is_repeated_by(event, face):
                candidate.last_at = event.at
                return candidate.event.id
        return None
