"""Accept-or-reject trials, and the eight measures that Sharma and Patterh give for them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from recognizer.methods.arrays import Floats, Labels


@dataclass(frozen=True)
class Trials:
    """Z of the trials that should be accepted, and of those that should not. Z ≥ ω accepts."""

    genuine: Floats
    impostor: Floats

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(np.concatenate([p.genuine for p in parts]), np.concatenate([p.impostor for p in parts]))

    def above(self, omega: float) -> Self:
        """The same trials with ω moved to zero, so that folds with their own ω can be joined."""
        return type(self)(self.genuine - omega, self.impostor - omega)

    def balanced(self) -> Self:
        """With as many impostors as genuine trials, drawn alike for every method."""
        drawn = np.random.default_rng(0).choice(self.impostor, len(self.genuine), replace=False)
        return type(self)(self.genuine, drawn)

    def separation(self) -> float:
        """How many of its own standard deviations each kind of trial lies from `midway_omega`."""
        named = self.genuine[np.isfinite(self.genuine)]
        return float((named.mean() - self.impostor.mean()) / (named.std() + self.impostor.std()))

    def midway_omega(self) -> float:
        """Where normal curves through the two kinds err equally. No single photo can move it far."""
        return float(self.impostor.mean() + self.separation() * self.impostor.std())

    def best_omega(self) -> float:
        """The ω with the least mean of the two error rates, midway between two scores."""
        scores = np.unique(np.concatenate([self.genuine, self.impostor]))
        scores = scores[np.isfinite(scores)]
        omegas = np.concatenate([scores[:1], (scores[1:] + scores[:-1]) / 2])
        missed = np.searchsorted(np.sort(self.genuine), omegas) / len(self.genuine)
        let_in = 1 - np.searchsorted(np.sort(self.impostor), omegas) / len(self.impostor)
        return float(omegas[(missed + let_in).argmin()])

    def measures(self, omega: float) -> dict[str, float | None]:
        """None stands for a measure that these counts leave undefined."""
        tp, fp = int((self.genuine >= omega).sum()), int((self.impostor >= omega).sum())
        fn, tn = len(self.genuine) - tp, len(self.impostor) - fp
        fractions = {
            "accuracy": (tp + tn, tp + tn + fp + fn),
            "sensitivity": (tp, tp + fn),
            "specificity": (tn, tn + fp),
            "FPR": (fp, fp + tn),
            "PPV": (tp, tp + fp),
            "NPV": (tn, tn + fn),
            "FDR": (fp, fp + tp),
            "MCC": (tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        }
        return {name: part / whole if whole else None for name, (part, whole) in fractions.items()}


def searches(z: Floats, people: Labels, enrolled: Labels) -> Trials:
    """Each probe is searched among all enrolled people. A wrong name or a tie is a miss at any ω.

    `z` is (probes, enrolled), and `people` says who each probe is.
    """
    best = z.max(axis=1)
    named = (z == best[:, None]) == (people[:, None] == enrolled)
    belongs = np.isin(people, enrolled)
    return Trials(np.where(named.all(axis=1), best, -np.inf)[belongs], best[~belongs])


def claims(z: Floats, people: Labels, enrolled: Labels) -> Trials:
    """Each probe claims each enrolled name in turn."""
    true = people[:, None] == enrolled
    return Trials(z[true], z[~true])
