"""Finds faces: with an AdaBoost cascade for the built-in features, with YuNet for the learned ones."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2

from shared.vision.model_files import ModelFiles
from shared.vision.picture import Picture
from shared.vision.scaling import Box, centre_of, cut_square, padded, scaled, side_of, square_around, to_grey

Point = tuple[float, float]


@dataclass(frozen=True)
class Detection:
    box: Box
    points: tuple[Point, ...] | None = None  # the eyes, the nose tip and the mouth's corners, left first

    def moved(self, scale: float, right: float = 0, down: float = 0) -> "Detection":
        """Returns the same face in a picture that was scaled, then shifted."""
        x, y, width, height = self.box
        return Detection(
            (x * scale + right, y * scale + down, width * scale, height * scale),
            self.points and tuple((x * scale + right, y * scale + down) for x, y in self.points),
        )


class Detector(Protocol):
    """Finds faces, for one thread at a time. A box may reach beyond the frame."""

    def detect(
        self, frame: Picture, smallest: int, quick: bool = False, besides: Sequence[Box] = ()
    ) -> list[Detection]:
        """Finds faces of about `smallest` pixels wide or wider, except those at the boxes `besides`.

        A `quick` search may miss a few more.
        """

    def detect_near(self, frame: Picture, box: Box) -> Detection | None:
        """Finds a face of about this size at about this place. That is much quicker than a search."""


def open_detector(models: ModelFiles | None) -> Detector:
    return AdaBoost() if models is None else YuNet(models.yunet)


class AdaBoost:
    # How wide the smallest face is once the frame is scaled, and how many neighbours must agree on a face.
    _THOROUGH, _QUICK = (30, 2), (20, 1)
    _WINDOW, _WINDOW_IN_FACES = 72, 1.8

    def __init__(self) -> None:
        cascades = Path(cv2.__file__).parent / "data"
        self._cascade = cv2.CascadeClassifier(str(cascades / "haarcascade_frontalface_alt2.xml"))

    def detect(
        self, frame: Picture, smallest: int, quick: bool = False, besides: Sequence[Box] = ()
    ) -> list[Detection]:
        least, votes = self._QUICK if quick else self._THOROUGH
        scale = min(1.0, least / smallest)
        faces = self._search(scaled(to_grey(frame), scale), 1.15, round(smallest * scale), 0, votes)
        # The coarse search is quick but finds false faces. A closer look confirms each, and centres its box.
        boxes = (face.moved(1 / scale).box for face in faces)
        closer = (self.detect_near(frame, box) for box in boxes if _is_apart(box, besides))
        return _distinct([face for face in closer if face])

    def detect_near(self, frame: Picture, box: Box) -> Detection | None:
        square = square_around(box, self._WINDOW_IN_FACES)
        window = to_grey(cut_square(frame, square, self._WINDOW))
        return _nearest(self._search(window, 1.1, 31, 53, votes=2), square, self._WINDOW, box)

    def _search(self, grey: Picture, step: float, least: int, most: int, votes: int) -> list[Detection]:
        boxes = self._cascade.detectMultiScale(grey, step, votes, 0, (least, least), (most, most))
        return [Detection((float(x), float(y), float(w), float(h))) for x, y, w, h in boxes]


class YuNet:
    """Runs on OpenCV, because OpenVINO would save little time and double a camera node's memory."""

    _THOROUGH, _QUICK = 20, 14  # how wide the smallest face is once the frame is scaled
    _WINDOW, _WINDOW_IN_FACES = 128, 1.8
    _TILE, _OVERLAP = 320, 56

    def __init__(self, path: Path) -> None:
        # Two copies, because a network that changes its input size must plan its memory again.
        self._whole = cv2.FaceDetectorYN.create(str(path), "", (320, 320), 0.6)
        self._near = cv2.FaceDetectorYN.create(str(path), "", (self._WINDOW, self._WINDOW), 0.7)

    def detect(
        self, frame: Picture, smallest: int, quick: bool = False, besides: Sequence[Box] = ()
    ) -> list[Detection]:
        scale = min(1.0, (self._QUICK if quick else self._THOROUGH) / smallest)
        faces = [face.moved(1 / scale) for face in self._search_in_tiles(scaled(frame, scale))]
        # Points found on a small copy are too rough to align a face by, unless the face was large even there.
        large = self._WINDOW / self._WINDOW_IN_FACES / scale
        closer = (
            self.detect_near(frame, face.box) or (face if side_of(face.box) >= large else None)
            for face in faces
            if side_of(face.box) >= 0.9 * smallest and _is_apart(face.box, besides)
        )
        return _distinct([face for face in closer if face])

    def detect_near(self, frame: Picture, box: Box) -> Detection | None:
        square = square_around(box, self._WINDOW_IN_FACES)
        faces = self._search(self._near, cut_square(frame, square, self._WINDOW))
        return _nearest(faces, square, self._WINDOW, box)

    def _search_in_tiles(self, picture: Picture) -> list[Detection]:
        """The network's memory grows with its input, so a large picture is searched a part at a time."""
        rows, columns = picture.shape[:2]
        if rows * columns <= self._TILE**2:
            self._whole.setInputSize((columns, rows))
            return self._search(self._whole, picture)
        # A face that is too large for the tiles' overlap is found in a smaller copy.
        faces = [face.moved(3) for face in self._search_in_tiles(scaled(picture, 1 / 3))]
        for down, across in itertools.product(self._tiles_along(rows), self._tiles_along(columns)):
            found = self._search_in_tiles(picture[down, across])
            faces += [face.moved(1, across.start, down.start) for face in found]
        return _distinct(faces)

    def _tiles_along(self, length: int) -> list[slice]:
        count = max(1, math.ceil((length - self._OVERLAP) / (self._TILE - self._OVERLAP)))
        step = math.ceil((length - self._OVERLAP) / count)
        return [slice(index * step, (index + 1) * step + self._OVERLAP) for index in range(count)]

    @staticmethod
    def _search(network: cv2.FaceDetectorYN, picture: Picture) -> list[Detection]:
        rows = network.detect(picture)[1]
        return [
            Detection((row[0], row[1], row[2], row[3]), tuple(zip(row[4:14:2], row[5:14:2], strict=True)))
            for row in ([] if rows is None else rows.tolist())
            if min(row[2:4]) >= 1
        ]


