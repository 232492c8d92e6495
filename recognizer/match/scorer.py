"""Makes any of the three fuzzy networks safe to score a door.

A network can bend any way between its rules, and does as it likes beyond the values it was trained on. So
it is read once on a lattice over its trained range. Each lattice point is lowered to the least output at any
point that is at least as similar, and a pair is scored by interpolation, its inputs held inside the range.
Z then cannot rise as a similarity falls, nor as an input leaves the range, whatever the network learned.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.special import expit

from recognizer.match.space import Rows
from recognizer.methods.arrays import Floats
from recognizer.methods.networks import Network

QUALITIES = 2  # the last inputs; all before them are similarities
_FINE_KNOTS, _COARSE_KNOTS = 11, 4
_TIE_BREAK = 1.0  # log-odds per unit of the main similarity, which keeps Z rising where the network is flat
_LOG_ODDS_PER_STEP = 8.0  # spreads Z out, so that neither good nor bad matches pile up at its ends

_WORDS = {
    "likeness": ("weak likeness", "fair likeness", "strong likeness"),
    "lead": ("others nearly as alike", "some lead over others", "clear lead over others"),
    "picture": ("poor picture", "fair picture", "good picture"),
    "enrolment": ("poor enrolment photos", "fair enrolment photos", "good enrolment photos"),
}


def z_of(log_odds: float) -> float:
    return float(expit(log_odds / _LOG_ODDS_PER_STEP))


class Scorer:
    """The network gives the log-odds that a pair is one person. `limits` is its range: (2, inputs)."""

    def __init__(self, network: Network, limits: Floats) -> None:
        self.network, self.limits = network, limits
        inputs = limits.shape[1]
        main_and_lead = 0, inputs - QUALITIES - 1
        knots = [_FINE_KNOTS if axis in main_and_lead else _COARSE_KNOTS for axis in range(inputs)]
        lattice = np.stack(np.meshgrid(*map(np.linspace, *limits, knots), indexing="ij"), axis=-1)
        slabs = [network.predict(slab.reshape(-1, inputs)) for slab in lattice]
        table = np.reshape(slabs, knots)
        if not np.isfinite(table).all():
            raise ValueError("the network's output is not finite")
        for axis in range(inputs - QUALITIES):
            table = np.flip(np.minimum.accumulate(np.flip(table, axis), axis), axis)
        self._table = table + _TIE_BREAK * lattice[..., 0]
        self._knots_per_unit = (np.array(knots) - 1) / (limits[1] - limits[0])

    def log_odds(self, inputs: Rows) -> Floats:
        """From (..., inputs) to (...)."""
        places = (inputs.clip(*self.limits) - self.limits[0]) * self._knots_per_unit
        flat = map_coordinates(self._table, places.reshape(-1, places.shape[-1]).T, order=1, mode="nearest")
        return np.asarray(flat, np.float64).reshape(inputs.shape[:-1])

    def strongest_rule(self, inputs: Rows) -> int:
        return int(self.network.rule_strengths(inputs.clip(*self.limits)[None]).argmax())

    def rules_in_words(self) -> Sequence[str]:
        """Each rule, named for where its centre lies in the trained range."""
        shares = (self.network.rule_centres - self.limits[0]) / (self.limits[1] - self.limits[0])
        likeness = np.digitize(shares[:, 0], (0.4, 0.55))
        lead = np.digitize(shares[:, -3], (0.3, 0.45))
        picture, enrolment = np.digitize(shares[:, -2:], (0.4, 0.6)).T
        return [
            ", ".join(words[level] for words, level in zip(_WORDS.values(), levels, strict=True))
            for levels in zip(likeness, lead, picture, enrolment, strict=True)
        ]
