"""Teaches a fuzzy network the log-odds that a pair is one person, and measures its tail of stranger scores.

The networks learn by least squares, and targets of 0 and 1 would leave all good matches tied. So they are
fitted as logistic regression is, by reweighted least squares, starting from a plain logistic plane. Points of
that plane, scattered thinly over the whole range, hold the network steady where there are no pairs.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from recognizer.match.model import Model
from recognizer.match.omega import COMMON_SHARE, RARE_SHARE, StrangerTail
from recognizer.match.scorer import QUALITIES, Scorer
from recognizer.match.space import Space
from recognizer.methods.anfis import Anfis
from recognizer.methods.arrays import Floats
from recognizer.methods.networks import NETWORKS
from recognizer.training.pairs import Pairs
from shared.methods import Method

_ANCHORS = 3000
_ANCHORS_SHARE = 1.0  # of the pairs' weight; with less, a refit wavers where the pictures are poorest
_ANFIS_RIDGE = 1e-3  # for the same reason
_LEAST_RISE = 0.1  # log-odds, when a site grows by a factor of e
_LEAST_DOUBT = 0.005  # damps the step for pairs that are already certain


def fit_model(space: Space, method: Method, pairs: Pairs) -> Model:
    scorer = fit_scorer(method, pairs)
    return Model(space, method, scorer, stranger_tail(scorer, pairs))


def fit_scorer(method: Method, pairs: Pairs) -> Scorer:
    limits = _trained_range(pairs)
    inputs = pairs.inputs.clip(*limits)
    slopes, offset = logistic_plane(inputs, pairs)
    anchors = np.random.default_rng(0).uniform(limits[0], limits[1], (_ANCHORS, inputs.shape[1]))

    log_odds = inputs @ slopes + offset
    belief = expit(log_odds)
    doubt = np.maximum(belief * (1 - belief), _LEAST_DOUBT)
    weights = pairs.weights * doubt
    network = Anfis(ridge=_ANFIS_RIDGE) if method == "anfis" else NETWORKS[method]()
    network.fit(
        np.r_[inputs, anchors],
        np.r_[log_odds + (pairs.same - belief) / doubt, anchors @ slopes + offset][:, None],
        np.r_[weights, np.full(_ANCHORS, weights.sum() * _ANCHORS_SHARE / _ANCHORS)],
    )
    return Scorer(network, limits)


def logistic_plane(inputs: Floats, pairs: Pairs) -> tuple[Floats, float]:
    """The slopes and offset of logistic regression, in which no similarity may count against a pair."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    terms = np.c_[(inputs - mean) / spread, np.ones(len(inputs))]

    def loss(plane: Floats) -> tuple[float, Floats]:
        log_odds = terms @ plane
        each = np.logaddexp(0, log_odds) - pairs.same * log_odds
        return float(pairs.weights @ each), (pairs.weights * (expit(log_odds) - pairs.same)) @ terms

    bounds = [(0.0, np.inf)] * (inputs.shape[1] - QUALITIES) + [(-np.inf, np.inf)] * (QUALITIES + 1)
    plane = minimize(loss, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds).x
    slopes = plane[:-1] / spread
    return slopes, float(plane[-1] - slopes @ mean)


def stranger_tail(scorer: Scorer, pairs: Pairs) -> StrangerTail:
    sizes = np.unique(pairs.site_size[pairs.site_size > 0])
    levels, decays = [], []
    for size in sizes:
        chosen = pairs.site_size == size
        scores, weights = scorer.log_odds(pairs.inputs[chosen]), pairs.weights[chosen]
        common, rare = np.quantile(
            scores, [1 - COMMON_SHARE, 1 - RARE_SHARE], weights=weights, method="inverted_cdf"
        )
        levels.append((common, rare))
        decays.append(np.average(scores[scores > rare] - rare, weights=weights[scores > rare]))
    # The lead hides a larger site's ordinary strangers, but it holds more true doubles: the bar must rise.
    rise = _LEAST_RISE * np.log(sizes.astype(np.float64))[:, None]
    commons, rares = (np.maximum.accumulate(levels - rise) + rise).T
    return StrangerTail(sizes.astype(np.float64), commons, rares, float(np.mean(decays)))


def _trained_range(pairs: Pairs) -> Floats:
    """The main similarity and the lead run up to a perfect match.

    The lesser similarities stop where strangers' do. Above that lie photos from one sitting, whose texture
    is alike whoever they show, so it must earn nothing more.
    """
    shipped = pairs.inputs[pairs.site_size > 0].astype(np.float64)
    limits = np.quantile(shipped, [0.01, 0.99], axis=0)
    limits[:, 0] = 0.0, 1.0
    limits[:, -QUALITIES - 1] = -0.1, 0.9
    return limits
