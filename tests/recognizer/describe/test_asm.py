import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import mahalanobis

from recognizer.describe.asm import shipped_asm
from recognizer.describe.shape import as_matrix, pose_between, yaw_of
from recognizer.evaluation.orl import orl_photo
from recognizer.training.asm_faces import MarkedFace
from shared.vision.crop import equalized_face
from shared.vision.detect import faces_in_photo, open_detector

ASM = shipped_asm()
DETECTOR = open_detector(None)
PHOTOS = [orl_photo(person, 2) for person in range(1, 41)]
GREYS = [equalized_face(photo, faces_in_photo(DETECTOR, photo)[0].box) for photo in PHOTOS]
FACES = [MarkedFace(grey, ASM.fit(grey).shape) for grey in GREYS]
GREY = GREYS[0]


def apart(shape, other):
    return np.abs(shape - other).mean() / abs(other[45] - other[36])


def test_the_pose_is_the_least_squares_one():
    source, target = ASM.shapes.mean, ASM.fit(GREY).shape
    expected = np.linalg.lstsq(np.c_[source, np.ones(68)], target)[0]
    assert pose_between(source, target) == pytest.approx(tuple(expected), abs=1e-3)


@given(st.integers(0, len(ASM.shapes.modes) - 1), st.floats(-8, 8), st.floats(-3, 3))
def test_a_mode_is_read_back_in_any_pose_and_held_within_three_deviations(mode, weight, turn):
    shapes = ASM.shapes
    shape = (shapes.mean + weight * shapes.deviations[mode] * shapes.modes[mode]) * 50 * np.exp(
        1j * turn
    ) + 70
    expected = np.eye(len(shapes.modes))[mode] * np.clip(weight, -3, 3)
    assert shapes.parameters(shapes.nearest_allowed(shape)) == pytest.approx(expected, abs=0.01)


def test_profile_distances_are_mahalanobis_distances():
    profiles = np.random.default_rng(0).normal(0, 0.2, (68, 1, 27)).astype(np.float32)
    whitener = ASM.profiles.whiteners[40]
    expected = mahalanobis(profiles[40, 0], ASM.profiles.means[40], whitener @ whitener.T) ** 2
    assert ASM.profiles.distances(profiles)[40, 0] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("shift", [2j, -2j, 2 + 2j])
def test_the_profile_search_alone_draws_a_shifted_shape_towards_the_face(shift):
    left = [np.abs(ASM.search(f.grey, f.shape + shift, most=20).shape - f.shape).mean() for f in FACES]
    assert np.median(left) < 0.8 * abs(shift)


@pytest.mark.parametrize("factor", [1.1 * np.exp(0.25j), 0.92 * np.exp(-0.2j)])
def test_the_fit_follows_nearly_every_turned_scaled_and_shifted_face(factor):
    shift = (72 + 72j) * (1 - factor) + 4 - 3j
    lost = 0
    for face in FACES:
        moved = cv2.warpAffine(
            face.grey, as_matrix(factor, shift), GREY.shape, borderMode=cv2.BORDER_REPLICATE
        )
        lost += apart(ASM.fit(moved).shape, face.shape * factor + shift) > 0.03
    assert lost <= 1


def test_a_mirrored_face_has_the_mirrored_shape_and_the_opposite_yaw():
    for face in FACES:
        mirrored = ASM.fit(face.mirrored().grey).shape
        assert apart(mirrored, face.mirrored().shape) < 0.02
        assert yaw_of(mirrored) == pytest.approx(-yaw_of(face.shape), abs=3)
    assert yaw_of(FACES[0].shape) > 15  # this one looks to the picture's right


def test_noise_fits_far_worse_than_a_face():
    noise = np.random.default_rng(0).integers(0, 256, GREY.shape, np.uint8)
    assert ASM.fit(noise).quality < 0.25 < 0.5 < ASM.fit(GREY).quality
