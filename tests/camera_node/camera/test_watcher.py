"""Tracking and sending, with white squares for faces."""

import cv2
import numpy as np
import pytest

from camera_node.camera.watcher import Watcher
from shared.messages.node import Face, Verdict, VisitEnded
from shared.vision.detect import Detection
from shared.wiring import Camera


class Squares:
    def __init__(self):
        self.searched = []

    def detect(self, frame, smallest, quick, besides=()):
        self.searched.append(frame.shape[:2])
        return self._all(frame)

    def detect_near(self, frame, box):
        near = (face for face in self._all(frame) if np.hypot(*np.subtract(face.box, box)[:2]) < 0.6 * box[2])
        return next(near, None)

    def _all(self, frame):
        boxes = cv2.connectedComponentsWithStats((frame[..., 0] > 200).astype(np.uint8))[2][1:, :4]
        return [Detection(tuple(map(float, box))) for box in boxes if box[2] == box[3]]


def scene(*faces):
    frame = np.full((240, 480, 3), 90, np.uint8)
    for x, y, side in faces:
        frame[y : y + side, x : x + side] = 255
    return frame


def watch(frames, camera=None, pause=0.0, detector=None):
    """The messages of each frame, at 10 frames a second."""
    watcher, sent = Watcher(detector or Squares(), camera or Camera()), []
    for number, frame in enumerate(frames):
        sent.append(watcher.look(frame, number / 10))
        for message in sent[-1]:
            if isinstance(message, Face) and pause is not None:
                watcher.take_verdict(Verdict(message.track, pause), number / 10)
    return sent


def tracks(messages, kind=Face):
    return [message.track for message in messages if isinstance(message, kind)]


def test_two_walking_faces_keep_their_tracks_and_the_nearer_goes_first():
    sent = watch(scene((20 + 8 * step, 10, 60), (380 - 8 * step, 120, 90)) for step in range(30))
    assert all(tracks(messages) == tracks(sent[0]) for messages in sent)
    assert [face.crop.width for face in sent[0]] == [90, 60]


def test_a_track_survives_a_short_gap_but_not_a_long_one():
    face, nobody = [scene((100, 60, 80))], [scene()]
    sent = watch(face + nobody * 7 + face + nobody * 12 + face * 3)
    assert tracks(sent[8]) == tracks(sent[0]) != tracks(sent[-1])
    assert [track for messages in sent for track in tracks(messages, VisitEnded)] == tracks(sent[0])


def test_a_face_that_leaps_keeps_its_track():
    sent = watch([scene((100, 60, 80))] * 3 + [scene((170, 60, 80))] * 3)
    assert tracks(sent[-1]) == tracks(sent[0])


def test_a_still_noisy_scene_is_hardly_searched_yet_a_new_face_is_sent_in_its_first_frame():
    detector, noise = Squares(), np.random.default_rng(0)
    frames = [scene() + noise.integers(0, 16, (240, 480, 1), np.uint8) for _ in range(155)]
    sent = watch([*frames, scene((300, 100, 60))], detector=detector)
    assert len(detector.searched) <= 4  # one of them is for learning the scene
    assert len(sent[-1]) == 1


def test_a_second_face_is_found_at_once_by_searching_only_where_it_appeared():
    detector = Squares()
    sent = watch([scene((20, 20, 60))] * 4 + [scene((20, 20, 60), (380, 40, 60))], detector=detector)
    assert len(sent[-1]) == 2
    assert np.prod(detector.searched[-1]) < 240 * 480 / 3


def test_a_face_held_in_front_of_a_followed_body_is_found_within_a_second():
    sent = watch([scene((200, 10, 60))] * 2 + [scene((200, 10, 60), (200, 120, 60))] * 10)
    assert len(sent[-1]) == 2


@pytest.mark.parametrize(("pause", "sent_at"), [(None, [0, 5, 10]), (0.75, [0, 8])])
def test_the_next_face_waits_for_the_verdicts_pause_or_for_half_a_second(pause, sent_at):
    sent = watch([scene((100, 60, 80))] * 12, pause=pause)
    assert [number for number, messages in enumerate(sent) if messages] == sent_at


def test_small_faces_and_those_outside_the_region_are_passed_over():
    camera = Camera(smallest_face=70, region=(0.5, 0, 1, 1))
    sent = watch([scene((150, 20, 90), (400, 10, 60), (220, 130, 80))] * 3, camera)
    assert [[face.crop.width for face in messages] for messages in sent] == [[80]] * 3


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_camera_sends_what_an_upright_one_would(rotation):
    frame = scene((40, 20, 80))
    turned = np.ascontiguousarray(np.rot90(frame, rotation // 90))
    [[face]] = watch([turned], Camera(rotation=rotation, region=(0, 0, 0.5, 0.5)))
    assert face.crop == watch([frame])[0][0].crop


def test_finishing_ends_each_visit_once_and_numbers_differ_between_runs():
    watcher = Watcher(Squares(), Camera())
    [face] = watcher.look(scene((100, 60, 80)), 0)
    assert (watcher.finish(), watcher.finish()) == ([VisitEnded(face.track)], [])
    assert tracks(watch([scene((100, 60, 80))])[0]) != [face.track]
