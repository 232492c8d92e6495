"""The other peers, used as their own documentation does. Each names the faces in a frame."""

import importlib.util
import warnings
from pathlib import Path

import cv2
import numpy as np

from shared.vision.crop import region_inside


class FaceRecognition:
    installed = importlib.util.find_spec("face_recognition") is not None

    def __init__(self, bench):
        with warnings.catch_warnings(action="ignore"):
            self._library = importlib.import_module("face_recognition")
        self._gallery = [face for _, photo in bench.enrolment_photos for face in self._encodings(photo)]

    def __call__(self, frame):
        return [self._library.face_distance(self._gallery, face).argmin() for face in self._encodings(frame)]

    def _encodings(self, frame):
        rgb = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        return self._library.face_encodings(rgb, self._library.face_locations(rgb))


class Lbph:
    """AdaBoost with `minSize` 80 and a step of 1.15, then LBPH. If `following`, near the last box first."""

    def __init__(self, bench, following=False):
        cascade = Path(cv2.__file__).parent / "data/haarcascade_frontalface_alt2.xml"
        self._cascade, self._following, self._last = cv2.CascadeClassifier(str(cascade)), False, None
        known = [(who, face) for who, photo in bench.enrolment_photos for face in self._faces(photo)]
        self._lbph = cv2.face.LBPHFaceRecognizer.create()
        self._lbph.train([face for _, face in known], np.array([who for who, _ in known]))
        self._following = following

    def __call__(self, frame):
        return [self._lbph.predict(face) for face in self._faces(frame)]

    def _faces(self, frame):
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        boxes = self._near(grey) or list(self._cascade.detectMultiScale(grey, 1.15, 3, minSize=(80, 80)))
        self._last = boxes[0] if boxes and self._following else None
        return [cv2.resize(grey[y : y + side, x : x + side], (100, 100)) for x, y, side, _ in boxes]

    def _near(self, grey):
        if self._last is None:
            return []
        left, top, width, height = region_inside(grey, self._last.tolist(), 1.5)
        least = int(0.8 * self._last[2])
        window = grey[top : top + height, left : left + width]
        found = self._cascade.detectMultiScale(window, 1.15, 3, minSize=(least, least))
        return [np.add(box, (left, top, 0, 0)) for box in found]
