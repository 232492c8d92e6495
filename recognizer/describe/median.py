"""The adaptive median filter of Sharma and Patterh (Optik 126, 2015), for salt-and-pepper noise."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shared.vision.picture import Picture
from shared.vision.scaling import padded

LARGEST_WINDOW = 7


def adaptive_median(grey: Picture) -> Picture:
    """Replaces impulses, the pure black or white pixels outside any solid patch, and changes nothing else."""
    rows, columns = np.divmod(np.flatnonzero(_specks(grey == 0) | _specks(grey == 255)), grey.shape[1])
    filtered = grey.copy()
    for size in range(3, LARGEST_WINDOW + 1, 2):
        if not len(rows):
            break
        mirrored = padded(grey, size // 2, cv2.BORDER_REFLECT_101)
        windows = sliding_window_view(mirrored, (size, size))[rows, columns].reshape(len(rows), -1)
        windows = np.sort(windows.astype(np.int16), axis=1)
        clean = (windows > 0) & (windows < 255)
        # A median that is no impulse is its own nearest clean pixel.
        distance = np.where(clean, np.abs(windows - windows[:, [size * size // 2]]), 256)
        nearest = windows[np.arange(len(rows)), distance.argmin(axis=1)]
        solved = clean.any(axis=1)
        filtered[rows[solved], columns[solved]] = nearest[solved]
        rows, columns = rows[~solved], columns[~solved]
    return filtered


def _specks(mask: np.typing.NDArray[np.bool_]) -> np.typing.NDArray[np.bool_]:
    if not mask.any():
        return mask
    solid = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    return np.asarray(mask & (solid == 0))
