"""Follows faces from frame to frame, and searches for new ones only when something has moved."""

import itertools
import math
import secrets
from collections.abc import Container
from dataclasses import dataclass

from camera_node.camera.search_plan import SearchPlan
from shared.vision.detect import Detection, Detector
from shared.vision.picture import Picture
from shared.vision.scaling import Box, centre_of, side_of
from shared.wiring import Camera

LONGEST_GAP_SECONDS = 1.0
RESTING_GLANCE_SECONDS = 0.18  # a face that nobody waits for is followed at about 5 frames a second
FACES_ACROSS = 40  # bounds the cost of a search: in a 4K frame the smallest face is 96 pixels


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
        self._plan = SearchPlan(camera.region)

    def update(self, frame: Picture, now: float, resting: Container[int] = ()) -> list[Track]:
        """Returns the tracks whose face is in this frame.

        It looks less often for those that are `resting`.
        """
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
        for face in self._search(frame, now, present):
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

    def _search(self, frame: Picture, now: float, present: list[Track]) -> list[Detection]:
        smallest = max(self._camera.smallest_face, int(max(frame.shape)) // FACES_ACROSS)
        followed, urgent = [track.face.box for track in present], len(present) < len(self.tracks)
        area = self._plan.area_to_search(frame, now, smallest, followed, urgent)
        if area is None:
            return []
        rows, columns = area
        known = [track.face.moved(1, -columns.start, -rows.start).box for track in present]
        found = self._detector.detect(frame[rows, columns], smallest, bool(present) and not urgent, known)
        faces = (face.moved(1, columns.start, rows.start) for face in found)
        return [face for face in faces if self._counts(face, frame)]


def _distance(box: Box, other: Box) -> float:
    """Measures in sides of the smaller box, so that a small face beside a large one is another face."""
    return math.dist(centre_of(box), centre_of(other)) / min(side_of(box), side_of(other))


def _is_followed(face: Detection, tracks: list[Track]) -> bool:
    return any(_distance(track.face.box, face.box) < 0.55 for track in tracks)
