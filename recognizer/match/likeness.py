"""Compares faces for enrolment and review, with fixed thresholds on the plain similarity."""

from collections.abc import Iterable, Sequence

import numpy as np
import scipy

from recognizer.describe.description import Description
from recognizer.match.model import Model, shipped_model
from recognizer.match.sample import Sample
from recognizer.match.space import Rows
from recognizer.match.templates import templates_of
from shared.vision.model_files import FeatureSet

# Above what look-alikes at one camera reach.
_DUPLICATE_FROM: dict[FeatureSet, float] = {"learned": 0.62, "built-in": 0.7}
# Under what one person falls to across years and light. Texture has no such bar: other light alone can make
# a person as unlike themselves as a stranger is.
_UNLIKE_BELOW: dict[FeatureSet, float] = {"learned": 0.32, "built-in": -np.inf}


def plain_similarities(faces: Sequence[Description]) -> Rows:
    """Compares every two faces. It uses the shipped model, so that retraining moves no threshold."""
    plain = shipped_model(faces[0].feature_set).space.project_plain(faces)
    return plain @ plain.T


def likeness_to(face: Description, others: Sequence[Description]) -> float:
    """Returns the plain similarity of a face to the template of some others."""
    space = shipped_model(face.feature_set).space
    rows = space.project([face, *others])
    return float(space.plain(rows[0]) @ space.plain(space.template(rows[1:])))


def odd_ones_out(faces: Sequence[Description]) -> list[int]:
    """Lists the faces that show someone other than most do. If no person leads, it lists them all."""
    if len(faces) < 2:
        return []
    linked = plain_similarities(faces) >= _UNLIKE_BELOW[faces[0].feature_set]
    groups = scipy.sparse.csgraph.connected_components(linked, directed=False)[1]
    sizes = np.bincount(groups)
    if (sizes == sizes.max()).sum() > 1:
        return list(range(len(faces)))
    return [index for index, group in enumerate(groups) if group != sizes.argmax()]


def is_unlike(face: Description, others: Sequence[Description]) -> bool:
    """Says whether the face is clearly not the person whom the others show."""
    return bool(others) and likeness_to(face, others) < _UNLIKE_BELOW[face.feature_set]


class DuplicateFinder:
    """Finds the enrolled person whom new photos show. `add` each newcomer, to check within a batch too."""

    def __init__(self, model: Model, samples: Iterable[Sample]) -> None:
        self._space = model.space
        self._people: list[int] = []
        self._templates = np.zeros_like(self._space.plain(np.zeros((64, self._space.width), np.float32)))
        for entry in templates_of(model.space, samples, model.vouched):
            self._append(entry.person, self._space.plain(entry.template))

    def duplicate_of(self, faces: Sequence[Description]) -> int | None:
        if not self._people or not faces:
            return None
        similarities = self._templates[: len(self._people)] @ self._template(faces)
        nearest = int(similarities.argmax())
        return (
            self._people[nearest] if similarities[nearest] >= _DUPLICATE_FROM[faces[0].feature_set] else None
        )

    def add(self, person: int, faces: Sequence[Description]) -> None:
        if faces:
            self._append(person, self._template(faces))

    def _template(self, faces: Sequence[Description]) -> Rows:
        return self._space.plain(self._space.template(self._space.project(faces)))

    def _append(self, person: int, template: Rows) -> None:
        if len(self._people) == len(self._templates):
            self._templates = np.concatenate([self._templates, np.zeros_like(self._templates)])
        self._templates[len(self._people)] = template
        self._people.append(person)
