"""Where a network's rules start: k-means and fuzzy c-means on standardised inputs."""

import numpy as np
import scipy

from recognizer.methods.arrays import Floats, normalised

MOST_ROUNDS = 50
AT_REST = 1e-3


def spread_out(x: Floats, weights: Floats, count: int, seed: int) -> Floats:
    """Up to `count` distinct rows, each likely to be far from the others (k-means++ with weights)."""
    random = np.random.default_rng(seed)
    chosen: list[int] = []
    nearest = np.full(len(x), np.inf)
    chances = weights
    while len(chosen) < count and chances.any():
        chosen.append(int(random.choice(len(x), p=chances / chances.sum())))
        nearest = np.minimum(nearest, ((x - x[chosen[-1]]) ** 2).sum(axis=1))
        chances = weights * nearest
    return x[chosen]


def k_means(x: Floats, weights: Floats, count: int, seed: int) -> Floats:
    """Which cluster each row is in, as a (rows, clusters) array of 0 and 1. SciPy's takes no weights."""
    centres = spread_out(x, weights, count, seed)
    for _ in range(MOST_ROUNDS):
        nearest = scipy.cluster.vq.vq(x, centres)[0]
        members: Floats = (nearest[:, None] == np.unique(nearest)).astype(np.float64)
        previous, centres = centres, _means(x, members * weights[:, None])
        if previous.shape == centres.shape and np.abs(centres - previous).max() < AT_REST:
            break
    return members


def centres_and_deviations(x: Floats, weights: Floats, members: Floats) -> tuple[Floats, Floats]:
    """Each cluster's mean and standard deviation along each input."""
    shares = members * weights[:, None]
    centres = _means(x, shares)
    return centres, np.sqrt(np.maximum(_means(x**2, shares) - centres**2, 0))


def fuzzy_memberships(x: Floats, centres: Floats, fuzzifier: float) -> Floats:
    """u_i = 1 / Σ_j (d_i / d_j)^(2 / (m − 1)), as (rows, clusters)."""
    squared = np.maximum(scipy.spatial.distance.cdist(x, centres, "sqeuclidean"), np.finfo(np.float64).tiny)
    return normalised(-np.log(squared) / (fuzzifier - 1))


def fuzzy_c_means(x: Floats, weights: Floats, count: int, fuzzifier: float, seed: int) -> Floats:
    """Bezdek's cluster centres. On standardised inputs the distance is Yoo's variance-weighted one."""
    centres = spread_out(x, weights, count, seed)
    for _ in range(MOST_ROUNDS):
        shares = fuzzy_memberships(x, centres, fuzzifier) ** fuzzifier * weights[:, None]
        previous, centres = centres, _means(x, shares)
        if np.abs(centres - previous).max() < AT_REST:
            break
    return centres


def _means(x: Floats, shares: Floats) -> Floats:
    means: Floats = shares.T @ x / shares.sum(axis=0)[:, None]
    return means
