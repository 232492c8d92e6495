"""Linear projections of faces onto a few scores: PCA, Fisher's discriminant and ICA."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import scipy

from recognizer.methods.arrays import Floats, Labels

MOST_ICA_ROUNDS = 100


class Projection(Protocol):
    def fit(self, x: Floats, labels: Labels) -> Self:
        """Learn from x of (samples, dimensions), and the person that each sample shows."""

    def transform(self, x: Floats) -> Floats:
        """Returns the scores: (samples, scores)."""


def principal_axes(x: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to `count` of the largest non-zero eigenvalues of xᵀx, and their eigenvectors as columns."""
    # With fewer rows than columns, the small Gram matrix has the same eigenvalues.
    through_gram = len(x) < x.shape[1]
    scatter = x @ x.T if through_gram else x.T @ x
    size = len(scatter)
    # Asking LAPACK for a subset only pays when the subset is small.
    subset = (size - count, size - 1) if 0 < count < size // 4 else None
    values, vectors = scipy.linalg.eigh(
        scatter, subset_by_index=subset, driver="evr" if subset else "evd", overwrite_a=True
    )
    kept = np.flatnonzero(values > values[-1] * 10 * np.finfo(scatter.dtype).eps)[::-1][:count]
    values, vectors = values[kept], vectors[:, kept]
    return values, x.T @ (vectors / np.sqrt(values)) if through_gram else vectors


def _signed(axes: Floats) -> Floats:
    """An eigenvector's sign is arbitrary; fixing it gives the same axes on every machine."""
    signed: Floats = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return signed


@dataclass
class Pca:
    """Principal components, strongest first; fewer than asked for if the samples span fewer.

    Learns `mean_`, orthonormal `axes_` of (dimensions, components) and the scores' `variances_`, in
    single precision if the samples are.
    """

    components: int

    def fit(self, x: Floats, labels: Labels | None = None) -> Self:
        self.mean_: Floats = x.mean(axis=0, dtype=np.float64).astype(np.result_type(x, np.float32))
        values, axes = principal_axes(x - self.mean_, min(self.components, len(x) - 1))
        self.axes_ = _signed(axes)
        self.variances_: Floats = values / max(len(x) - 1, 1)
        return self

    def transform(self, x: Floats) -> Floats:
        return (x - self.mean_) @ self.axes_


@dataclass
class FisherProjection:
    """Reduces to `eigenfaces` scores by PCA, then finds the axes that separate the people best.

    There is one axis fewer than there are people.

    A few photos each leave the within-person scatter nearly singular, so `shrinkage` of it is replaced by
    the same variance in every direction.
    """

    eigenfaces: int
    shrinkage: float = 0.1

    def fit(self, x: Floats, labels: Labels) -> Self:
        self.pca_ = Pca(self.eigenfaces).fit(x)
        scores = self.pca_.transform(x).astype(np.float64)
        people, person = np.unique(labels, return_inverse=True)
        means = np.stack([scores[labels == label].mean(axis=0) for label in people])[person]
        between, within = means.T @ means / len(x), (scores - means).T @ (scores - means) / len(x)
        even = (np.trace(within) or 1.0) / len(within) * np.eye(len(within))
        vectors = scipy.linalg.eigh(between, (1 - self.shrinkage) * within + self.shrinkage * even)[1]
        self.axes_ = _signed(vectors[:, ::-1][:, : len(people) - 1])
        return self

    def transform(self, x: Floats) -> Floats:
        return self.pca_.transform(x) @ self.axes_


@dataclass
class Ica:
    """Independent components by symmetric FastICA with the tanh contrast (Hyvärinen, 1999), after PCA."""

    components: int
    seed: int = 0

    def fit(self, x: Floats, labels: Labels | None = None) -> Self:
        self.pca_ = Pca(self.components).fit(x)
        deviations = np.sqrt(self.pca_.variances_.astype(np.float64))
        white = self.pca_.transform(x) / deviations
        rotation = scipy.linalg.polar(np.random.default_rng(self.seed).normal(size=(len(deviations),) * 2))[0]
        for _ in range(MOST_ICA_ROUNDS):
            contrast = np.tanh(white @ rotation)
            previous = rotation
            rotation = scipy.linalg.polar(
                white.T @ contrast / len(x) - rotation * (1 - contrast**2).mean(axis=0)
            )[0]
            if np.abs((rotation * previous).sum(axis=0)).min() > 1 - 1e-6:
                break
        self.axes_: Floats = rotation / deviations[:, None]
        return self

    def transform(self, x: Floats) -> Floats:
        return self.pca_.transform(x) @ self.axes_
