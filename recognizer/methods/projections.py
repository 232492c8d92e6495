"""Linear projections of faces onto a few scores: PCA, Fisher's discriminant and ICA."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from scipy.linalg import eigh

from recognizer.methods.arrays import Floats, Labels


class Projection(Protocol):
    def fit(self, x: Floats, labels: Labels) -> Self:
        """Learn from x of (samples, dimensions), and the person that each sample shows."""

    def transform(self, x: Floats) -> Floats:
        """(samples, scores)."""


@dataclass
class Pca:
    """Principal components, strongest first; fewer than asked for if the samples span fewer.

    Learns `mean_`, orthonormal `axes_` of (dimensions, components) and the scores' `variances_`, in
    single precision if the samples are.
    """

    components: int

    def fit(self, x: Floats, labels: Labels | None = None) -> Self:
        self.mean_: Floats = x.mean(axis=0, dtype=np.float64).astype(np.result_type(x, np.float32))
        centred = x - self.mean_
        # With fewer samples than dimensions, the small Gram matrix has the same eigenvalues.
        through_gram = len(x) < x.shape[1]
        scatter = centred @ centred.T if through_gram else centred.T @ centred
        size = len(scatter)
        wanted = (size - min(self.components, size), size - 1)
        values, vectors = eigh(scatter, subset_by_index=wanted, overwrite_a=True)
        spanned = np.flatnonzero(values > values[-1] * 10 * np.finfo(scatter.dtype).eps)[::-1][: len(x) - 1]
        values, vectors = values[spanned], vectors[:, spanned]
        axes = centred.T @ (vectors / np.sqrt(values)) if through_gram else vectors
        # An eigenvector's sign is arbitrary; fixing it gives the same axes on every machine.
        self.axes_: Floats = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(values))])
        self.variances_: Floats = values / max(len(x) - 1, 1)
        return self

    def transform(self, x: Floats) -> Floats:
        return (x - self.mean_) @ self.axes_
