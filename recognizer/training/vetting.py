"""Checks what staff confirmed against the enrolment photos, which are the one thing that cannot drift."""

from collections.abc import Sequence
from dataclasses import dataclass

from recognizer.match.likeness import is_unlike, likeness_to
from recognizer.match.matcher import Matcher
from recognizer.match.model import shipped_model
from recognizer.match.sample import Sample
from shared.vision.model_files import FeatureSet

# A capture may be a miss, since those teach the most, but not one that a look-alike reaches with ease.
_USEFUL_FROM: dict[FeatureSet, float] = {"learned": 0.42, "built-in": 0.2}


@dataclass(frozen=True)
class Vetted:
    samples: list[Sample]
    """All but the confirmed captures that are wrong, or too weak to be sure of."""
    captures: int
    wrong: list[int]
    """The ids of the confirmed captures that show someone else."""


def vet(samples: Sequence[Sample], feature_set: FeatureSet) -> Vetted:
    model = shipped_model(feature_set)
    enrolment = [sample for sample in samples if sample.origin == "enrolment"]
    photos: dict[int, list[Sample]] = {}
    for sample in enrolment:
        photos.setdefault(sample.person, []).append(sample)
    matcher = Matcher(model, enrolment)

    captures = [sample for sample in samples if sample.origin == "confirmed" and sample.person in photos]
    wrong, useful = [], set()
    for capture in captures:
        own = [photo.description for photo in photos[capture.person]]
        match = matcher.match(capture.description)
        if (match.accepted and match.candidate != capture.person) or is_unlike(capture.description, own):
            wrong.append(capture.id)
        elif (
            match.candidate == capture.person
            and likeness_to(capture.description, own) >= _USEFUL_FROM[feature_set]
        ):
            useful.add(capture.id)
    kept = [
        one for one in samples if one.person in photos and (one.origin != "confirmed" or one.id in useful)
    ]
    return Vetted(kept, len(captures), wrong)
