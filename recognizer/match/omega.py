"""Derives ω from how often a stranger may get in and from how many people are enrolled. All in log-odds."""

import math
from dataclasses import dataclass

import numpy as np

from recognizer.methods.arrays import Floats
from shared.vision.model_files import FeatureSet

COMMON_SHARE, RARE_SHARE = 0.2, 0.01
# A visit looks at many frames, though it must match in several in a row.
_CHANCES_PER_VISIT = 2
# Strangers from one population reach a given score this many times as often as those in news photos.
_CLOSER_THAN_SHIPPED = 4
# ω's floor: it is never lower than for this many people at this rate.
_FLOOR_PEOPLE, _FLOOR_RATE = 30, 0.001

# Strangers at one camera look far more alike than those in the shipped tail, and a small site has no crowd
# to show it. So no face reaches ω with less than this plain similarity: (people enrolled, cosine).
_LEAST_SIMILARITY: dict[FeatureSet, tuple[tuple[int, float], ...]] = {
    "learned": ((10, 0.53), (50, 0.5)),
    "built-in": ((10, 0.63), (25, 0.52), (100, 0.48)),
}
# For the same reason, a score must clear ω's floor by this much: (people enrolled, log-odds). It stops
# look-alikes in clear pictures, whose cosine can be as high as a true pair's in poor ones.
_SMALL_SITE_MARGIN: dict[FeatureSet, tuple[tuple[int, float], ...]] = {
    "learned": ((16, 4.5), (50, 2.0), (100, 0.0)),
    "built-in": ((1, 0.0),),
}
_LOG_ODDS_PER_COSINE = 50.0  # about what the networks give
_LOG_ODDS_PER_SHORTFALL = 5.0


@dataclass(frozen=True)
class StrangerTail:
    """A stranger's best score at simulated sites of several sizes. Its tail is exponential."""

    sizes: Floats
    common: Floats  # for each size, the score that COMMON_SHARE of strangers reach
    rare: Floats  # the same for RARE_SHARE
    decay: float  # the rise in score that leaves 1/e of the strangers

    def threshold(self, people: int, rate: float) -> float:
        thinner = math.log(RARE_SHARE * _CHANCES_PER_VISIT / rate)
        return self._at(self.rare, people) + float(self.decay) * thinner

    def common_score(self, people: int) -> float:
        return self._at(self.common, people)

    def _at(self, scores: Floats, people: int) -> float:
        size, sizes = math.log(max(people, 1)), np.log(self.sizes)
        return float(np.interp(size, sizes, scores) + self.decay * max(0.0, size - sizes[-1]))


def derive_omega(tail: StrangerTail, people: int, false_grant_rate: float, site_scores: Floats) -> float:
    """Returns ω in log-odds.

    `site_scores` are the scores of enrolled people against each other. They can only raise ω.
    """
    if not 0 < false_grant_rate < 1:
        raise ValueError("the false-grant rate must lie between 0 and 1")
    # One pair of twins says nothing about strangers, and must not lock out the rest of a small site.
    telling = np.sort(site_scores)[:-2]
    excess = 0.0
    if len(telling):
        # This is `np.quantile`, which would spend a twentieth of the start-up on loading masked arrays.
        common = np.interp(1 - COMMON_SHARE, np.linspace(0, 1, len(telling)), telling)
        excess = float(common) - tail.common_score(people)
    return max(
        tail.threshold(people, false_grant_rate / _CLOSER_THAN_SHIPPED),
        tail.threshold(people, false_grant_rate) + excess,
        tail.threshold(_FLOOR_PEOPLE, _FLOOR_RATE),
    )


@dataclass(frozen=True)
class Safeguard:
    """Lowers to under ω the scores that a site of this size cannot trust, and keeps their order."""

    omega: float
    least_similarity: float
    least_log_odds: float

    @classmethod
    def for_site(cls, feature_set: FeatureSet, tail: StrangerTail, people: int, omega: float) -> "Safeguard":
        floor = tail.threshold(_FLOOR_PEOPLE, _FLOOR_RATE)
        margin = _for_size(_SMALL_SITE_MARGIN[feature_set], people)
        return cls(omega, _for_size(_LEAST_SIMILARITY[feature_set], people), floor + margin)

    def held(self, log_odds: float, plain: float) -> float:
        shortfall = max(
            self.least_similarity - plain, (self.least_log_odds - log_odds) / _LOG_ODDS_PER_COSINE
        )
        if shortfall <= 0:
            return log_odds
        return min(log_odds, self.omega - 0.01 - _LOG_ODDS_PER_SHORTFALL * shortfall)


def _for_size(table: tuple[tuple[int, float], ...], people: int) -> float:
    sizes, values = np.transpose(table)
    return float(np.interp(math.log(max(people, 1)), np.log(sizes), values))
