import cv2
import numpy as np
import pytest

from camera_node.camera.sources import clip_frames
from camera_node.camera.watcher import Watcher
from facegate.demo import walk_past
from shared.errors import Refusal
from shared.messages.node import Face
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models
from shared.wiring import Camera


def flat(level, rows=48, columns=64):
    return np.full((rows, columns, 3), level, np.uint8)


@pytest.mark.parametrize("name", ["clip.avi", "100%d 김: a&b.AVI"])
def test_a_video_gives_its_frames_with_their_times(tmp_path, name):
    video = cv2.VideoWriter(str(tmp_path / "made.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (64, 48))
    for level in (0, 100, 200):
        video.write(flat(level))
    video.release()
    frames = list(clip_frames((tmp_path / "made.avi").rename(tmp_path / name)))
    assert [seconds for seconds, _ in frames] == pytest.approx([0, 0.2, 0.4])
    assert [frame.mean() for _, frame in frames] == pytest.approx([0, 100, 200], abs=3)


def test_only_the_frames_that_are_wanted_are_given(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for level in range(0, 70, 10):
        video.write(flat(level))
    video.release()
    frames = list(clip_frames(tmp_path / "clip.avi", lambda: 0.25))
    assert [seconds for seconds, _ in frames] == pytest.approx([0, 0.3, 0.6])
    assert [frame.mean() for _, frame in frames] == pytest.approx([0, 30, 60], abs=3)


def test_frames_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("camera_node.camera.decoding.MOST_PIXELS", 64 * 48 - 1)
    cv2.imwrite(str(tmp_path / "large.jpg"), flat(0))
    with pytest.raises(Refusal, match="megapixels"):
        next(clip_frames(tmp_path / "large.jpg"))


def test_a_folder_plays_in_counting_order_and_passes_over_other_files(tmp_path):
    for number in (1, 2, 10):
        cv2.imwrite(str(tmp_path / f"frame{number}.png"), flat(number))
    (tmp_path / "frame3.txt").write_text("notes")
    (tmp_path / ".DS_Store").write_text("")
    assert [(at, frame[0, 0, 0]) for at, frame in clip_frames(tmp_path)] == [(0, 1), (0.1, 2), (0.2, 10)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.mp4", "no such"), ("empty.mp4", "not a"), ("text.mp4", "not a"), ("bare", "no photos")],
)
def test_what_is_no_clip_is_refused_quietly(tmp_path, capfd, name, cause):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("no video\n" * 100)
    (tmp_path / "bare").mkdir()
    with pytest.raises(Refusal, match=cause):
        next(clip_frames(tmp_path / name))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("features", ["built-in", "learned"])
def test_black_frames_between_grey_ones_and_odd_sizes_do_no_harm(request, features):
    models = find_models(request.getfixturevalue("models_folder")) if features == "learned" else None
    watcher, sent = Watcher(open_detector(models), Camera()), []
    for number, (now, frame) in enumerate(walk_past([(2, 7)], lead_in=0.2, gap=0.2)):
        sent += watcher.look(frame * (number % 2), now)
    faces = [message for message in sent if isinstance(message, Face)]
    assert len(faces) >= 3
    assert len({face.track for face in faces}) == 1
    for number, shape in enumerate([(1, 1), (2, 900), (49, 49), (900, 50), (2160, 3840)]):
        assert not any(isinstance(one, Face) for one in watcher.look(flat(9, *shape), 100 + number))
