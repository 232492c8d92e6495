import cv2
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.evaluation.orl import orl_photo
from shared.vision.crop import GREY_SIDE, FaceCrop, crop_face
from shared.vision.detect import Detection, faces_in_photo, open_detector
from shared.vision.model_files import find_models
from shared.vision.read import decode_jpeg, read_photo
from shared.vision.scaling import centre_of, cut_square, scaled, square_around

DETECTOR = open_detector(None)


def frame_with(*faces):
    frame = np.full((480, 640, 3), 60, np.uint8)
    for person, left, top, scale in faces:
        face = scaled(orl_photo(person, 1), scale)
        frame[top : top + face.shape[0], left : left + face.shape[1]] = face[..., None]
    return frame


def test_a_face_is_found_followed_and_lost():
    (face,) = DETECTOR.detect(frame_with((1, 200, 100, 2)), 80)
    moved = DETECTOR.detect_near(frame_with((1, 230, 110, 2)), face.box)
    assert np.subtract(centre_of(moved.box), centre_of(face.box)) == pytest.approx((30, 10), abs=8)
    assert DETECTOR.detect_near(frame_with((1, 450, 100, 2)), face.box) is None


def test_the_large_central_face_of_a_photo_comes_first():
    faces = faces_in_photo(DETECTOR, frame_with((2, 10, 10, 1.6), (1, 240, 140, 1.6)))
    assert [centre_of(face.box)[0] > 240 for face in faces] == [True, False]


@pytest.mark.parametrize("scale", [1, 14])
def test_a_face_that_fills_a_photo_of_any_size_is_found(scale):
    (face,) = faces_in_photo(DETECTOR, cv2.cvtColor(scaled(orl_photo(1, 1), scale), cv2.COLOR_GRAY2BGR))
    assert centre_of(face.box) == pytest.approx((46 * scale, 62 * scale), abs=10 * scale)


@given(st.floats(0, 20), st.floats(0, 20), st.floats(20, 220))
def test_a_cut_square_keeps_its_place_at_any_scale(left, top, side):
    ramps = np.dstack([*np.meshgrid(np.arange(250), np.arange(250)), np.zeros((250, 250))]).astype(np.uint8)
    cut = cut_square(ramps, (left, top, side, side), 16)
    middle = np.array([left, top]) + side / 2 - 0.5
    assert cut[4:12, 4:12, :2].mean(axis=(0, 1)) == pytest.approx(middle, abs=2)


@given(st.floats(-300, 700), st.floats(-300, 500), st.floats(10, 700))
def test_any_box_gives_a_bounded_crop_that_survives_a_message(left, top, side):
    crop = crop_face(frame_with(), Detection((left, top, side, side)))
    assert len(crop.grey) == GREY_SIDE**2
    assert max(decode_jpeg(crop.surroundings).shape) <= 304
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(crop), type=FaceCrop) == crop


def test_box_and_points_are_in_the_pixels_of_the_surroundings():
    frame = frame_with()
    cv2.circle(frame, (500, 300), 6, (255, 255, 255), -1)
    crop = crop_face(frame, Detection((420, 220, 160, 160), ((500, 300),) * 5))
    rows, columns = np.nonzero(decode_jpeg(crop.surroundings)[..., 0] > 200)
    assert crop.points[0] == centre_of(crop.box) == pytest.approx((columns.mean(), rows.mean()), abs=1)
    assert (crop.width, crop.box[2]) == (160, pytest.approx(112))


def test_equalizing_undoes_dim_light():
    frame, face = frame_with((1, 200, 100, 2)), Detection((210, 140, 170, 170))
    bright, dim = (np.frombuffer(crop_face(one, face).grey, np.uint8) for one in (frame, frame // 3))
    assert np.abs(bright.astype(int) - dim).mean() < 4


@pytest.mark.parametrize("width", [60, 150, 500])
def test_yunet_finds_a_face_once_wherever_it_lies_in_a_large_frame(models_folder, data, width):
    detector, photo = open_detector(find_models(models_folder)), read_photo(data / "awkward/ok/plain.jpg")
    photo = cut_square(photo, square_around(faces_in_photo(detector, photo)[0].box, 1.6), round(1.6 * width))
    for top, left in np.random.default_rng(0).integers(0, (1080 - len(photo), 1920 - len(photo)), (12, 2)):
        frame = np.full((1080, 1920, 3), 128, np.uint8)
        frame[top : top + len(photo), left : left + len(photo)] = photo
        [face] = detector.detect(frame, 48)
        assert centre_of(face.box) == pytest.approx(np.add((left, top), len(photo) / 2), abs=0.2 * width)
