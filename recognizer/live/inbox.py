"""Faces that wait to be described: the newest of each track, with the doors taking turns.

A visit needs several frames in quick succession. If all visits shared an overloaded recognizer equally, none
would get enough of them. So a visit that is under way goes first, and a new one starts only when there is
room. A face that has waited too long steps back, because its person may leave before the visit is finished.
"""

import itertools
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from shared.cues import Position
from shared.vision.crop import FaceCrop

FACES_PER_DOOR = 12
PATIENCE_SECONDS = 0.5
ROUND_SECONDS = 4.0  # someone who is still there after this long gets another chance


class TrackKey(NamedTuple):
    door: int
    node: str
    track: int


class WaitingFace(NamedTuple):
    key: TrackKey
    crop: FaceCrop
    taken: float
    position: Position | None = None


class _Place(NamedTuple):
    face: WaitingFace
    since: float  # when the track began to wait. A newer face keeps the place of the older one
    under_way: bool


class Inbox:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.shed = 0
        self._clock = clock
        self._doors: defaultdict[int, dict[TrackKey, _Place]] = defaultdict(dict)
        self._last_turns: dict[int, int] = {}  # by door
        self._turns = itertools.count(1)
        self._changed = threading.Condition()
        self._closed = False

    def put(self, face: WaitingFace, under_way: bool = False) -> None:
        with self._changed:
            places = self._doors[face.key.door]
            # Only one visit of a door goes first, so that a crowd there cannot hold up the other doors.
            under_way = under_way and not any(place.under_way for place in places.values())
            if older := places.get(face.key):
                places[face.key] = _Place(face, older.since, older.under_way or under_way)
                self.shed += 1
                return
            places[face.key] = _Place(face, self._clock(), under_way)
            if len(places) > FACES_PER_DOOR:
                self._remove(next(iter(places)))
                self.shed += 1
            self._changed.notify()

    def give_up(self, key: TrackKey) -> None:
        """The person has left. Their face is dropped, unless it is about to be described anyway."""
        with self._changed:
            place = self._doors.get(key.door, {}).get(key)
            if place and self._clock() - place.since > PATIENCE_SECONDS:
                self._remove(key)
                self.shed += 1

    def take(self) -> WaitingFace | None:
        """Waits for a face. Returns None once the inbox is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._doors or self._closed)
            if self._closed:
                return None
            now = self._clock()
            places = (place for door in self._doors.values() for place in door.values())
            face = min(places, key=lambda place: self._rank(place, now)).face
            self._remove(face.key)
            self._last_turns[face.key.door] = next(self._turns)
            return face

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _rank(self, place: _Place, now: float) -> tuple[bool, bool, int]:
        """The lowest goes first. Within each kind, that is the door whose last turn is the longest ago."""
        steps_back = not place.under_way and (now - place.since) % ROUND_SECONDS > PATIENCE_SECONDS
        return not place.under_way, steps_back, self._last_turns.get(place.face.key.door, 0)

    def _remove(self, key: TrackKey) -> None:
        del self._doors[key.door][key]
        if not self._doors[key.door]:
            del self._doors[key.door]
