"""Error rates, as plain functions of scores. A score that equals the threshold is admitted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    repeats: int = 1  # how often each photo was tried; trying it again is no new evidence

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """The exact 95% confidence interval of Clopper and Pearson."""
        yes, no = self.count / self.repeats, (self.total - self.count) / self.repeats
        low = scipy.special.betaincinv(yes, no + 1, 0.025) if yes else 0.0
        high = scipy.special.betaincinv(yes + 1, no, 0.975) if no else 1.0
        return float(low), float(high)

    def as_record(self) -> dict[str, object]:
        return {"count": self.count, "total": self.total, "rate": self.share, "interval": self.interval}


def threshold_admitting(stranger_scores: Sequence[float], share: float) -> float:
    """The lowest threshold that lets in at most this share of the strangers."""
    allowed = math.floor(share * len(stranger_scores) + 1e-9)
    if allowed >= len(stranger_scores):
        return -math.inf
    return math.nextafter(sorted(stranger_scores, reverse=True)[allowed], math.inf)


def trade_off(own_scores: Sequence[float], stranger_scores: Sequence[float]) -> list[tuple[float, float]]:
    """The shares (strangers let in, misses) at every threshold that matters, the strictest first."""
    own, strangers = np.sort(own_scores), np.sort(stranger_scores)
    thresholds = np.nextafter(np.unique(strangers)[::-1], math.inf)
    admitted = 1 - np.searchsorted(strangers, thresholds) / len(strangers)
    missed = np.searchsorted(own, thresholds) / len(own)
    return list(zip(admitted.tolist(), missed.tolist(), strict=True))
