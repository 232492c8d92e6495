"""Plans the searches for new faces. Detection is slow, so it runs only where the picture has changed."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from shared.vision.picture import Picture
from shared.vision.scaling import Box, centre_of, resized, side_of, to_grey

PART_SECONDS = 0.25  # the least time between searches of what has changed, away from the people followed
URGENT_SECONDS = 0.15  # and while a face that was being followed is lost
WHOLE_SECONDS = 1.0  # between searches of the whole region while anything changes
STILL_SECONDS = 8.0  # and while nothing does

CELLS_PER_FACE = 6
CHANGED_LEVELS = 10
CHANGED_CELLS = 6
REGION_MARGIN = 0.2  # of the frame, since a face at the region's edge reaches beyond it

Area = tuple[slice, slice]  # rows, columns


class SearchPlan:
    def __init__(self, region: tuple[float, float, float, float]) -> None:
        self._region = region
        self._part_at = self._whole_at = -math.inf
        self._searched: Picture = np.zeros((0, 0), np.uint8)  # each cell as it was when last searched

    def area_to_search(
        self, frame: Picture, now: float, smallest: int, followed: list[Box], urgent: bool
    ) -> Area | None:
        least_wait = URGENT_SECONDS if urgent else PART_SECONDS
        if abs(now - self._part_at) < least_wait or min(frame.shape[:2]) < smallest:
            return None
        cell = smallest / CELLS_PER_FACE
        cells = _cells_of(frame, cell)
        since_whole = abs(now - self._whole_at) if cells.shape == self._searched.shape else math.inf
        if since_whole < STILL_SECONDS:
            changed = np.zeros(cells.shape, bool)
            region = self._region_of(cells, 0.0)
            changed[region] = cv2.absdiff(cells, self._searched)[region] > CHANGED_LEVELS
            for x, y, width, height in followed if since_whole < WHOLE_SECONDS else ():
                _clear_person(changed, (x / cell, y / cell, width / cell, height / cell))
            if np.count_nonzero(changed) < CHANGED_CELLS:
                return None
            if since_whole < WHOLE_SECONDS:
                rows, columns = part = _around(changed)
                self._searched[part], self._part_at = cells[part], now
                return _in_pixels(rows, cell), _in_pixels(columns, cell)
        self._searched, self._part_at, self._whole_at = cells, now, now
        return self._region_of(frame, REGION_MARGIN)

    def _region_of(self, picture: Picture, margin: float) -> Area:
        left, top, right, bottom = self._region
        rows, columns = picture.shape[:2]
        return (
            slice(max(0, int((top - margin) * rows)), math.ceil((bottom + margin) * rows)),
            slice(max(0, int((left - margin) * columns)), math.ceil((right + margin) * columns)),
        )


def _cells_of(frame: Picture, cell: float) -> Picture:
    """Returns each cell's brightness. It averages 16 pixels, which removes enough noise at any frame size."""
    columns, rows = round(frame.shape[1] / cell), round(frame.shape[0] / cell)
    sampled = np.asarray(cv2.resize(frame, (2 * columns, 2 * rows)), np.uint8)
    return resized(to_grey(sampled), columns, rows)


def _clear_person(changed: NDArray[np.bool_], face: Box) -> None:
    """Leaves out the movement of a head that is followed already, and of the body below it."""
    (x, y), side = centre_of(face), side_of(face)
    for top, reach in ((y - 1.2 * side, 1.0 * side), (y + 0.4 * side, 2.2 * side)):
        changed[max(0, int(top)) :, max(0, int(x - reach)) : max(0, math.ceil(x + reach))] = False


def _around(changed: NDArray[np.bool_]) -> Area:
    left, top, width, height = cv2.boundingRect(changed.view(np.uint8))
    margin = CELLS_PER_FACE
    rows = slice(max(0, top - margin), top + height + margin)
    columns = slice(max(0, left - margin), left + width + margin)
    return rows, columns


def _in_pixels(cells: slice, cell: float) -> slice:
    return slice(int(cells.start * cell), math.ceil(cells.stop * cell))
