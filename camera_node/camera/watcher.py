"""Turns frames into the messages of visits. It does no I/O, so `replay` can use it too."""

import cv2
import numpy as np

from camera_node.camera.conditions import RecentFaces
from camera_node.camera.scene import KnownScene
from camera_node.camera.tracker import Tracker
from shared.cues import Placement, Position
from shared.messages.health import SceneHealth
from shared.messages.node import Face, Verdict, VisitEnded
from shared.vision.crop import crop_face
from shared.vision.detect import Detector
from shared.vision.picture import Picture
from shared.vision.scaling import side_of
from shared.wiring import Camera

VERDICT_SECONDS = 0.5  # after this, a face or its verdict counts as lost
MOST_FACES_PER_FRAME = 6
IDLE_GAP_SECONDS = 0.19  # with nobody in view, five frames a second are enough

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def upright(frame: Picture, rotation: int) -> Picture:
    return np.asarray(cv2.rotate(frame, _TURNS[rotation]), np.uint8) if rotation else frame


class Watcher:
    """Sends a track's next face only after an answer.

    So a slow recognizer gets fewer faces, not older ones.
    """

    def __init__(self, detector: Detector, camera: Camera, scene: KnownScene | None = None) -> None:
        self.scene = scene or KnownScene(detector)
        self._there_from_the_start: set[int] = set()  # the scene was never seen without these tracks
        self._recent_faces = RecentFaces()
        self._rotation = camera.rotation
        self._tracker = Tracker(detector, camera)
        self._next_face_at: dict[int, float] = {}  # by track, for those that have sent a face

    @property
    def frame_gap(self) -> float:
        """The least time until the next frame that is worth converting to a picture."""
        return 0.0 if self._tracker.tracks else IDLE_GAP_SECONDS

    @property
    def health(self) -> SceneHealth:
        return SceneHealth(
            self.scene.state, self.scene.is_plain, self._recent_faces.size, self._recent_faces.light
        )

    def look(self, frame: Picture, now: float) -> list[Face | VisitEnded]:
        frame = upright(frame, self._rotation)
        resting = {track for track, due in self._next_face_at.items() if now < due}
        due = [track for track in self._tracker.update(frame, now, resting) if track.number not in resting]
        if self.scene.state == "unknown":
            self._there_from_the_start = {track.number for track in self._tracker.tracks}
        self.scene.watch(frame, now, [track.face.box for track in self._tracker.tracks])
        # In a crowd, those nearest to the door come first.
        due.sort(key=lambda track: -side_of(track.face.box))

        messages: list[Face | VisitEnded] = [*self._ended()]
        for track in due[:MOST_FACES_PER_FRAME]:
            self._next_face_at[track.number] = now + VERDICT_SECONDS
            box, unplaced = track.face.box, track.number in self._there_from_the_start
            position = Position(
                box, Placement.NO_SCENE if unplaced else self.scene.placement(frame, now, box)
            )
            self._recent_faces.add(track.number, frame, position)
            messages.append(Face(track.number, crop_face(frame, track.face), position=position))
        return messages

    def take_verdict(self, verdict: Verdict, now: float) -> None:
        if verdict.track in self._next_face_at:
            self._next_face_at[verdict.track] = now + verdict.pause

    def finish(self) -> list[VisitEnded]:
        """Ends every track, because the frames have stopped. The watcher can go on if they come back."""
        self._tracker.tracks.clear()
        return self._ended()

    def _ended(self) -> list[VisitEnded]:
        ended = sorted(self._next_face_at.keys() - {track.number for track in self._tracker.tracks})
        for track in ended:
            del self._next_face_at[track]
        return [VisitEnded(track) for track in ended]
