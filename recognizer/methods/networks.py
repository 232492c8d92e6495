"""What the three fuzzy networks have in common, and how to get one by name."""

from collections.abc import Mapping
from typing import Protocol, Self

from recognizer.methods.anfis import Anfis
from recognizer.methods.arrays import Floats
from recognizer.methods.fuzzy_rbf import FuzzyRbf
from recognizer.methods.prbf import Prbf
from shared.methods import Method


class Network(Protocol):
    """Fuzzy rules learned from rows. Inputs may be in any units: a network standardises them itself."""

    def fit(self, x: Floats, y: Floats, weights: Floats | None = None) -> Self:
        """Learn y of (rows, outputs) from x of (rows, inputs), by weighted squared error."""

    def predict(self, x: Floats) -> Floats:
        """Returns the outputs: (rows, outputs)."""

    def rule_strengths(self, x: Floats) -> Floats:
        """Returns strengths of shape (rows, rules). Each row sums to one."""

    @property
    def rule_centres(self) -> Floats:
        """The centres, of shape (rules, inputs), in the inputs' own units."""

    def to_arrays(self) -> dict[str, Floats]:
        """All that `predict` needs, as plain arrays."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self: ...


# The defaults of each suit the door: a few inputs, one output and many weighted rows.
NETWORKS: dict[Method, type[Network]] = {"anfis": Anfis, "prbf": Prbf, "fuzzy-rbf": FuzzyRbf}
