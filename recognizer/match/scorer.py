"""Makes any of the three fuzzy networks safe to score a door.

A network can bend any way between its rules, and does as it likes beyond the values it was trained on. So
it is read once on a lattice over its trained range. Each lattice point is lowered to the least output at any
point that is at least as similar, and a pair is scored by interpolation, its inputs held inside the range.
Z then cannot rise as a similarity falls, nor as an input leaves the range, whatever the network learned.
"""

import functools
import math
from bisect import bisect

import numpy as np

from recognizer.match.space import Rows
from recognizer.methods.arrays import Floats
from recognizer.methods.networks import Network

QUALITIES = 2  # the last inputs; all before them are similarities
_FINE_KNOTS, _COARSE_KNOTS = 11, 4
_TIE_BREAK = 1.0  # log-odds per unit of the main similarity, which keeps Z rising where the network is flat
_LOG_ODDS_PER_STEP = 8.0  # spreads Z out, so that neither good nor bad matches pile up at its ends

# The input, the shares of its range at which its words change, and the words.
_WORDS = (
    (0, (0.35, 0.52), ("weak likeness", "fair likeness", "strong likeness")),
    (-3, (0.28, 0.42), ("others nearly as alike", "some lead over others", "clear lead over others")),
    (-2, (0.25, 0.5), ("poor picture", "fair picture", "good picture")),
    (-1, (0.25, 0.5), ("poor enrolment photos", "fair enrolment photos", "good enrolment photos")),
)


def z_of(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / _LOG_ODDS_PER_STEP / 2)) / 2  # the logistic function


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
        self._rule_words = [self._words(centre) for centre in network.rule_centres]

    def log_odds(self, inputs: Rows) -> Floats:
        """Scores inputs of shape (..., inputs), and returns shape (...)."""
        places = (inputs.clip(*self.limits) - self.limits[0]) * self._knots_per_unit
        return _interpolated(self._table, places.reshape(-1, places.shape[-1])).reshape(inputs.shape[:-1])

    def strongest_rule(self, inputs: Rows) -> str:
        """Describes the likeness in words, and adds the strongest rule's other premises that fit."""
        rule = self.network.rule_strengths(inputs.clip(*self.limits)[None]).argmax()
        of_pair, of_rule = self._words(inputs), self._rule_words[rule]
        return ", ".join([of_pair[0], *(words for words in of_rule[1:] if words in of_pair)])

    def _words(self, inputs: Floats) -> list[str]:
        shares = ((inputs - self.limits[0]) / (self.limits[1] - self.limits[0])).tolist()
        return [words[bisect(edges, shares[axis])] for axis, edges, words in _WORDS]


def _interpolated(table: Floats, places: Floats) -> Floats:
    """Interpolates linearly along every axis. SciPy can too, but loading it would slow every start."""
    below = np.nan_to_num(places).astype(np.intp).clip(0, np.array(table.shape) - 2)
    values = table.take(_cell_corners(table.shape) + np.ravel_multi_index(tuple(below.T), table.shape))
    for share in (places - below).T:
        values = values[0] + (values[1] - values[0]) * share
    return np.asarray(values, np.float64)


@functools.cache
def _cell_corners(shape: tuple[int, ...]) -> np.typing.NDArray[np.intp]:
    """Returns the corners of a table's first cell, as flat indices of shape (2, 2, …, 2, 1)."""
    return np.asarray(np.ravel_multi_index(tuple(np.indices((2,) * len(shape))), shape))[..., None]
