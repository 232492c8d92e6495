"""What the papers compare themselves with: two classifiers and two smoothing filters."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist
from scipy.special import softmax

from recognizer.methods.arrays import Floats, Rows, with_constant
from recognizer.methods.learning import gradient_descent

WEIGHT_DECAY = 1e-3


class NearestNeighbour:
    """Answers with the targets of the training row at the least Euclidean distance."""

    def fit(self, x: Floats, y: Floats) -> Self:
        self.inputs_, self.targets_ = x, y
        return self

    def predict(self, x: Floats) -> Floats:
        nearest: Floats = self.targets_[cdist(x, self.inputs_).argmin(axis=1)]
        return nearest


@dataclass
class FeedForward:
    """One hidden layer of tanh units and a softmax output, trained by back-propagation with momentum."""

    hidden: int = 60
    rate: float = 0.3
    momentum: float = 0.9
    steps: int = 300
    seed: int = 0

    def fit(self, x: Floats, y: Floats) -> Self:
        rows = Rows.standardised(x, y)
        self.mean_, self.scale_ = rows.mean, rows.scale
        size = (x.shape[1] + 1) * self.hidden + (self.hidden + 1) * y.shape[1]
        start = np.random.default_rng(self.seed).normal(0, 0.1, size)
        path = gradient_descent(partial(self.gradient, rows), start, self.rate, self.momentum, self.steps)
        self.parameters_ = deque(path, maxlen=1).pop()
        return self

    def predict(self, x: Floats) -> Floats:
        hidden, output_weights = self._layers((x - self.mean_) / self.scale_, self.parameters_)
        return softmax(hidden @ output_weights, axis=1)

    def gradient(self, rows: Rows, parameters: Floats) -> Floats:
        """Returns the gradient of the cross-entropy with weight decay."""
        hidden, output_weights = self._layers(rows.inputs, parameters)
        by_output = rows.weights[:, None] * (softmax(hidden @ output_weights, axis=1) - rows.targets)
        by_hidden = (by_output @ output_weights.T * (1 - hidden**2))[:, 1:]
        layers = [with_constant(rows.inputs).T @ by_hidden, hidden.T @ by_output]
        return np.concatenate(layers, axis=None) + WEIGHT_DECAY * parameters

    def _layers(self, x: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        first, second = np.split(parameters, [(x.shape[1] + 1) * self.hidden])
        hidden = with_constant(np.tanh(with_constant(x) @ first.reshape(-1, self.hidden)))
        return hidden, second.reshape(self.hidden + 1, -1)


def average_filter(picture: Floats) -> Floats:
    return ndimage.uniform_filter(picture, size=3)


def gaussian_filter(picture: Floats) -> Floats:
    """Filters 3×3 with σ = 0.5. That is the default of MATLAB, which Sharma and Patterh used."""
    return ndimage.gaussian_filter(picture, sigma=0.5, radius=1)
