"""Scores how live one frame of a face looks, with MiniFASNet.

The network takes warm colours for life and noise for a screen. So it is shown each face as if in even, white
light.
"""

from typing import NamedTuple

import cv2
import numpy as np

from recognizer.liveness.sheet import is_on_a_sheet
from shared.vision.crop import SURROUNDINGS_IN_FACES, region_inside
from shared.vision.inference import open_network
from shared.vision.model_files import ModelFiles
from shared.vision.picture import Picture
from shared.vision.scaling import Box

_SIDE = 80
_LIVE = 1  # among the network's three outputs
_LEAST_COLOUR = 2.0  # noisy or tinted night pictures reach 1.5; colour cameras start above 4
_EVEN_LEVEL = 175  # of each colour, as `_levels_of` measures it in a well-lit picture
_DIM_GAIN = 2.2  # a picture that must be brightened more than this was taken in poor light


class LookScore(NamedTuple):
    live: float | None  # from 0 to 1. None for a grey picture, in which most live people look like photos
    poor_light: bool = False


class LookReader:
    def __init__(self, models: ModelFiles) -> None:
        self._network = open_network(models.minifasnet, "input", _SIDE)

    def score(self, surroundings: Picture, box: Box) -> LookScore:
        # A face close to the lens has little around it. Squeezing in all of that beats keeping its shape.
        left, top, width, height = region_inside(surroundings, box, SURROUNDINGS_IN_FACES)
        # The interpolation is plain, as in the network's training.
        view = np.asarray(
            cv2.resize(surroundings[top : top + height, left : left + width], (_SIDE, _SIDE)), np.uint8
        )
        gains = _EVEN_LEVEL / _levels_of(view)
        gain = float(gains.min())
        if colourfulness(view) * min(max(gain, 1), 2) < _LEAST_COLOUR:
            return LookScore(None)
        if is_on_a_sheet(surroundings, box):
            return LookScore(0.0)
        view = np.asarray(cv2.transform(view, np.diag(gains)), np.uint8)
        if gain > 1.5:  # brightening has raised the noise as much
            view = np.asarray(cv2.bilateralFilter(view, 5, 8 * (min(gain, 4) - 1), 3), np.uint8)
        outputs = self._network(view)
        odds = np.exp(outputs - outputs.max())
        return LookScore(float(odds[_LIVE] / odds.sum()), gain > _DIM_GAIN)


def _levels_of(picture: Picture) -> np.typing.NDArray[np.float64]:
    """The lamp's colour, by the fourth-power mean of Finlayson and Trezzi's "shades of grey"."""
    squares = np.square(picture[::2, ::2], dtype=np.float32)
    return np.asarray(np.power(cv2.mean(squares * squares)[:3], 0.25) + 1, np.float64)


def colourfulness(picture: Picture) -> float:
    """The spread of colour, in levels, that brightness does not explain: near 0 for grey, tinted or not."""
    planes = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    levels = np.array([plane[::2, ::2] for plane in planes], np.float64).reshape(3, -1)
    levels -= levels.mean(axis=1, keepdims=True)
    covariance = np.einsum("an,bn->ab", levels, levels) / (levels.shape[1] - 1)
    explained = (covariance[0, 1:] ** 2).sum() / (covariance[0, 0] + 1e-6)
    return float(np.sqrt(max(0.0, covariance[1, 1] + covariance[2, 2] - explained)))
