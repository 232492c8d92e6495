from collections import Counter

import pytest

from camera_node.camera.picture_check import PictureCheck
from camera_node.camera.sources import clip_frames
from camera_node.camera.tracker import Tracker
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models
from shared.wiring import Camera


@pytest.fixture(scope="module", params=["built-in", "learned"])
def detector(request, models_folder):
    return open_detector(find_models(models_folder) if request.param == "learned" else None)


def followed(detector, clip):
    """The track numbers seen in each frame."""
    tracker = Tracker(detector, Camera())
    return [[track.number for track in tracker.update(frame, now)] for now, frame in clip_frames(clip)]


def test_a_person_at_the_door_or_60_pixels_wide_is_found_in_the_first_frame_and_kept(detector, data):
    clips = sorted((data / "door/live").rglob("*.mp4"))[::5] + sorted(
        (data / "video").glob("small-face-?1.mkv")
    )
    assert len(clips) == 10
    for clip in clips:
        frames = followed(detector, clip)
        seen = Counter(track for tracks in frames for track in tracks)
        assert max(seen[track] for track in frames[0]) >= 0.8 * len(frames), clip


def test_three_people_are_three_tracks(data, models_folder):
    frames = followed(open_detector(find_models(models_folder)), data / "video/three-at-once.mp4")
    assert len({track for tracks in frames for track in tracks}) == max(map(len, frames)) == 3


def test_a_real_empty_room_and_a_dim_doorway_are_working_cameras(data):
    for clips in ([data / "video/mostly-empty-room.mp4"], sorted((data / "door/live").rglob("day3*.mp4"))):
        check = PictureCheck()
        frames = (frame for clip in clips for _, frame in clip_frames(clip))
        assert {check.state(frame, number / 10) for number, frame in enumerate(frames)} == {"working"}
