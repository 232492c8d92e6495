"""Warps a face to the mean shape, which leaves out background and hair, and reads its texture."""

import functools
from pathlib import Path

import cv2
import numpy as np

from recognizer.describe.asm import shipped_asm
from recognizer.describe.gradients import DIRECTIONS, directed_gradients
from recognizer.describe.shape import OUTER_EYE_CORNERS, POINTS, Shape, Vector, as_pairs
from shared.vision.picture import Picture

# The Delaunay triangles of the shipped mean shape. They are stored, because SciPy is slow to load.
MESH = Path(__file__).parents[1] / "fitted" / "mesh.txt"

_COLUMNS, _ROWS, _CELL = 70, 90, 5
_JAW_POINTS = 17
_TEMPLES_AND_BROWS = [0, 17, 19, 21, 22, 24, 26, 16]
_FOREHEAD = 0.2  # above the brows, in distances between the outer eye corners
_WIDTH_KEPT = 0.82  # the edges of the cheeks vanish as soon as the head turns
_MIRRORED_DIRECTIONS = (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS


class TextureReader:
    def __init__(self, mean: Shape) -> None:
        triangles = np.loadtxt(MESH, np.intp)
        self._to_corners = _mesh_corners(mean)
        corners = np.c_[corner_places(mean), np.ones(len(self._to_corners))]
        pixels = np.c_[np.mgrid[:_ROWS, :_COLUMNS][::-1].reshape(2, -1).T, np.ones(_ROWS * _COLUMNS)]
        shares = np.linalg.inv(corners[triangles]).transpose(0, 2, 1) @ pixels.T  # triangle × corner × pixel
        least = shares.min(axis=1)
        holding = least.argmax(axis=0)
        # Each pixel of the warped face is a fixed blend of three corners of the mesh.
        self._blend = np.zeros((len(pixels), len(corners)), np.float32)
        np.put_along_axis(self._blend, triangles[holding], shares[holding, :, np.arange(len(pixels))], 1)

        inside = (least.max(axis=0) > -1e-9).reshape(_ROWS, _COLUMNS)
        mask = cv2.erode((inside & inside[:, ::-1]).astype(np.float32), np.ones((3, 3), np.uint8))
        self._inside = np.repeat(mask[..., None], DIRECTIONS, axis=2)
        self._left_cells = _cell_centres(cv2.blur(mask, (_CELL, _CELL))) > 0.3
        self._left_cells[:, _COLUMNS // _CELL // 2 :] = False

    def warp(self, grey: Picture, shape: Shape) -> Vector:
        places = (self._blend @ as_pairs(self._to_corners @ shape)).reshape(_ROWS, _COLUMNS, 2)
        face = cv2.remap(grey.astype(np.float32), places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return np.asarray(face, np.float32)

    def read(self, grey: Picture, shape: Shape) -> Vector:
        """Returns a unit vector of the log-image's gradient directions, pooled in cells and normalised.

        The two halves of the face are added up: what differs between them is mostly light and pose.
        """
        face = cv2.GaussianBlur(np.log(self.warp(grey, shape) + 30), (5, 5), 0.6)
        cells = _cell_centres(cv2.GaussianBlur(directed_gradients(face) * self._inside, (11, 11), 2.2))
        nearby = cv2.blur(cells.sum(axis=2), (3, 3))
        strengths = np.sqrt(cells / (nearby[..., None] + 0.01))
        texture = (strengths + strengths[:, ::-1, _MIRRORED_DIRECTIONS])[self._left_cells].ravel()
        return np.asarray(texture / (np.linalg.norm(texture) + 1e-6), np.float32)


@functools.cache
def shipped_texture_reader() -> TextureReader:
    return TextureReader(shipped_asm().shapes.mean)


def corner_places(mean: Shape) -> Vector:
    """Returns where the corners of the mesh lie in the warped face."""
    corners = as_pairs(_mesh_corners(mean) @ mean)
    half_width = np.abs(corners[:, 0]).max() * _WIDTH_KEPT
    origin, size = (-half_width, corners[:, 1].min()), (2 * half_width, np.ptp(corners[:, 1]))
    return np.asarray((corners - origin) / size * (_COLUMNS - 1, _ROWS - 1))


def _cell_centres(picture: cv2.typing.MatLike) -> Vector:
    return np.asarray(picture[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL], np.float32)


def _mesh_corners(mean: Shape) -> Shape:
    """Returns the matrix that takes a fitted shape to the mesh's corners: its points, then a forehead.

    The points go only half way from the mean shape, posed like the face, to where they were fitted. That
    halves the fit's noise, and keeps some of the face's own proportions in its texture.
    """
    plane = np.c_[as_pairs(mean), np.ones(POINTS)]
    posed_mean = np.c_[np.zeros((POINTS, _JAW_POINTS)), plane @ np.linalg.pinv(plane[_JAW_POINTS:])]
    points = (np.eye(POINTS) + posed_mean) / 2
    left, right = points[list(OUTER_EYE_CORNERS)]
    forehead = points[_TEMPLES_AND_BROWS] + 1j * _FOREHEAD * (left - right)
    return np.asarray(np.r_[points, forehead], np.complex64)
