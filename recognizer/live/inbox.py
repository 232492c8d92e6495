"""Faces that wait to be described: the newest of each track, with the doors taking turns."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from shared.cues import Position
from shared.vision.crop import FaceCrop

FACES_PER_DOOR = 12


class TrackKey(NamedTuple):
    door: int
    node: str
    track: int


class WaitingFace(NamedTuple):
    key: TrackKey
    crop: FaceCrop
    taken: float
    position: Position | None = None


class Inbox:
    def __init__(self) -> None:
        self.shed = 0
        self._doors: OrderedDict[int, dict[TrackKey, WaitingFace]] = OrderedDict()
        self._changed = threading.Condition()
        self._closed = False

    def put(self, face: WaitingFace, ahead: bool = False) -> None:
        with self._changed:
            faces = self._doors.setdefault(face.key.door, {})
            self.shed += face.key in faces
            faces[face.key] = face
            if len(faces) > FACES_PER_DOOR:
                del faces[next(iter(faces))]
                self.shed += 1
            if ahead:
                self._doors.move_to_end(face.key.door, last=False)
            self._changed.notify()

    def take(self) -> WaitingFace | None:
        """Waits for a face. None once closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._doors or self._closed)
            if self._closed:
                return None
            door, faces = self._doors.popitem(last=False)
            face = faces.pop(next(iter(faces)))
            if faces:
                self._doors[door] = faces
            return face

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
