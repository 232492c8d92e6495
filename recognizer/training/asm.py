"""Fits the active shape model to photos with 68 marked points."""

from collections.abc import Callable, Iterable, Sequence

import cv2
import numpy as np
import scipy.linalg

from recognizer.describe.asm import STEP_SCALES, Asm, moves_of, profile_levels, start_from, step_features
from recognizer.describe.profiles import ProfileModel, normal_steps, sample_profiles
from recognizer.describe.shape import (
    OUTER_EYE_CORNERS,
    Shape,
    ShapeModel,
    Vector,
    as_pairs,
    as_shape,
    five_points,
    pose_between,
)
from recognizer.training.asm_faces import MarkedFace
from shared.errors import Refusal
from shared.vision.crop import GREY_SIDE
from shared.vision.scaling import resized, scaled

KEPT_VARIANCE = 0.997
_FEWEST_FACES = 20
_STARTS = 6  # jittered starts for each face
_RIDGE = 0.003  # per example
_BATCH = 2000


def fit_asm(faces: Sequence[MarkedFace], progress: Callable[[Sequence[int]], Iterable[int]] = iter) -> Asm:
    """Learns from each face and its mirror image. `progress` wraps the loop over the regression steps."""
    if len(faces) < _FEWEST_FACES:
        raise Refusal(f"only {len(faces)} marked faces were found, and at least {_FEWEST_FACES} are needed")
    faces = [*faces, *(face.mirrored() for face in faces)]
    shapes = fit_shapes(np.array([face.shape for face in faces]))
    factor, shift = np.mean([pose_between(shapes.mean, face.shape) for face in faces], axis=0)
    in_box = (shapes.mean * factor + shift).astype(np.complex64)

    random = np.random.default_rng(0)
    examples = [_worsened(face, random) for face in faces for _ in range(_STARTS)]
    estimates = np.array([_jittered_start(face, shapes, in_box, random) for face in examples])
    regressors = []
    for scale in progress(STEP_SCALES):
        regressor, estimates = _fit_step(examples, estimates, shapes, scale)
        regressors.append(regressor)
    return Asm(shapes, fit_profiles(faces, shapes), in_box, np.array(regressors))


def fit_shapes(shapes: Shape) -> ShapeModel:
    """Procrustes alignment, then the principal modes of what varies after it."""
    mean = shapes[0]
    for _ in range(5):
        left, right = mean[list(OUTER_EYE_CORNERS)]
        mean = (mean - mean.mean()) / (right - left)
        poses = np.array([pose_between(mean, shape) for shape in shapes])
        aligned = (shapes - poses[:, 1:]) / poses[:, :1]
        mean = aligned.mean(axis=0)
    _, spread, axes = np.linalg.svd(as_pairs(aligned - mean).reshape(len(shapes), -1), full_matrices=False)
    kept = int(np.searchsorted(np.cumsum(spread**2) / np.sum(spread**2), KEPT_VARIANCE)) + 1
    deviations = (spread[:kept] / np.sqrt(len(shapes) - 1)).astype(np.float32)
    return ShapeModel(mean.astype(np.complex64), as_shape(axes[:kept].reshape(kept, -1, 2)), deviations)


def fit_profiles(faces: Sequence[MarkedFace], shapes: ShapeModel) -> ProfileModel:
    def profiles_of(face: MarkedFace) -> Vector:
        steps = normal_steps(face.shape, shapes.mean, pose_between(shapes.mean, face.shape)[0])
        return sample_profiles(profile_levels(face.grey), face.shape, steps)

    profiles = np.concatenate([profiles_of(face) for face in faces], axis=1)
    covariances = np.array([np.cov(point.T) for point in profiles]) + 2e-3 * np.eye(profiles.shape[2])
    return ProfileModel(
        profiles.mean(axis=1), np.linalg.cholesky(np.linalg.inv(covariances)).astype(np.float32)
    )


def _fit_step(
    examples: Sequence[MarkedFace], estimates: Shape, shapes: ShapeModel, scale: int
) -> tuple[Vector, Shape]:
    """Fits a ridge regression from the features around the estimates to the moves that correct them."""
    moves = moves_of(shapes)
    batches, factors = [], np.empty((len(examples), 1), np.complex64)
    for first in range(0, len(examples), _BATCH):
        part = slice(first, first + _BATCH)
        pairs = zip(examples[part], estimates[part], strict=True)
        seen = [step_features(face.grey, estimate, shapes.mean, scale) for face, estimate in pairs]
        factors[part, 0] = [factor for _, factor in seen]
        batches.append(np.array([features for features, _ in seen], np.float16))
    wanted = (((np.array([face.shape for face in examples]) - estimates) / factors) @ moves.conj().T).real
    gram = _RIDGE * len(examples) * np.eye(batches[0].shape[1])
    moments = np.zeros((len(gram), len(moves)))
    for index, batch in enumerate(batches):
        features = batch.astype(np.float32)
        gram += features.T @ features
        moments += features.T @ wanted[index * _BATCH : (index + 1) * _BATCH]
    regressor = scipy.linalg.solve(gram, moments, assume_a="pos").astype(np.float32)
    made = np.vstack([batch.astype(np.float32) @ regressor for batch in batches])
    return regressor, estimates + made @ moves * factors


def _jittered_start(
    face: MarkedFace, shapes: ShapeModel, in_box: Shape, random: np.random.Generator
) -> Shape:
    """Returns a starting shape with errors as large as either detector can make."""
    start = in_box
    turn = 0.16
    if random.random() < 0.4:
        start = start_from(shapes, five_points(face.shape) + as_shape(random.normal(0, 2, (5, 2))))
        turn = 0.04
    centre = start.mean()
    factor = np.exp(complex(random.normal(0, 0.06), random.normal(0, turn)))
    return np.asarray((start - centre) * factor + centre + complex(*random.normal(0, 3, 2)), np.complex64)


def _worsened(face: MarkedFace, random: np.random.Generator) -> MarkedFace:
    """Makes half of the examples small, noisy and lit from one side, as a door camera sees them."""
    if random.random() < 0.5:
        return face
    small = scaled(face.grey, random.uniform(0.4, 1.0))
    ramp = np.linspace(-1, 1, len(small))
    light = np.exp(random.normal(0, 0.5) * ramp + random.normal(0, 0.3) * ramp[:, None])
    noisy = small * light / light.max() + random.normal(0, random.uniform(0, 5), small.shape)
    equalized = np.asarray(cv2.equalizeHist(noisy.clip(0, 255).astype(np.uint8)), np.uint8)
    return MarkedFace(resized(equalized, GREY_SIDE, GREY_SIDE), face.shape)
