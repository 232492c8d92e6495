"""Descriptions for tests: ORL's by the built-in features, and made-up ones with a chosen SFace cosine."""

import io
import itertools
from dataclasses import replace
from functools import cache

import numpy as np

from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.orl import orl_photo
from recognizer.match.sample import Sample
from shared.vision.picture import encode_jpeg

_ids = itertools.count(1)
_reader = cache(lambda: PhotoReader(None))


@cache
def orl(person, photo):
    return _reader().describe(_reader().faces(io.BytesIO(encode_jpeg(orl_photo(person, photo), 98)))[0])


def sample(person, description, origin="enrolment", taken_at=0.0):
    return Sample(next(_ids), person, description, origin, taken_at)


def orl_samples(people, photos):
    return [sample(person, orl(person, photo)) for person in people for photo in photos]


def by_person(samples):
    return sorted(samples, key=lambda one: one.person)


def made_up(seed, like=None, cosine=0.0, liveness=1.0):
    """A learned description. With `like`, its embedding is at exactly this cosine to that one's."""
    random = np.random.default_rng(seed)
    embedding = random.standard_normal(128)
    if like is not None:
        toward = like.embedding / np.linalg.norm(like.embedding)
        embedding -= (embedding @ toward) * toward
        embedding = cosine * toward + np.sqrt(1 - cosine**2) * embedding / np.linalg.norm(embedding)
    embedding = (12 * embedding / np.linalg.norm(embedding)).astype(np.float32)
    return replace(orl(1, 1), feature_set="learned", embedding=embedding, liveness=liveness)
