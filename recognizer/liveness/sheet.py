"""Finds the edges of a photo that has been trimmed close around the face.

MiniFASNet knows a photo mostly by its border and the hands that hold it, and often passes one that has
neither. But a live face never has a straight edge across its neck together with two more beside or above it.
"""

import cv2
import numpy as np

from shared.vision.picture import Picture
from shared.vision.scaling import Box, centre_of, warped

# Each side is searched in a strip, drawn so that the face would be _FACE pixels across.
_FACE = 64
_NEAREST, _FARTHEST, _HALF_LENGTH, _MARGIN = 29, 72, 45, 8
_FARTHEST_BELOW = 61  # the neck; lower down, a striped shirt would count
_STRIP_ROWS, _STRIP_COLUMNS = _FARTHEST - _NEAREST + 2 * _MARGIN, 2 * _HALF_LENGTH + 1
_TILTS = np.linspace(-0.15, 0.15, 11)
_LEAST_GRADIENT = 30
_STRAIGHT_SHARE = 0.55  # of a line's pixels


def _lines() -> np.typing.NDArray[np.intp]:
    """Every line that is tried, by distance and tilt, as indices into a flattened strip."""
    columns = np.arange(_STRIP_COLUMNS)
    middles = np.arange(_MARGIN, _STRIP_ROWS - _MARGIN)
    rows = np.rint(middles[:, None, None] + _TILTS[:, None] * (columns - _HALF_LENGTH)).astype(np.intp)
    return rows * _STRIP_COLUMNS + columns


_LINES = _lines()


def is_on_a_sheet(picture: Picture, box: Box) -> bool:
    if not _has_edge(picture, box, (0, 1), _FARTHEST_BELOW):
        return False
    return sum(_has_edge(picture, box, outward, _FARTHEST) for outward in ((0, -1), (1, 0), (-1, 0))) >= 2


def _has_edge(picture: Picture, box: Box, outward: tuple[int, int], farthest: int) -> bool:
    axes = np.array([outward[::-1], outward]).T * np.array(box[2:])[:, None] / _FACE
    corner = centre_of(box) + axes @ (-_HALF_LENGTH, _NEAREST - _MARGIN)
    strip = cv2.blur(warped(picture, np.c_[axes, corner], _STRIP_COLUMNS, _STRIP_ROWS), (2, 2))
    along, across = (_strongest_channel(cv2.Sobel(strip, cv2.CV_32F, *order)) for order in ((1, 0), (0, 1)))
    is_crest = across >= 0.7 * cv2.dilate(across, np.ones((3, 1), np.uint8))
    is_edge = (across > _LEAST_GRADIENT) & (across > 3 * along) & is_crest
    needed = _STRAIGHT_SHARE * _STRIP_COLUMNS
    if np.count_nonzero(is_edge.any(axis=0)) < needed:  # so most faces are spared the search for lines
        return False
    return bool(is_edge.ravel()[_LINES[: farthest - _NEAREST]].sum(axis=2).max() >= needed)


def _strongest_channel(gradients: cv2.typing.MatLike) -> np.typing.NDArray[np.float32]:
    blue, green, red = cv2.split(np.abs(gradients))
    return np.asarray(cv2.max(cv2.max(blue, green), red), np.float32)
