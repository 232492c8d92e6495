"""The one place from which an unlock is sent."""

import sqlite3
import time
from collections.abc import Callable

from msgspec.structs import replace

from recognizer.decide.rules import Ruling, denied
from recognizer.live.logbook import Logbook
from recognizer.live.server_channel import ServerChannel
from shared.messages.node import Signal, Unlock
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import events
from shared.store.log.events import Capture, Event
from shared.store.site.doors import Door, find_node, get_door

LATEST_SECONDS = 3.0  # from the frame or the request to its grant
COMMIT_SECONDS = 1.0


def ruled(draft: Event, ruling: Ruling) -> Event:
    assured = ruling.result is Result.GRANTED and ruling.reason is not Reason.FACE_WITHOUT_LIVENESS
    return replace(draft, result=ruling.result, reason=ruling.reason, rule=ruling.rule, assured=assured)


def draft_event(door: int) -> Event:
    """A denial, until a ruling says otherwise."""
    return Event(at=time.time(), door=door, result=Result.DENIED, reason=Reason.NOT_LOGGED)


class Unlocker:
    def __init__(self, store: Store, channel: ServerChannel, logbook: Logbook) -> None:
        self._store, self._channel, self._logbook = store, channel, logbook

    def settle(
        self, draft: Event, decide: Callable[[Door], Event], asked: float, capture: Capture | None = None
    ) -> Event:
        """Decides and logs in one transaction, so that no suspension or lockdown can slip in between."""
        assert draft.door is not None
        try:
            with self._store.write():
                door = get_door(self._store, draft.door)
                event = self._unless_impossible(decide(door), door, asked)
                if event.result is Result.DENIED:
                    event = self._logbook.write(event, capture)
                else:
                    event = events.add_event(self._store, self._in_place_of_wait(event), capture)
        except sqlite3.Error as error:
            event = ruled(draft, denied(Reason.NOT_LOGGED, str(error)))
            self._logbook.keep_for_later(event, error)
            return event
        if event.result is not Result.GRANTED:
            self.signal(door, event.result)
        # After a stalled commit, whoever asked may be gone. The missing answer then raises an alarm.
        elif time.monotonic() - asked <= LATEST_SECONDS + COMMIT_SECONDS:
            self._channel.send(door.lock_node, Unlock(event.id, event.assured))
        return event

    def signal(self, door: Door, result: Result) -> None:
        if door.mode != "watch":
            self._channel.send(door.lock_node, Signal("waiting" if result is Result.WAITING else "denied"))

    def _in_place_of_wait(self, event: Event) -> Event:
        """Closes what this person was waiting for here, so that a guard has one card for them, or none."""
        if event.person is None or event.follows:
            return event
        waits = events.open_waits(self._store, event.at)
        own = (wait.id for wait in waits if (wait.door, wait.person) == (event.door, event.person))
        return replace(event, follows=next(own, None))

    def _unless_impossible(self, event: Event, door: Door, asked: float) -> Event:
        if event.node and find_node(self._store, event.node) is None:
            return ruled(event, denied(Reason.REVOKED))
        if event.result is not Result.GRANTED:
            return event
        if time.monotonic() - asked > LATEST_SECONDS:
            return ruled(event, denied(Reason.TOO_LATE))
        if not self._channel.reaches(door.lock_node):
            return ruled(event, denied(Reason.LOCK_OFFLINE))
        return event
