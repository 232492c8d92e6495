"""Rebuilds the shipped matching parameters from a collection of photos, a folder for each person."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from recognizer.describe.description import Description
from recognizer.describe.photo import PhotoReader
from recognizer.match.space import feature_values
from recognizer.training.pairs import Pairs
from recognizer.training.scoring import fit_model
from recognizer.training.simulation import SITE_SIZES, simulate_pairs
from recognizer.training.spaces import fit_space
from shared.errors import Refusal

Faces = Mapping[Path, Description]

_ONE_PERSON_COSINE = 0.56


def describe_photos(reader: PhotoReader, photos: Iterable[Path]) -> Faces:
    faces = {}
    for photo in photos:
        with suppress(Refusal):
            faces[photo] = reader.describe(reader.faces(photo)[0])
    return faces


def namesakes(learned: Faces) -> set[Path]:
    """Finds folders that show one person under two names, or twins.

    They would distort the stranger scores.
    """
    folders = [photo.parent for photo in learned]
    embeddings = feature_values("learned", list(learned.values()))
    alike = np.argwhere(np.triu(embeddings @ embeddings.T > _ONE_PERSON_COSINE))
    return {folders[second] for first, second in alike if folders[first] != folders[second]}


def fit_shipped(faces: Faces, left_out: set[Path], folder: Path) -> int:
    """Writes the model and the pair values of the faces' feature set. Returns how many faces were used."""
    kept = {photo: face for photo, face in faces.items() if photo.parent not in left_out}
    people = np.unique([str(photo.parent) for photo in kept], return_inverse=True)[1]
    if len(set(people)) <= SITE_SIZES[-1] or (np.bincount(people) > 1).sum() < 200:
        raise Refusal(f"too few people: over {SITE_SIZES[-1]} are needed, 200 of them with several photos")
    described = list(kept.values())
    space = fit_space(described, people)
    pairs_file = folder / f"{space.feature_set}-pairs.npz"
    simulate_pairs(described, people).save(pairs_file)
    model = fit_model(space, "anfis", Pairs.load(pairs_file))
    (folder / f"{space.feature_set}-model.npz").write_bytes(model.to_bytes())
    return len(kept)
