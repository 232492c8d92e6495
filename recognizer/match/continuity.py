"""Says whether two frames from one camera, moments or minutes apart, show one face."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recognizer.describe.description import Description
from recognizer.match.likeness import plain_similarities
from shared.vision.model_files import FeatureSet

_POSSIBLE_FROM: dict[FeatureSet, float] = {"learned": 0.45, "built-in": 0.35}
_SURE_FROM: dict[FeatureSet, float] = {"learned": 0.65, "built-in": 0.72}


def may_be_one_face(earlier: Description, later: Description) -> bool:
    """Returns False only if the track has surely jumped to someone else."""
    return _similarity(earlier, later) >= _POSSIBLE_FROM[later.feature_set]


def surely_one_face(earlier: Description, later: Description) -> bool:
    """Returns True only if it is sure enough to merge a stranger's visits. It never opens a door."""
    return _similarity(earlier, later) >= _SURE_FROM[later.feature_set]


def surely_same(faces: Sequence[Description]) -> NDArray[np.bool_]:
    """Returns `surely_one_face` for every two faces of one feature set, as a square matrix."""
    if not faces:
        return np.zeros((0, 0), bool)
    return plain_similarities(faces) >= _SURE_FROM[faces[0].feature_set]


def _similarity(earlier: Description, later: Description) -> float:
    if earlier.feature_set != later.feature_set:
        return 0.0
    return float(plain_similarities([earlier, later])[0, 1])
