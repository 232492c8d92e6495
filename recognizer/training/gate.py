"""Tries two models on the same faces, which neither has been trained on."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from recognizer.match.matcher import Matcher
from recognizer.match.model import Model
from recognizer.match.sample import Sample
from recognizer.training.adapting import evenly

FOLDS = 3
_BINS = 40
_MOST_PROBES = 600  # of each kind, in a fold


@dataclass(frozen=True)
class HeldOutSite:
    """A copy of the site in which a third of the people are strangers."""

    enrolled: list[Sample]
    held_out: list[Sample]
    strangers: list[Sample]
    rejected: list[Sample]


def held_out_ids(samples: Sequence[Sample], studied: Collection[int]) -> set[int]:
    """Holds out the newest third of each person's samples that were not trained on.

    Their first photo always stays.
    """
    chosen: set[int] = set()
    for _, group in groupby(samples, lambda sample: sample.person):
        own = [sample for sample in group if sample.origin != "rejected"]
        own.sort(key=lambda sample: (sample.origin != "enrolment", sample.taken_at, sample.id))
        fresh = [sample.id for sample in own[1:] if sample.id not in studied]
        chosen.update(fresh[len(fresh) * 2 // 3 :])
    return chosen


def folds_of(samples: Sequence[Sample], held_out: Collection[int]) -> Iterator[HeldOutSite]:
    """Makes each person a stranger in one fold, and tries their held-out faces in another."""
    third = {person: place % FOLDS for place, person in enumerate(sorted({one.person for one in samples}))}
    own = [sample for sample in samples if sample.origin != "rejected"]
    for fold in range(FOLDS):
        tried = [sample for sample in samples if (third[sample.person] + 1) % FOLDS == fold]
        enrolled = [sample for sample in own if third[sample.person] != fold and sample.id not in held_out]
        if enrolled:
            yield HeldOutSite(
                enrolled,
                evenly([sample for sample in tried if sample.id in held_out], _MOST_PROBES),
                evenly([sample for sample in own if third[sample.person] == fold], _MOST_PROBES),
                evenly([sample for sample in tried if sample.origin == "rejected"], _MOST_PROBES),
            )


@dataclass
class Tally:
    """One model's record over the folds. A wrong name is both a miss and a false grant."""

    misses: int = 0
    false_grants: int = 0
    own_scores: list[float] = field(default_factory=list)
    stranger_scores: list[float] = field(default_factory=list)

    def add(self, model: Model, fold: HeldOutSite, false_grant_rate: float) -> None:
        matcher = Matcher(model, fold.enrolled, false_grant_rate)
        for sample in fold.held_out:
            match = matcher.match(sample.description)
            named = match.candidate == sample.person
            self.misses += not (match.accepted and named)
            self.false_grants += match.accepted and not named
            self.own_scores.append((match.score or 0.0) if named else 0.0)
        for sample in fold.strangers:
            match = matcher.match(sample.description)
            self.false_grants += match.accepted
            self.stranger_scores.append(match.score or 0.0)
        for sample in fold.rejected:
            match = matcher.match(sample.description)
            if match.candidate == sample.person:
                self.false_grants += match.accepted
            self.stranger_scores.append((match.score or 0.0) if match.candidate == sample.person else 0.0)

    def figures(self, omega: float) -> dict[str, Any]:
        return {
            "misses": self.misses,
            "probes": len(self.own_scores),
            "false_grants": self.false_grants,
            "strangers": len(self.stranger_scores),
            "omega": omega,
            "histogram": {
                "genuine": np.histogram(self.own_scores, _BINS, (0, 1))[0].tolist(),
                "stranger": np.histogram(self.stranger_scores, _BINS, (0, 1))[0].tolist(),
            },
        }
