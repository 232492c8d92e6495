"""The fastest peer: OpenCV's YuNet and SFace, MiniFASNet and a cosine match, with nothing of Facegate.

As a program it names the faces in photos and clips: reference.py MODELS GALLERY.npy FILE...
"""

import sys
from pathlib import Path

import cv2
import numpy as np


class Reference:
    """`scale` shrinks the frame for YuNet."""

    def __init__(self, models, scale=1.0):
        cv2.setNumThreads(1)
        yunet, sface, minifasnet = (
            str(next(models.glob(name))) for name in ("*yunet*.onnx", "*sface*.onnx", "MiniFASNet*.onnx")
        )
        self._scale, self._size, self.gallery = scale, None, None
        self._yunet = cv2.FaceDetectorYN.create(yunet, "", (320, 320), 0.7)
        self._aligner = cv2.FaceRecognizerSF.create(sface, "")
        self._sface = cv2.dnn.readNet(sface)  # FaceRecognizerSF.feature fails on this file
        self._minifasnet = cv2.dnn.readNet(minifasnet)

    def enrol(self, photos):
        self.gallery = np.array([self._embedding(one, face) for one in photos for face in self._faces(one)])
        return self

    def __call__(self, frame):
        return [
            ((self.gallery @ self._embedding(frame, face)).argmax(), self._liveness(frame, face))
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
        size = np.minimum(2.7 * face[2:4], frame.shape[1::-1])
        corner = np.clip(face[:2] + face[2:4] / 2 - size / 2, 0, frame.shape[1::-1] - size)
        (left, top), (right, bottom) = corner.astype(int), (corner + size).astype(int)
        self._minifasnet.setInput(cv2.dnn.blobFromImage(cv2.resize(frame[top:bottom, left:right], (80, 80))))
        return self._minifasnet.forward().argmax() == 1


def frames_of(file):
    if file.endswith(".jpg"):
        yield cv2.imread(file)
        return
    capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while (frame := capture.read()[1]) is not None:
        yield frame


if __name__ == "__main__":
    reference = Reference(Path(sys.argv[1]))
    reference.gallery = np.load(sys.argv[2])
    for file in sys.argv[3:]:
        print(file, [reference(frame) for frame in frames_of(file)])
