"""Photos with 68 marked points, cut as a camera node would cut them, and the ASM's error on them."""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recognizer.describe.asm import Asm
from recognizer.describe.shape import OUTER_EYE_CORNERS, POINTS, Shape, as_shape, into_grey
from shared.errors import Refusal
from shared.vision.crop import GREY_SIDE, equalized_face
from shared.vision.detect import Detector, faces_in_photo
from shared.vision.picture import Picture
from shared.vision.read import LONGEST_SIDE, read_photo
from shared.vision.scaling import centre_of, side_of

_INNER = slice(17, POINTS)  # all but the jaw
# Which point each point becomes in a mirror: jaw, brows, nose, eyes, outer lips, inner lips.
_MIRRORED = np.r_[
    16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40,
    54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1
]  # fmt: skip


@dataclass(frozen=True)
class MarkedFace:
    grey: Picture
    shape: Shape  # in the pixels of the grey crop, as are the points
    points: Shape | None = None

    def mirrored(self) -> "MarkedFace":
        return MarkedFace(self.grey[:, ::-1].copy(), GREY_SIDE - 1 - self.shape[_MIRRORED].conj())


def marked_faces(table: Path, detector: Detector) -> Iterator[MarkedFace | None]:
    """Reads rows of `file,x0,y0,…,x67,y67`, files relative to the table. None where the face is not found."""
    for file, shape in _rows(table):
        try:
            picture = read_photo(table.parent / file)
        except Refusal as refusal:
            raise Refusal(f"{file}: {refusal}") from refusal
        if max(picture.shape) >= LONGEST_SIDE:
            raise Refusal(f"{file}: scale the photo and its points to less than {LONGEST_SIDE} pixels")
        centre, width = shape[_INNER].mean(), np.ptp(shape.real)
        for face in faces_in_photo(detector, picture):
            near = math.dist(centre_of(face.box), (centre.real, centre.imag)) < 0.4 * width
            if near and 0.6 < side_of(face.box) / width < 1.8:
                points = into_grey(as_shape(face.points), face.box) if face.points else None
                yield MarkedFace(equalized_face(picture, face.box), into_grey(shape, face.box), points)
                break
        else:
            yield None


def _rows(table: Path) -> list[tuple[str, Shape]]:
    try:
        with table.open(newline="", encoding="utf-8-sig") as file:
            rows = [row for row in csv.reader(file) if any(row)][1:]
        return [(row[0], as_shape(np.array(row[1:], float).reshape(POINTS, 2))) for row in rows]
    except (ValueError, csv.Error) as error:
        raise Refusal(f"{table} must hold a header, then rows of file,x0,y0,…,x67,y67") from error


def fit_error(asm: Asm, face: MarkedFace) -> float:
    """Returns the mean error of the 51 inner points, over the distance between the outer eye corners."""
    left, right = face.shape[list(OUTER_EYE_CORNERS)]
    return float(
        np.abs(asm.fit(face.grey, face.points).shape - face.shape)[_INNER].mean() / abs(right - left)
    )
