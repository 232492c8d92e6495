from itertools import groupby

import cv2
import numpy as np
import pytest

from camera_node.camera.picture_check import PictureCheck

RANDOM = np.random.default_rng(0)
ROOM = cv2.resize(RANDOM.integers(30, 220, (6, 8, 3), np.uint8), (320, 240))
NIGHT = cv2.cvtColor(cv2.cvtColor(ROOM, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
BLACK = np.zeros_like(ROOM)
BLACK_WITH_CLOCK = cv2.putText(BLACK.copy(), "12:00:00", (4, 14), cv2.FONT_HERSHEY_PLAIN, 1, (255, 255, 255))


def noisy(picture):
    return picture + RANDOM.integers(0, 3, (240, 320, 1), np.uint8)


def states(frame_at, seconds=60):
    check = PictureCheck()
    seen = [check.state(frame_at(step), step / 2) for step in range(2 * seconds)]
    return [state for state, _ in groupby(seen)]


@pytest.mark.parametrize(
    ("frame_at", "expected"),
    [
        pytest.param(lambda _: noisy(ROOM), [], id="a still scene"),
        pytest.param(lambda step: ROOM + step // 30, [], id="a still scene, repeated between key frames"),
        pytest.param(lambda step: BLACK if 10 < step < 15 else noisy(ROOM), [], id="a passing shadow"),
        pytest.param(lambda _: ROOM, ["frozen"], id="frozen"),
        pytest.param(lambda _: BLACK_WITH_CLOCK, ["covered"], id="covered, and its clock drawn"),
        pytest.param(lambda _: noisy(BLACK + np.uint8([20, 40, 160])), ["covered"], id="a thumb"),
        pytest.param(lambda step: noisy(NIGHT) * (step % 2), ["grey"], id="flashing infrared"),
        pytest.param(lambda step: noisy(NIGHT if step < 60 else ROOM), ["grey", "working"], id="dawn"),
    ],
)
def test_the_states_of(frame_at, expected):
    assert states(frame_at) == ["working", *expected]
