"""Sums up the size and light of the last few visitors' faces, for the installer."""

from statistics import mode

import cv2

from shared.cues import Placement, Position
from shared.messages.health import FaceLight, FaceSize
from shared.vision.picture import Picture
from shared.vision.scaling import cut_square, side_of, square_around, to_grey

VISITS_KEPT = 9
GOOD_FACE = 60  # pixels a side
CLOSEST_FACE = 0.7  # of the frame's height
DIM_LEVEL, BRIGHT_LEVEL = 80, 170  # of the whole picture
DARK_FACE_LEVEL = 45


class RecentFaces:
    """Each visit counts once, as it was when its face was largest."""

    def __init__(self) -> None:
        self._visits: dict[int, tuple[float, FaceSize, FaceLight]] = {}
        self.size: FaceSize = "unseen"
        self.light: FaceLight = "unseen"

    def add(self, track: int, frame: Picture, position: Position) -> None:
        side = side_of(position.box)
        if track in self._visits and side < 1.1 * self._visits[track][0]:
            return
        self._visits[track] = side, _size_of(frame, position), _light_of(frame, position)
        if len(self._visits) > VISITS_KEPT:
            del self._visits[next(iter(self._visits))]
        self.size = mode(size for _, size, _ in self._visits.values())
        self.light = mode(light for _, _, light in self._visits.values())


def _size_of(frame: Picture, position: Position) -> FaceSize:
    if position.placement is Placement.TOO_FAR or side_of(position.box) < GOOD_FACE:
        return "small"
    close = position.placement is Placement.TOO_CLOSE or position.box[3] > CLOSEST_FACE * len(frame)
    return "close" if close else "good"


def _light_of(frame: Picture, position: Position) -> FaceLight:
    """Judges by the whole picture too, because the face alone would make dark skin count as poor light."""
    levels = sorted(to_grey(frame[:: len(frame) // 12 + 1, :: len(frame) // 12 + 1].copy()).ravel().tolist())
    brightest = levels[len(levels) * 9 // 10]
    face = cv2.mean(to_grey(cut_square(frame, square_around(position.box, 0.6), 16)))[0]
    if brightest < DIM_LEVEL:
        return "dim"
    return "backlit" if face < DARK_FACE_LEVEL and brightest > BRIGHT_LEVEL else "good"
