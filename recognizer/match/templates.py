"""What matching keeps of each enrolled person."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from recognizer.match.sample import Sample
from recognizer.match.space import Rows, Space

_SAMPLES_AT_ONCE = 256


@dataclass(frozen=True)
class Template:
    person: int
    template: Rows
    witness: Rows
    """One of their photos, which plays a stranger to everyone else."""
    decoys: Rows
    """The faces that staff said are not this person."""


def templates_of(space: Space, samples: Iterable[Sample], vouched: Collection[int]) -> Iterator[Template]:
    """Samples must be ordered by person. Someone with no enrolment photo has no entry."""
    usable = (sample for sample in samples if sample.origin != "confirmed" or sample.id in vouched)
    for batch in _batches(usable):
        rows = space.project([sample.description for own in batch for sample in own])
        ends = np.cumsum([len(own) for own in batch])
        for own, own_rows in zip(batch, np.split(rows, ends[:-1]), strict=True):
            origins = np.array([sample.origin for sample in own])
            photos, captures = own_rows[origins == "enrolment"], own_rows[origins == "confirmed"]
            if len(photos):
                template = _template(space, photos, captures)
                yield Template(
                    own[0].person, template, photos[-1].astype(np.float16), own_rows[origins == "rejected"]
                )


def _template(space: Space, photos: Rows, captures: Rows) -> Rows:
    """Captures never outweigh the enrolment photos, so a template cannot wander away from them."""
    share = min(0.5, len(captures) / (len(photos) + len(captures)))
    from_captures = captures.sum(axis=0) * share / max(len(captures), 1)
    return space.normalised(photos.mean(axis=0) * (1 - share) + from_captures)


def _batches(samples: Iterable[Sample]) -> Iterator[Sequence[Sequence[Sample]]]:
    batch: list[list[Sample]] = []
    size = 0
    for _, own in groupby(samples, lambda sample: sample.person):
        batch.append(list(own))
        size += len(batch[-1])
        if size >= _SAMPLES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
