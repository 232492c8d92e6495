"""Fits a site's model. It starts from the shipped parameters every time, so errors cannot build up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from recognizer.match.gallery import Gallery
from recognizer.match.model import Model, shipped_model
from recognizer.match.sample import Sample
from recognizer.match.space import Space
from recognizer.match.templates import templates_of
from recognizer.training.pairs import Pairs, shipped_pairs
from recognizer.training.scoring import fit_model
from recognizer.training.spaces import adapted_space
from shared.methods import Method
from shared.vision.model_files import FeatureSet

Item = TypeVar("Item")

_MOST_PEOPLE = 1000  # more would change the fit no further
_MOST_PROBES = 500
_SITE_PAIR_WEIGHT = 4.0


def site_model(feature_set: FeatureSet, method: Method, samples: Sequence[Sample]) -> Model:
    """Fits a model to samples that are vetted, and ordered by person."""
    chosen = set(evenly(sorted({sample.person for sample in samples}), _MOST_PEOPLE))
    teaching = [sample for sample in samples if sample.person in chosen]
    own = [sample for sample in teaching if sample.origin != "rejected"]
    space = adapted_space(
        shipped_model(feature_set).space,
        [sample.description for sample in own],
        np.array([sample.person for sample in own], np.intp),
    )
    pairs = Pairs.joined([shipped_pairs(feature_set), *_site_pairs(space, teaching)])
    return replace(
        fit_model(space, method, pairs),
        vouched=frozenset(sample.id for sample in samples if sample.origin == "confirmed"),
        studied=frozenset(sample.id for sample in samples),
    )


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    return [items[index * len(items) // most] for index in range(most)] if len(items) > most else list(items)


def _site_pairs(space: Space, samples: Sequence[Sample]) -> list[Pairs]:
    """Takes true pairs from captures only. Photos from one sitting would teach too much trust in texture."""
    entries = list(templates_of(space, samples, vouched=()))
    if len(entries) < 2:
        return []
    gallery = Gallery(space, np.array([entry.template for entry in entries]))
    place_of = {entry.person: place for place, entry in enumerate(entries)}

    def pairs(probes: Sequence[Sample], as_strangers: bool) -> Pairs:
        probes = evenly(probes, _MOST_PROBES)
        places = np.array([place_of[probe.person] for probe in probes], np.intp)
        found = gallery.compare(
            space.project([one.description for one in probes]), places if as_strangers else None
        )
        named = found.candidates[:, 0] == places
        rejected = np.array([probe.origin == "rejected" for probe in probes], bool)
        # Of a rejected capture we know only who it is not.
        known = named | ~rejected
        return Pairs.of(found.inputs[known, 0], (named & ~rejected)[known], _SITE_PAIR_WEIGHT)

    return [
        pairs([sample for sample in samples if sample.origin != "rejected"], as_strangers=True),
        pairs([sample for sample in samples if sample.origin != "enrolment"], as_strangers=False),
    ]
