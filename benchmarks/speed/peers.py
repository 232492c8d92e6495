"""The peers, used as their own documentation does. Each names the faces in a frame."""

import importlib.util
import warnings
from pathlib import Path

import cv2
import numpy as np

from shared.vision.crop import region_inside
from shared.vision.read import files_under, read_photo


def enrolment_photos(bench):
    people = sorted((bench.data / "door/enroll").iterdir())
    return [(number, read_photo(file)) for number, one in enumerate(people) for file in files_under([one])]


class Reference:
    """OpenCV's YuNet and SFace, MiniFASNet, and a cosine match. `scale` shrinks the frame for YuNet."""

    def __init__(self, bench, scale=1.0):
        self._scale, self._size = scale, None
        self._yunet = cv2.FaceDetectorYN.create(str(bench.models.yunet), "", (320, 320), 0.7)
        self._aligner = cv2.FaceRecognizerSF.create(str(bench.models.sface), "")
        self._sface = cv2.dnn.readNet(str(bench.models.sface))  # FaceRecognizerSF.feature fails on this file
        self._minifasnet = cv2.dnn.readNet(str(bench.models.minifasnet))
        photos = [photo for _, photo in enrolment_photos(bench)]
        self._gallery = np.array([self._embedding(one, face) for one in photos for face in self._faces(one)])

    def __call__(self, frame):
        return [
            ((self._gallery @ self._embedding(frame, face)).argmax(), self._liveness(frame, face))
            for face in self._faces(frame)
        ]

    def _faces(self, frame):
        small = frame if self._scale == 1 else cv2.resize(frame, None, fx=self._scale, fy=self._scale)
        if small.shape != self._size:
            self._size = small.shape
            self._yunet.setInputSize(small.shape[1::-1])
        faces = self._yunet.detect(small)[1]
        return [] if faces is None else faces / self._scale

    def _embedding(self, frame, face):
        self._sface.setInput(cv2.dnn.blobFromImage(self._aligner.alignCrop(frame, face), swapRB=True), "data")
        embedding = self._sface.forward().ravel()
        return embedding / np.linalg.norm(embedding)

    def _liveness(self, frame, face):
        left, top, width, height = region_inside(frame, face[:4].tolist(), 2.7)
        view = cv2.resize(frame[top : top + height, left : left + width], (80, 80))
        self._minifasnet.setInput(cv2.dnn.blobFromImage(view))
        return self._minifasnet.forward().argmax() == 1


class FaceRecognition:
    installed = importlib.util.find_spec("face_recognition") is not None

    def __init__(self, bench):
        with warnings.catch_warnings(action="ignore"):
            self._library = importlib.import_module("face_recognition")
        self._gallery = [face for _, photo in enrolment_photos(bench) for face in self._encodings(photo)]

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
        known = [(who, face) for who, photo in enrolment_photos(bench) for face in self._faces(photo)]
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
