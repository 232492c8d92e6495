"""Follows faces from frame to frame, and searches for new ones only when something has moved."""

import itertools
import math
import secrets
from collections.abc import Container
from dataclasses import dataclass

import cv2
import numpy as np

from shared.vision.detect import Detection, Detector
from shared.vision.read import Picture
from shared.vision.scaling import Box, centre_of, resized, side_of, to_grey
from shared.wiring import Camera

LONGEST_GAP_SECONDS = 1.0
RESTING_GLANCE_SECONDS = 0.09  # a face that nobody waits for is followed at about 10 frames a second

# The least time between two searches of the picture, by what has changed since the last.
AFTER_NEW_MOTION_SECONDS = 0.15
AFTER_KNOWN_MOTION_SECONDS = 0.75
WHEN_STILL_SECONDS = 8.0

CELLS_PER_FACE = 6
CHANGED_LEVELS = 10
CHANGED_CELLS = 6
FACES_ACROSS = 40  # bounds the cost of a search: in a 4K frame the smallest face is 96 pixels
REGION_MARGIN = 0.2  # of the frame, since a face at the region's edge reaches beyond it


@dataclass
class Track:
    number: int
    face: Detection
    seen_at: float


class Tracker:
    def __init__(self, detector: Detector, camera: Camera) -> None:
        self.tracks: list[Track] = []
        self._detector = detector
        self._camera = camera
        # A restarted node must not continue the visits that the recognizer remembers.
        self._numbers = itertools.count(secrets.randbits(48))
        self._searched_at = -math.inf
        self._searched_cells: Picture | None = None

    def update(self, frame: Picture, now: float, resting: Container[int] = ()) -> list[Track]:
        """The tracks whose face was found in this frame. `resting` ones need not be looked for in each."""
        self.tracks = [track for track in self.tracks if 0 <= now - track.seen_at <= LONGEST_GAP_SECONDS]
        seen: list[Track] = []
        lost: list[Track] = []
        for track in self.tracks:
            if track.number in resting and now - track.seen_at < RESTING_GLANCE_SECONDS:
                continue
            face = self._detector.detect_near(frame, track.face.box)
            if face and self._counts(face, frame) and not _is_followed(face, seen):
                track.face, track.seen_at = face, now
                seen.append(track)
            else:
                lost.append(track)

        present = [track for track in self.tracks if track not in lost]
        if self._is_time_to_search(frame, now, present):
            for face in self._search(frame):
                if not _is_followed(face, present):
                    seen.append(self._track_for(face, lost, now))
        return seen

    def _track_for(self, face: Detection, lost: list[Track], now: float) -> Track:
        track = min(lost, key=lambda track: _distance(track.face.box, face.box), default=None)
        if track and _distance(track.face.box, face.box) < 1.5:
            lost.remove(track)
            track.face, track.seen_at = face, now
        else:
            track = Track(next(self._numbers), face, now)
            self.tracks.append(track)
        return track

    def _counts(self, face: Detection, frame: Picture) -> bool:
        left, top, right, bottom = self._camera.region
        x, y = centre_of(face.box)
        inside = left <= x / frame.shape[1] <= right and top <= y / frame.shape[0] <= bottom
        return inside and side_of(face.box) >= self._camera.smallest_face

    def _smallest(self, frame: Picture) -> int:
        return max(self._camera.smallest_face, int(max(frame.shape)) // FACES_ACROSS)

    def _region(self, frame: Picture, margin: float = 0.0) -> tuple[Picture, int, int]:
        """That part of the frame, with its left and top."""
        rows, columns = frame.shape[:2]
        left, top, right, bottom = self._camera.region
        x = min(max(0, int((left - margin) * columns)), columns - 1)
        y = min(max(0, int((top - margin) * rows)), rows - 1)
        width, height = math.ceil((right + margin) * columns) - x, math.ceil((bottom + margin) * rows) - y
        return frame[y : y + max(1, height), x : x + max(1, width)], x, y

    def _search(self, frame: Picture) -> list[Detection]:
        part, left, top = self._region(frame, REGION_MARGIN)
        if min(part.shape[:2]) < self._camera.smallest_face:
            return []
        faces = (face.moved(1, left, top) for face in self._detector.detect(part, self._smallest(frame)))
        return [face for face in faces if self._counts(face, frame)]

    def _is_time_to_search(self, frame: Picture, now: float, present: list[Track]) -> bool:
        waited = abs(now - self._searched_at)
        if waited < AFTER_NEW_MOTION_SECONDS:
            return False
        part, left, top = self._region(frame)
        cell = self._smallest(frame) / CELLS_PER_FACE
        cells = _cells_of(part, cell)
        if self._searched_cells is not None and self._searched_cells.shape == cells.shape:
            changed = cv2.absdiff(cells, self._searched_cells) > CHANGED_LEVELS
            if waited < AFTER_KNOWN_MOTION_SECONDS:
                for track in present:
                    _clear_person(changed, track.face.moved(1 / cell, -left / cell, -top / cell).box)
            if waited < WHEN_STILL_SECONDS and np.count_nonzero(changed) < CHANGED_CELLS:
                return False
        self._searched_at, self._searched_cells = now, cells
        return True


def _cells_of(picture: Picture, cell: float) -> Picture:
    """The brightness of each cell, from 16 of its pixels: enough to quieten noise, at any frame size."""
    columns, rows = max(1, round(picture.shape[1] / cell)), max(1, round(picture.shape[0] / cell))
    sampled = np.asarray(cv2.resize(picture, (2 * columns, 2 * rows)), np.uint8)
    return resized(to_grey(sampled), columns, rows)


def _clear_person(changed: np.ndarray, face: Box) -> None:
    """Leaves out the movement of a head that is followed already, and of the body below it."""
    (x, y), side = centre_of(face), side_of(face)
    for top, reach in ((y - 1.2 * side, 1.0 * side), (y + 0.4 * side, 2.2 * side)):
        changed[max(0, int(top)) :, max(0, int(x - reach)) : max(0, math.ceil(x + reach))] = False


def _distance(box: Box, other: Box) -> float:
    """In sides of the smaller, so that a small face beside a large one is another face."""
    return math.dist(centre_of(box), centre_of(other)) / min(side_of(box), side_of(other))


def _is_followed(face: Detection, tracks: list[Track]) -> bool:
    return any(_distance(track.face.box, face.box) < 0.55 for track in tracks)
