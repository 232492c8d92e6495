"""Tells a working camera from a frozen, covered or grey one. It does no I/O."""

import math

import cv2
import numpy as np

from shared.messages.health import CameraState
from shared.vision.picture import Picture
from shared.vision.scaling import resized, to_grey

CHECK_SECONDS = 0.5
FLAT_LEVELS = 12  # between the darkest and the brightest parts
GREY_LEVELS = 4  # between a pixel's colours

# How long a fault must last. An encoder may repeat a still scene exactly, but only up to its next key frame.
LASTING_SECONDS: dict[CameraState, float] = {"covered": 5.0, "frozen": 30.0, "grey": 5.0}


class PictureCheck:
    def __init__(self) -> None:
        self.is_repeat = False  # the last frame was the same as the one before it
        self._state: CameraState = "working"
        self._checked_at = -math.inf
        self._last: Picture = np.zeros((0, 0, 3), np.uint8)
        self._since: dict[CameraState, float] = {}

    def state(self, frame: Picture, now: float) -> CameraState:
        rows = frame[::7].copy()
        self.is_repeat, self._last = np.array_equal(rows, self._last), rows
        if not self.is_repeat:
            self._since.pop("frozen", None)
        if now - self._checked_at < CHECK_SECONDS:
            return self._state
        thumbnail = resized(np.asarray(cv2.resize(frame, (128, 96)), np.uint8), 32, 24)
        # Percentiles pass over a clock or a name that the camera draws on its picture.
        darkest, brightest = np.percentile(to_grey(thumbnail), (4, 96))
        holds: dict[CameraState, bool] = {
            "covered": bool(brightest - darkest < FLAT_LEVELS),
            "frozen": self.is_repeat,
            "grey": bool(np.percentile(np.ptp(thumbnail, axis=2), 98) < GREY_LEVELS),
        }
        self._checked_at = now
        self._since = {fault: self._since.get(fault, now) for fault in holds if holds[fault]}
        lasting = (fault for fault, since in self._since.items() if now - since >= LASTING_SECONDS[fault])
        self._state = next(lasting, "working")
        return self._state
