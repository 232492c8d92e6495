"""Gets the ruling on each step at a door, logs it, and sends the unlock. Nothing else sends unlocks."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from recognizer.live.logbook import Logbook
from recognizer.live.server_channel import ServerChannel
from shared.access.entries import Resolution, State, changed_entries
from shared.access.rules import Ruling, denied
from shared.access.steps import Situation
from shared.errors import Refusal
from shared.messages.node import Signal, Unlock
from shared.operations.rulings import situation_at
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import entries, events
from shared.store.log.events import Capture, Event
from shared.store.people.credentials import card_numbers_of, credentials_of
from shared.store.site.doors import Door, find_node, get_door
from shared.store.site.settings import read_site

LATEST_SECONDS = 3.0  # from the frame or the request to its grant
COMMIT_SECONDS = 1.0

_FACE_FIELDS = ("candidate", "score", "omega", "model", "evidence")


def ruled(draft: Event, ruling: Ruling) -> Event:
    assured = ruling.result is Result.GRANTED and ruling.reason is not Reason.FACE_WITHOUT_LIVENESS
    return replace(draft, result=ruling.result, reason=ruling.reason, rule=ruling.rule, assured=assured)


def draft_event(door: int) -> Event:
    """Returns a denial, which stands unless a ruling says otherwise."""
    return Event(at=time.time(), door=door, result=Result.DENIED, reason=Reason.NOT_LOGGED)


class Unlocker:
    def __init__(self, store: Store, channel: ServerChannel, logbook: Logbook) -> None:
        self._store, self._channel, self._logbook = store, channel, logbook

    def settle(
        self,
        draft: Event,
        resolve: Callable[[Door, Situation], Resolution],
        asked: float,
        capture: Capture | None = None,
    ) -> Event:
        """Decides and logs in one transaction, so that no suspension or lockdown can slip in between.

        `resolve` applies the access rules. `asked` is the monotonic time of the frame or the request.
        """
        assert draft.door is not None
        try:
            with self._store.write():
                door = get_door(self._store, draft.door)
                situation = situation_at(self._store, door, draft.at)
                resolution = resolve(door, situation)
                if obstacle := self._obstacle(draft, resolution.ruling, door, asked):
                    # The entry stays open, so that the step can be tried again.
                    resolution = resolution._replace(ruling=denied(obstacle), entry=None)
                event = self._record(draft, resolution, situation, capture)
                card = self._card_for_panel(door, event)
        except sqlite3.Error as error:
            event = ruled(draft, denied(Reason.NOT_LOGGED, str(error)))
            self._logbook.keep_for_later(event, error)
            with suppress(sqlite3.Error, Refusal):  # a full or busy database can usually still be read
                self.signal(get_door(self._store, draft.door), event.result)
            return event
        if event.result is not Result.GRANTED:
            self.signal(door, event.result)
        # After a stalled commit, whoever asked may be gone. The missing answer then raises an alarm.
        elif time.monotonic() - asked <= LATEST_SECONDS + COMMIT_SECONDS:
            self._channel.send(door.lock_node, Unlock(event.id, event.assured, card))
        return event

    def signal(self, door: Door, result: Result) -> None:
        if door.mode != "watch":
            self._channel.send(door.lock_node, Signal("waiting" if result is Result.WAITING else "denied"))

    def time_out_entries(self, now: float) -> None:
        """Stores each time-out, and logs the calls that no guard answered."""
        for stored in entries.unfinished_entries(self._store):
            if (entry := stored.at(now)) == stored:
                continue
            with self._store.write():
                entries.save_entries(self._store, [entry])
                if entry.state is State.MISSED:
                    missed = ruled(
                        draft_event(entry.door), denied(Reason.MISSED, "No guard answered in time")
                    )
                    events.add_event(self._store, replace(missed, person=entry.person, follows=entry.id))

    def _card_for_panel(self, door: Door, event: Event) -> str:
        """Returns the number of the person's newest valid badge, where another maker's panel is the lock."""
        if door.wiring.lock != "osdp-panel" or event.result is not Result.GRANTED or event.person is None:
            return ""
        numbers, moment = card_numbers_of(self._store, event.person), read_site(self._store).local(event.at)
        badges = reversed(credentials_of(self._store, event.person, "badge"))
        return next((numbers[one.id] for one in badges if one.id in numbers and one.is_valid_at(moment)), "")

    def _obstacle(self, draft: Event, ruling: Ruling, door: Door, asked: float) -> Reason | None:
        """Returns why the step must be denied, whatever the access rules say."""
        if draft.node and find_node(self._store, draft.node) is None:
            return Reason.REVOKED
        if ruling.result is not Result.GRANTED:
            return None
        if time.monotonic() - asked > LATEST_SECONDS:
            return Reason.TOO_LATE
        return None if self._channel.reaches(door.lock_node) else Reason.LOCK_OFFLINE

    def _record(
        self, draft: Event, resolution: Resolution, situation: Situation, capture: Capture | None
    ) -> Event:
        event = replace(ruled(draft, resolution.ruling), person=resolution.person, alarm=resolution.alarm)
        if resolution.entry:
            event = replace(event, follows=resolution.entry.id)
        if event.result is Result.DENIED:
            event = self._logbook.write(event, capture)
        elif resolution.entry and capture is None:
            event = self._add_with_face_of(resolution.entry.id, event)
        else:
            event = events.add_event(self._store, event, capture)
        changed = changed_entries(situation.entries, resolution, event.id, situation.door, situation.now)
        entries.save_entries(self._store, changed)
        for guess in resolution.guesses:
            entries.add_guess(self._store, situation.door, guess)
        return event

    def _add_with_face_of(self, first_step: int, event: Event) -> Event:
        """A grant after a code or an approval shows the picture and the score that began the entry."""
        first = events.find_event(self._store, first_step)
        event = replace(event, **{name: getattr(first, name) for name in _FACE_FIELDS})
        return events.add_event(self._store, event, events.find_capture(self._store, first_step))
