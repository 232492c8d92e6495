import cv2
import numpy as np
import pytest

from recognizer.liveness.sheet import is_on_a_sheet

BOX = (150.0, 140.0, 100.0, 120.0)


def head_in_a_room():
    room = np.random.default_rng(0).integers(60, 70, (400, 400, 3), np.uint8)
    cv2.ellipse(room, (200, 400), (150, 110), 0, 0, 360, (120, 40, 40), -1, cv2.LINE_AA)
    return room


def with_face(picture):
    return cv2.ellipse(picture, (200, 200), (50, 65), 0, 0, 360, (140, 160, 210), -1, cv2.LINE_AA)


@pytest.mark.parametrize("degrees", [0, -6, 7])
def test_a_trimmed_photo_is_found_also_when_tilted(degrees):
    corners = cv2.boxPoints(((200, 200), (150, 165), degrees)).round().astype(np.int32)
    assert is_on_a_sheet(
        with_face(cv2.fillConvexPoly(head_in_a_room(), corners, (230,) * 3, cv2.LINE_AA)), BOX
    )


def test_someone_in_a_narrow_doorway_and_a_striped_shirt_is_no_photo():
    picture = cv2.rectangle(head_in_a_room(), (120, 100), (280, 450), (230,) * 3, 8)
    for row in range(330, 400, 14):
        cv2.line(picture, (80, row), (320, row), (250,) * 3, 5)
    assert not is_on_a_sheet(with_face(picture), BOX)


def test_the_edge_of_the_frame_is_no_sheet():
    assert not is_on_a_sheet(with_face(head_in_a_room())[130:270, 140:260].copy(), (10.0, 10.0, 100.0, 120.0))
