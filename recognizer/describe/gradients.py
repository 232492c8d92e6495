"""Splits a picture's gradient by direction. Both the ASM and the texture read faces this way."""

import cv2
import numpy as np
from numpy.typing import NDArray

DIRECTIONS = 8
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
# Projects (dx, dy, magnitude) on each direction, less the share at which the next direction takes over.
_TUNING = np.array([np.cos(_ANGLES), np.sin(_ANGLES), np.full(DIRECTIONS, -np.cos(_ANGLES[1]))], np.float32)


def directed_gradients(grey: cv2.typing.MatLike) -> NDArray[np.float32]:
    """Returns how strongly the picture brightens in each direction: (rows, columns, DIRECTIONS)."""
    dx, dy = cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1)
    strengths = cv2.merge([dx, dy, cv2.magnitude(dx, dy)]).reshape(-1, 3) @ _TUNING
    return np.asarray(np.maximum(strengths, 0, out=strengths), np.float32).reshape(*grey.shape, DIRECTIONS)
