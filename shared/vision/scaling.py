"""Cuts and scales pictures quickly, without aliasing."""

import math

import cv2
import numpy as np

from shared.vision.picture import Picture

Box = tuple[float, float, float, float]  # left, top, width, height


def resized(picture: Picture, width: int, height: int) -> Picture:
    # Averaging areas is fast only for exact halves, and interpolating is clean only above a half.
    while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
        even = picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2]
        picture = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(cv2.resize(picture, (width, height)), np.uint8)


def scaled(picture: Picture, factor: float) -> Picture:
    height, width = picture.shape[:2]
    return resized(picture, max(1, round(width * factor)), max(1, round(height * factor)))


def turned(picture: Picture, degrees: float, largest: int) -> Picture:
    """Turns the whole picture within a square of at most `largest` pixels."""
    picture = scaled(picture, min(1.0, largest / math.hypot(*picture.shape[:2])))
    rows, columns = picture.shape[:2]
    side = round(math.hypot(rows, columns))
    to_source = np.array(cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1))
    to_source[:, 2] += (columns - side) / 2, (rows - side) / 2
    return warped(picture, to_source, side, side)


def padded(picture: Picture, margin: int, border: int = cv2.BORDER_REPLICATE) -> Picture:
    return np.asarray(cv2.copyMakeBorder(picture, margin, margin, margin, margin, border), np.uint8)


def to_grey(picture: Picture) -> Picture:
    return picture if picture.ndim == 2 else np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)


def side_of(box: Box) -> float:
    """Returns the side of a square with the box's area. Both detectors agree on that for a face."""
    return math.sqrt(box[2] * box[3])


def centre_of(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def square_around(box: Box, times: float) -> Box:
    (x, y), side = centre_of(box), side_of(box) * times
    return x - side / 2, y - side / 2, side, side


def cut_square(picture: Picture, square: Box, side: int) -> Picture:
    """Cuts out the square and scales it to `side` pixels. Beyond the picture, its edge is repeated."""
    left, top, step = square[0], square[1], square[2] / side
    if step >= 2:
        column = min(max(0, int(left)), picture.shape[1] - 1)
        row = min(max(0, int(top)), picture.shape[0] - 1)
        span = int(square[2]) + 4
        inside = picture[row : row + span, column : column + span]
        if min(inside.shape[:2]) >= 2:
            half = resized(inside, inside.shape[1] // 2, inside.shape[0] // 2)
            return cut_square(
                half, ((left - column) / 2, (top - row) / 2, square[2] / 2, square[2] / 2), side
            )
    to_source = np.array([[step, 0, left + (step - 1) / 2], [0, step, top + (step - 1) / 2]])
    return warped(picture, to_source, side, side)


def warped(picture: Picture, to_source: cv2.typing.MatLike, width: int, height: int) -> Picture:
    """Returns a picture whose pixel (x, y) is the given picture's pixel at `to_source` · (x, y, 1)."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    result = cv2.warpAffine(picture, to_source, (width, height), None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(result, np.uint8)
