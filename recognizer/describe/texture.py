"""Warps a face to the mean shape, which leaves out background and hair, and reads its texture."""

import cv2
import numpy as np
from scipy.spatial import Delaunay

from recognizer.describe.gradients import directed_gradients
from recognizer.describe.shape import POINTS, Shape, Vector, as_pairs
from shared.vision.read import Picture

_SIDE = 70
_CELL = 5


class TextureReader:
    def __init__(self, mean: Shape) -> None:
        corners = as_pairs(mean) - as_pairs(mean).min(axis=0)
        mesh = Delaunay(corners * (_SIDE - 1) / corners.max(axis=0))
        pixels = np.mgrid[:_SIDE, :_SIDE][::-1].reshape(2, -1).T
        triangles = mesh.find_simplex(pixels)
        affine = mesh.transform[triangles]
        shares = np.einsum("pij,pj->pi", affine[:, :2], pixels - affine[:, 2])
        # Each pixel of the warped face is a fixed blend of three of the fitted points.
        self._blend = np.zeros((len(pixels), POINTS), np.float32)
        np.put_along_axis(
            self._blend, mesh.simplices[triangles], np.c_[shares, 1 - shares.sum(axis=1)], axis=1
        )
        inside = (triangles >= 0).reshape(_SIDE, _SIDE).astype(np.float32)
        self._inside = cv2.erode(inside, np.ones((3, 3), np.uint8))[..., None]

    def warp(self, grey: Picture, shape: Shape) -> Vector:
        places = (self._blend @ as_pairs(shape)).reshape(_SIDE, _SIDE, 2)
        face = cv2.remap(grey.astype(np.float32), places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return np.asarray(face, np.float32)

    def read(self, grey: Picture, shape: Shape) -> Vector:
        """Gradient directions of the log-image, pooled in cells and normalised locally. Of length 1."""
        face = cv2.GaussianBlur(np.log(self.warp(grey, shape) + 30), (3, 3), 0)
        pooled = cv2.GaussianBlur(directed_gradients(face) * self._inside, (7, 7), 2.5)
        cells = pooled[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL]
        local = cv2.blur(cells.sum(axis=2), (3, 3))
        texture = np.sqrt(cells / (local[..., None] + 1e-3)).ravel()
        return np.asarray(texture / (np.linalg.norm(texture) + 1e-6), np.float32)
