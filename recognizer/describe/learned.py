"""Reads SFace's embedding from a face's colour surroundings."""

import cv2
import numpy as np

from recognizer.describe.shape import Shape, Vector, as_matrix, as_shape, pose_between
from shared.vision.inference import open_network
from shared.vision.model_files import ModelFiles
from shared.vision.picture import Picture
from shared.vision.scaling import warped

_SFACE_SIDE = 112
_SFACE_POINTS = as_shape(
    [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)]
)


class EmbeddingReader:
    def __init__(self, models: ModelFiles) -> None:
        self._sface = open_network(models.sface, "data", _SFACE_SIDE, quantized=True)

    def embedding(self, surroundings: Picture, points: Shape) -> Vector:
        # The points' last digits vary from run to run, and 8-bit arithmetic would magnify that.
        factor, shift = pose_between(np.round(points * 4) / 4, _SFACE_POINTS)
        face = warped(surroundings, as_matrix(1 / factor, -shift / factor), _SFACE_SIDE, _SFACE_SIDE)
        return self._sface(np.asarray(cv2.cvtColor(face, cv2.COLOR_BGR2RGB), np.uint8))
