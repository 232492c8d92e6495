"""Compares faces with everyone's template, and gives the few values that the network judges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recognizer.match.space import FEATURES, Rows, Space
from shared.vision.model_files import FeatureSet

Indices = NDArray[np.intp]

CANDIDATES = 2
_SHORT_WIDTH = 128  # only this much of the main feature is compared with everyone
_SHORTLIST = 32
_CROWD = 10
_QUIET_CROWD = 0.1  # so that a site with few people gets no easy lead


def input_names(feature_set: FeatureSet) -> tuple[str, ...]:
    """Names the network's inputs: the similarities, the lead over other people, and two qualities."""
    return *FEATURES[feature_set], "lead", "picture", "enrolment"


@dataclass(frozen=True)
class GalleryComparison:
    """Holds each probe's best candidates, chosen by the main feature."""

    candidates: Indices  # (probes, candidates), indices of templates
    inputs: Rows  # (probes, candidates, inputs)
    plain: Rows  # (probes, candidates)


class Gallery:
    def __init__(self, space: Space, templates: Rows) -> None:
        self.space, self.templates = space, templates
        self._short = np.ascontiguousarray(templates[:, space.blocks[0]][:, :_SHORT_WIDTH])

    def compare(self, probes: Rows, without: Indices | None = None) -> GalleryComparison:
        """`without` leaves one template out for each probe, which makes its owner a stranger."""
        shortlist = self._shortlist(probes, without)
        main = self.space.blocks[0]
        likeness = (self.templates[shortlist, main] @ probes[:, main, None])[..., 0]
        order = np.argsort(-likeness, axis=1)[:, : _CROWD + 1]
        probe = np.arange(len(probes))[:, None]
        nearest, candidates = likeness[probe, order], shortlist[probe, order[:, :CANDIDATES]]

        # Light or a camera that makes a face like one person makes it like the next ten too.
        best = nearest[:, :CANDIDATES]
        crowd = (nearest.sum(axis=1, keepdims=True) - best) / max(nearest.shape[1] - 1, 1)
        templates = self.templates[candidates]
        similarities = self.space.similarities(probes[:, None], templates)
        inputs = np.empty((*candidates.shape, len(self.space.features) + 3), np.float32)
        inputs[..., :-3] = similarities[..., : len(self.space.features)]
        inputs[..., -3] = best - np.maximum(crowd, _QUIET_CROWD)
        inputs[..., -2] = probes[:, -1:]
        inputs[..., -1] = templates[..., -1]
        return GalleryComparison(candidates, inputs, similarities[..., self.space.plain_block])

    def _shortlist(self, probes: Rows, without: Indices | None) -> Indices:
        rough = probes[:, : self._short.shape[1]] @ self._short.T
        if without is not None:
            rough[np.arange(len(probes)), without] = -np.inf
        length = min(_SHORTLIST, len(self.templates) - (without is not None))
        return np.argpartition(rough, -length, axis=1)[:, -length:]
