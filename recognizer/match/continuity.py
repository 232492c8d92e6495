"""Whether a track still shows the face that it showed a moment ago."""

import numpy as np
from numpy.typing import NDArray

from recognizer.describe.description import Description

# Frames moments apart are far more alike than photos of one person, so these bars can be high.
LEAST_LEARNED_COSINE = 0.45
LEAST_TEXTURE_CORRELATION = 0.3


def may_be_one_face(earlier: Description, later: Description) -> bool:
    """A cheap check that needs no model. False is reliable; True does not identify anyone."""
    if earlier.embedding is not None and later.embedding is not None:
        return _cosine(earlier.embedding, later.embedding) >= LEAST_LEARNED_COSINE
    first, second = (face.texture.astype(np.float32) for face in (earlier, later))
    return _cosine(first - first.mean(), second - second.mean()) >= LEAST_TEXTURE_CORRELATION


def _cosine(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    return float(first @ second) / max(float(np.linalg.norm(first) * np.linalg.norm(second)), 1e-12)
