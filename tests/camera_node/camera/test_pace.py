import pytest

from camera_node.camera.pace import FallenBehind, Pace


def freshness(frames):
    pace = Pace()
    return [pace.is_fresh(stamp, now) for stamp, now in frames]


def test_a_slow_decoder_passes_no_frame_older_than_a_second_and_is_given_up():
    pace, told = Pace(), []
    with pytest.raises(FallenBehind):  # noqa: PT012
        for number in range(100):  # each frame is 0.03 s later than the one before
            told.append(pace.is_fresh(number * 0.1, 500 + number * 0.13))
    assert told == [False] + [True] * 33 + [False] * 8


def test_the_frames_that_piled_up_while_the_stream_was_opened_are_left_out():
    frames = [(number / 10, max(number / 10, 2.8)) for number in range(40)]
    assert freshness(frames) == [False] * 29 + [True] * 11


def test_a_stall_costs_only_the_frames_that_it_made_late():
    frames = [(number / 10, 7.55 if 50 <= number <= 75 else number / 10) for number in range(100)]
    assert freshness(frames) == [False] + [True] * 49 + [False] * 16 + [True] * 34


@pytest.mark.parametrize(
    "stamp_at",
    [
        pytest.param(lambda now: now * 0.9998, id="a slow clock"),
        pytest.param(lambda now: now * 1.01, id="a fast clock"),
        pytest.param(lambda now: now % 3600, id="stamps that start over"),
        pytest.param(lambda _: 0.0, id="no stamps"),
    ],
)
def test_a_day_of_punctual_frames_is_fresh(stamp_at):
    assert all(freshness((stamp_at(now), now) for now in range(0, 86_400, 3))[1:])
