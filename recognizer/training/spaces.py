"""Fits PCA with within-person whitening, and adapts it to a site."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh

from recognizer.describe.description import Description
from recognizer.match.gallery import Indices
from recognizer.match.space import FEATURES, Rows, Space, Whitening, feature_values
from recognizer.methods.arrays import Floats
from recognizer.methods.projections import Pca

# Feature → (principal components, the share of the mean within-person variance added to every direction).
_RECIPES = {"learned": (128, 0.5), "texture": (400, 0.1), "shape": (20, 0.1)}
# The shipped whitening counts for as much as this many of a site's repeat photos. SFace varies much alike
# everywhere, while texture depends on the camera and the light.
_SHIPPED_WORTH = {"learned": 1000, "texture": 200, "shape": 200}
_MOST_SITE_SHARE = 0.5
_FEWEST_PEOPLE_TO_ADAPT = 10


def fit_space(faces: Sequence[Description], people: Indices) -> Space:
    feature_set = faces[0].feature_set
    whitenings = {}
    for feature in FEATURES[feature_set]:
        components, evenness = _RECIPES[feature]
        values = feature_values(feature, faces)
        pca = Pca(components).fit(values)
        within = _within_person(np.asarray(pca.transform(values), np.float32), people)
        within += evenness * np.trace(within) / len(within) * np.eye(len(within))
        axes = pca.axes_ @ eigh(np.diag(pca.variances_), within)[1][:, ::-1]
        whitenings[feature] = Whitening(pca.mean_.astype(np.float32), _as_stored(axes))
    return Space(feature_set, whitenings)


def adapted_space(shipped: Space, faces: Sequence[Description], people: Indices) -> Space:
    """Gives less weight to the directions in which this site's people vary from photo to photo."""
    photos = np.unique(people, return_counts=True)[1]
    if (photos > 1).sum() < _FEWEST_PEOPLE_TO_ADAPT:
        return shipped
    repeats = int((photos - 1).sum())
    whitenings = {}
    for feature, whitening in shipped.whitenings.items():
        share = min(_MOST_SITE_SHARE, repeats / (repeats + _SHIPPED_WORTH[feature]))
        within = _within_person(whitening.transform(feature_values(feature, faces)), people)
        variances, directions = eigh((1 - share) * np.eye(len(within)) + share * within)
        # Rotating back keeps the best axes first, which the shortlist relies on.
        correction = directions / np.sqrt(variances) @ directions.T
        whitenings[feature] = Whitening(whitening.mean, _as_stored(whitening.axes @ correction))
    return Space(shipped.feature_set, whitenings)


def _within_person(scores: Rows, people: Indices) -> Floats:
    _, person, photos = np.unique(people, return_inverse=True, return_counts=True)
    sums = np.zeros((len(photos), scores.shape[1]))
    np.add.at(sums, person, scores)
    residuals = scores - (sums / photos[:, None])[person]
    return np.asarray(residuals.T @ residuals / (len(scores) - len(photos)))


def _as_stored(axes: Floats) -> Rows:
    """Rounds as a model file does, so that the model that is tested is the one that goes live."""
    return np.ascontiguousarray(axes.astype(np.float16), np.float32)
