"""Matches a face against everyone enrolled: PCA, then the fuzzy network, then Z ≥ ω."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from recognizer.describe.description import Description
from recognizer.match.gallery import Gallery, input_names
from recognizer.match.match import Match
from recognizer.match.model import Model
from recognizer.match.omega import Safeguard, derive_omega
from recognizer.match.sample import Sample
from recognizer.match.scorer import z_of
from recognizer.match.space import Rows
from recognizer.match.templates import Template, templates_of
from recognizer.methods.arrays import Floats

TIE_LOG_ODDS = 3.0  # the candidate must be about twenty times likelier than the runner-up
_MOST_WITNESSES = 256
# In cosine. The frames of one visit vary by less, and a person's own face leads a look-alike's by more.
_LEAD_OVER_A_DECOY = 0.1


class Matcher:
    """Never changes once built, so any number of threads may use it. Samples come ordered by person."""

    def __init__(self, model: Model, samples: Iterable[Sample], false_grant_rate: float = 0.001) -> None:
        self.model, self.false_grant_rate = model, false_grant_rate
        self._enrol(templates_of(model.space, samples, model.vouched))

    @property
    def people(self) -> int:
        return len(self._entries)

    @property
    def omega(self) -> float:
        return z_of(self._omega)

    def updated(self, changed: Mapping[int, Sequence[Sample]]) -> "Matcher":
        """Returns a matcher with these people's samples replaced. A person with no samples is removed."""
        kept = (entry for entry in self._entries if entry.person not in changed)
        fresh = templates_of(self.model.space, chain.from_iterable(changed.values()), self.model.vouched)
        matcher = copy.copy(self)
        matcher._enrol(chain(kept, fresh))
        return matcher

    def match(self, description: Description) -> Match:
        if not self._entries:
            return Match(candidate=None, score=None, omega=self.omega, accepted=False)
        probe = self.model.space.project([description])
        comparison = self._gallery.compare(probe)
        unheld = self.model.scorer.log_odds(comparison.inputs[0]).tolist()
        scores = list(map(self._safeguard.held, unheld, comparison.plain[0].tolist()))
        best, *others = sorted(range(len(scores)), key=lambda place: -scores[place])
        entries = [self._entries[index] for index in comparison.candidates[0]]
        inputs = comparison.inputs[0, best]

        reaches_omega = scores[best] >= self._omega
        tie = reaches_omega and any(scores[best] - scores[rival] < TIE_LOG_ODDS for rival in others)
        names = input_names(self.model.feature_set)
        match = Match(
            candidate=entries[best].person,
            score=z_of(scores[best]),
            omega=self.omega,
            accepted=reaches_omega and not tie,
            tie=tie,
            runner_up=entries[others[0]].person if others else None,
            runner_up_score=z_of(scores[others[0]]) if others else None,
            inputs={name: round(value, 4) for name, value in zip(names, inputs.tolist(), strict=True)},
            rule=self.model.scorer.strongest_rule(inputs),
        )
        return (
            match.as_marked() if reaches_omega and self._is_near_a_decoy(probe[0], entries[best]) else match
        )

    def _is_near_a_decoy(self, probe: Rows, entry: Template) -> bool:
        main = self.model.space.blocks[0]
        leads = (entry.template[main] - entry.decoys[:, main]) @ probe[main]
        return bool((leads < _LEAD_OVER_A_DECOY).any())

    def _enrol(self, entries: Iterable[Template]) -> None:
        ordered = sorted(entries, key=lambda entry: entry.person)
        space = self.model.space
        templates = np.array([entry.template for entry in ordered], np.float32).reshape(-1, space.width)
        # Each entry now points into the one matrix, instead of holding a second copy.
        self._entries = [replace(entry, template=row) for entry, row in zip(ordered, templates, strict=True)]
        self._gallery = Gallery(space, templates)
        self._omega = derive_omega(self.model.tail, self.people, self.false_grant_rate, self._site_scores())
        self._safeguard = Safeguard.for_site(space.feature_set, self.model.tail, self.people, self._omega)

    def _site_scores(self) -> Floats:
        if self.people < 2:
            return np.zeros(0)
        chosen = np.linspace(0, self.people - 1, min(self.people, _MOST_WITNESSES)).round().astype(np.intp)
        witnesses = np.array([self._entries[index].witness for index in chosen], np.float32)
        scores = self.model.scorer.log_odds(self._gallery.compare(witnesses, without=chosen).inputs)
        return np.asarray(scores.max(axis=1))
