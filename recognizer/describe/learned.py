"""What the learned models read from a face's colour surroundings: who it is, and whether it is alive."""

import cv2
import numpy as np

from recognizer.describe.shape import Shape, Vector, as_matrix, as_shape, pose_between
from recognizer.describe.sheet import is_on_a_sheet
from shared.vision.crop import SURROUNDINGS_IN_FACES, region_inside
from shared.vision.inference import open_network
from shared.vision.model_files import ModelFiles
from shared.vision.read import Picture
from shared.vision.scaling import Box, warped

_SFACE_SIDE, _MINIFASNET_SIDE = 112, 80
_SFACE_POINTS = as_shape(
    [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)]
)
_LIVE = 1  # among MiniFASNet's three outputs
_LEAST_COLOUR = 2.0  # noisy or tinted night pictures reach 1.5; colour cameras start above 4


class LearnedReader:
    def __init__(self, models: ModelFiles) -> None:
        self._sface = open_network(models.sface, "data", _SFACE_SIDE, quantized=True)
        self._minifasnet = open_network(models.minifasnet, "input", _MINIFASNET_SIDE)

    def embedding(self, surroundings: Picture, points: Shape) -> Vector:
        # The points' last digits vary from run to run, and 8-bit arithmetic would magnify that.
        factor, shift = pose_between(np.round(points * 4) / 4, _SFACE_POINTS)
        face = warped(surroundings, as_matrix(1 / factor, -shift / factor), _SFACE_SIDE, _SFACE_SIDE)
        return self._sface(np.asarray(cv2.cvtColor(face, cv2.COLOR_BGR2RGB), np.uint8))

    def liveness(self, surroundings: Picture, box: Box) -> float | None:
        """None for a picture without colour, in which the model takes most live people for photos."""
        rows, columns = surroundings.shape[:2]
        times = min(SURROUNDINGS_IN_FACES, columns / box[2], rows / box[3])
        left, top, width, height = region_inside(surroundings, box, times)
        # Plain interpolation, as in the model's training.
        view = cv2.resize(surroundings[top : top + height, left : left + width], (_MINIFASNET_SIDE,) * 2)
        if colourfulness(np.asarray(view, np.uint8)) < _LEAST_COLOUR:
            return None
        if is_on_a_sheet(surroundings, box):
            return 0.0
        outputs = self._minifasnet(np.asarray(view, np.uint8))
        odds = np.exp(outputs - outputs.max())
        return float(odds[_LIVE] / odds.sum())


def colourfulness(picture: Picture) -> float:
    """The spread of colour, in levels, that brightness does not explain: near 0 for grey, tinted or not."""
    covariance = np.cov(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)[::2, ::2].reshape(-1, 3).T)
    explained = (covariance[0, 1:] ** 2).sum() / (covariance[0, 0] + 1e-6)
    return float(np.sqrt(max(0.0, covariance[1, 1] + covariance[2, 2] - explained)))
