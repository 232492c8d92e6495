"""Describes one face crop: filter, ASM, texture, and with the learned models SFace and liveness."""

import cv2
import numpy as np

from recognizer.describe.asm import shipped_asm
from recognizer.describe.description import Description
from recognizer.describe.learned import EmbeddingReader
from recognizer.describe.median import adaptive_median
from recognizer.describe.shape import (
    as_matrix,
    as_pairs,
    as_shape,
    five_points,
    into_grey,
    out_of_grey,
    pose_between,
    yaw_of,
)
from recognizer.describe.texture import shipped_texture_reader
from recognizer.liveness.look import LookReader, LookScore
from shared.errors import Refusal
from shared.vision.crop import GREY_SIDE, FaceCrop
from shared.vision.model_files import ModelFiles, feature_set_of
from shared.vision.picture import Picture
from shared.vision.read import decode_jpeg
from shared.vision.scaling import warped

_LARGEST_SURROUNDINGS = 1024  # pixels a side; a camera node sends about 300 × 400


class Describer:
    """Keeps nothing of a face, so any number of threads may use it."""

    def __init__(self, models: ModelFiles | None, score_look: bool = True) -> None:
        self.models = models
        self.feature_set = feature_set_of(models)
        self._asm = shipped_asm()
        self._texture = shipped_texture_reader()
        self._embeddings = EmbeddingReader(models) if models else None
        self._looks = LookReader(models) if models and score_look else None

    def describe(self, crop: FaceCrop) -> Description:
        _check(crop)
        grey = adaptive_median(np.frombuffer(crop.grey, np.uint8).reshape(GREY_SIDE, GREY_SIDE))
        points = as_shape(crop.points) if crop.points else None
        fit = self._asm.fit(grey, None if points is None else into_grey(points, crop.box))
        outline = out_of_grey(fit.shape, crop.box)
        embedding, look = None, LookScore(None)
        if self._embeddings:
            surroundings = surroundings_of(crop)
            # The detector and the ASM err differently, so halfway between them aligns a face best.
            anchors = five_points(outline) if points is None else (five_points(outline) + points) / 2
            embedding = self._embeddings.embedding(surroundings, np.asarray(anchors, np.complex64))
            if self._looks:
                look = self._looks.score(surroundings, crop.box)
        return Description(
            feature_set=self.feature_set,
            shape=self._asm.shapes.parameters(fit.shape),
            texture=self._texture.read(grey, fit.shape),
            embedding=embedding,
            outline=as_pairs(outline),
            yaw=yaw_of(fit.shape),
            fit=fit.quality,
            sharpness=sharpness_of(grey, *pose_between(self._asm.shapes.mean, fit.shape)),
            width=crop.width,
            liveness=look.live,
            poor_light=look.poor_light,
        )


def surroundings_of(crop: FaceCrop) -> Picture:
    return decode_jpeg(crop.surroundings, _LARGEST_SURROUNDINGS**2)


def sharpness_of(grey: Picture, factor: complex, centre: complex) -> float:
    """Returns the share of the face's edge strength that a blur removes.

    It is measured across and down, and the smaller share counts.
    """
    pixel = factor / 56  # the face is judged at one size, with 56 pixels between the outer eye corners
    middle = warped(grey, as_matrix(pixel, centre - pixel * (32 + 38j)), 64, 68)
    face = cv2.GaussianBlur(middle.astype(np.float32), (3, 3), 0)  # noise is no detail
    shares = []
    for lines in (face, face.T):
        sharp, blurred = (np.diff(levels, axis=1) for levels in (lines, cv2.blur(lines, (9, 1))))
        shares.append(1 - (np.vdot(blurred, blurred) + 1) / (np.vdot(sharp, sharp) + 1))
    return float(max(0.0, min(shares)))


def _check(crop: FaceCrop) -> None:
    if len(crop.grey) != GREY_SIDE**2:
        raise Refusal("the face crop has the wrong size: run the same version of Facegate on the camera node")
    # Comparisons are false for NaN, so these refuse it too.
    usable = all(abs(value) <= _LARGEST_SURROUNDINGS for value in crop.box) and min(crop.box[2:]) >= 4
    if not (usable and 0 < crop.width < 2**16):
        raise Refusal("the face crop has an impossible box")
    if crop.points is not None and not (
        len(crop.points) == 5
        and all(abs(value) <= _LARGEST_SURROUNDINGS for point in crop.points for value in point)
        and np.ptp(crop.points, axis=0).min() >= 1
    ):
        raise Refusal("the face crop has impossible points")
    if crop.grey == crop.grey[:1] * len(crop.grey):
        raise Refusal("the face crop is blank")