def _offset(box: Box, other: Box) -> float:
    """Returns the distance between two boxes, in sides of the larger."""
    return math.dist(centre_of(box), centre_of(other)) / max(side_of(box), side_of(other))


def _nearest(faces: list[Detection], square: Box, window: int, box: Box) -> Detection | None:
    in_frame = (face.moved(square[2] / window, square[0], square[1]) for face in faces)
    alike = [f for f in in_frame if 0.6 < side_of(f.box) / side_of(box) < 1.6 and _offset(f.box, box) < 0.6]
    return min(alike, key=lambda face: _offset(face.box, box), default=None)


def _is_apart(box: Box, others: Sequence[Box]) -> bool:
    return all(_offset(box, other) > 0.35 for other in others)


def _distinct(faces: list[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    for face in sorted(faces, key=lambda face: -side_of(face.box)):
        if _is_apart(face.box, [other.box for other in kept]):
            kept.append(face)
    return kept


def faces_in_photo(detector: Detector, picture: Picture) -> list[Detection]:
    """Finds the faces in a photo of any size. The main face, large and central, comes first."""
    height, width = picture.shape[:2]
    faces: list[Detection] = []
    # Most photos are portraits, so small faces are sought only when no larger one stands out.
    for longest, smallest in ((320, 40), (640, 36), (1280, 24)):
        scale = min(1.0, longest / max(height, width))
        small = scaled(picture, scale)
        margin = min(small.shape[:2]) // 6  # detectors miss a face that fills the picture
        found = detector.detect(padded(small, margin), smallest)
        found = [face.moved(1 / scale, -margin / scale, -margin / scale) for face in found]
        faces = [f for f in found if _is_within(centre_of(f.box), width, height)] or faces
        if any(side_of(face.box) * scale >= 1.5 * smallest for face in faces):
            break

    def prominence(face: Detection) -> float:
        x, y = centre_of(face.box)
        return (
            side_of(face.box)
            * (1 - math.hypot(x - width / 2, y - height / 2) / math.hypot(width, height)) ** 2
        )

    return sorted(faces, key=prominence, reverse=True)


def _is_within(point: Point, width: int, height: int) -> bool:
    return 0 <= point[0] < width and 0 <= point[1] < height
