import itertools
import threading

import numpy as np
from sites import wait_for

from camera_node.camera import feed, picture_check
from camera_node.camera.feed import Feed
from camera_node.camera.pace import FallenBehind

PICTURE = np.random.default_rng(0).integers(0, 255, (24, 32, 3), np.uint8)


def test_a_frozen_camera_gives_its_picture_once_is_reported_and_is_opened_anew(monkeypatch):
    openings, offered, states = [], [], []

    def frozen_until_reopened(source, *_):
        openings.append(source)
        return (PICTURE + number % 2 * (len(openings) > 1) for number in itertools.count(1))

    monkeypatch.setattr(feed, "live_frames", frozen_until_reopened)
    monkeypatch.setattr(feed, "REOPEN_FROZEN_SECONDS", 0)
    monkeypatch.setattr(feed, "RECONNECT_SECONDS", 0)
    monkeypatch.setattr(picture_check, "CHECK_SECONDS", 0)
    monkeypatch.setitem(picture_check.LASTING_SECONDS, "frozen", 0.05)
    offer, become = Feed._offer, Feed._become
    monkeypatch.setattr(Feed, "_offer", lambda *call: offered.append(len(openings)) or offer(*call))
    monkeypatch.setattr(Feed, "_become", lambda *call: states.append(call[1]) or become(*call))

    camera = Feed("0", None, threading.Event(), lambda: None)
    try:
        wait_for(lambda: len(offered) > 5)
    finally:
        camera.stop()
    assert [state for state, _ in itertools.groupby(states)] == ["working", "frozen", "working"]
    assert offered.count(1) == 1


def test_a_stream_that_keeps_ending_and_starting_does_not_fill_the_log(monkeypatch):
    openings, changes = itertools.count(), []
    monkeypatch.setattr(feed, "live_frames", lambda *_: (PICTURE + next(openings) % 2 for _ in range(1)))
    monkeypatch.setattr(feed, "RECONNECT_SECONDS", 0.001)
    monkeypatch.setattr(feed, "OFFLINE_SECONDS", 60)
    camera = Feed("0", None, threading.Event(), lambda: changes.append(1))
    wait_for(lambda: next(openings) > 20)
    camera.stop()
    assert (camera.state, len(changes)) == ("working", 1)


def test_a_camera_that_hangs_in_a_read_is_offline_before_the_read_returns(monkeypatch):
    released = threading.Event()

    def hanging(*_):
        yield PICTURE
        released.wait()

    monkeypatch.setattr(feed, "live_frames", hanging)
    monkeypatch.setattr(feed, "SILENT_SECONDS", 0.05)
    camera = Feed("0", None, threading.Event(), lambda: None)
    try:
        assert wait_for(lambda: camera.newest and camera.state == "offline")
    finally:
        released.set()
        camera.stop()


def test_a_stream_that_falls_behind_is_opened_anew_and_named_once(monkeypatch, caplog):
    openings = []

    def too_much(source, *_):
        openings.append(source)
        yield PICTURE + len(openings) % 2
        raise FallenBehind

    monkeypatch.setattr(feed, "live_frames", too_much)
    camera = Feed("rtsp://admin:hunter2@cam/main", None, threading.Event(), lambda: None)
    wait_for(lambda: len(openings) > 3)
    camera.stop()
    assert caplog.text.count("rtsp://admin:***@cam/main sends more than") == 1
