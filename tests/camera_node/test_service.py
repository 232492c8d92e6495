"""A real node on the embedded broker."""

import errno
import itertools
import threading
import time

import numpy as np
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from msgspec.structs import replace
from sites import KNOWN, free_port, wait_for, write_video
from stand_in_recognizer import StandInRecognizer, linked_node

from camera_node import kept_file
from camera_node.camera.watcher import Watcher
from camera_node.service import CameraNode
from facegate.broker import embedded_broker
from facegate.demo import walk_past
from shared.messages.node import Face, Report, Snapshot, SnapshotRequest, Unlock, VisitEnded
from shared.settings import Broker
from shared.vision.read import decode_jpeg
from shared.wiring import Camera, Wiring


@pytest.fixture(scope="module")
def broker():
    settings = Broker(port=free_port(), username="facegate", password="test")
    with embedded_broker(settings):
        yield settings


@pytest.fixture
def recognizer(broker):
    with StandInRecognizer(broker, Wiring(pulse=0.2)) as stand_in:
        yield stand_in


def standing_face():
    frames = [frame for _, frame in walk_past([KNOWN], lead_in=0, gap=0)]
    return ((number / 25, frames[len(frames) // 2]) for number in itertools.count())


def test_a_video_waits_for_the_recognizer_and_then_plays_once(broker, tmp_path):
    recognizer = StandInRecognizer(broker, camera=Camera(str(write_video(tmp_path / "door.avi", [KNOWN]))))
    with CameraNode(recognizer.identity, tmp_path, None), recognizer:
        wait_for(lambda: recognizer.beat.camera == "ended" and recognizer.told(VisitEnded))
    assert {face.track for face in recognizer.told(Face)} == {
        end.track for end in recognizer.told(VisitEnded)
    }


def test_an_unlock_is_answered_and_shown_while_frame_work_is_stalled(recognizer, tmp_path, monkeypatch):
    looking, released = threading.Event(), threading.Event()
    monkeypatch.setattr(Watcher, "look", lambda *_: looking.set() or released.wait(600) * [])
    with linked_node(recognizer, tmp_path, frames=standing_face()):
        try:
            recognizer.change(wiring=Wiring(pulse=60.0))
            wait_for(looking.is_set)
            recognizer.send(Unlock(5))
            recognizer.report("unlocked", 5)
            wait_for(lambda: recognizer.beat.door.lock == "unlocked")
        finally:
            released.set()


def test_slow_frame_work_drops_old_frames_instead_of_falling_behind(recognizer, tmp_path, monkeypatch):
    played, behind = [], []

    def numbered():
        for number in itertools.count():
            played.append(number)
            yield number / 25, np.full((1, 1, 3), number)

    def look_slowly(_watcher, frame, _now):
        behind.append(played[-1] - frame[0, 0, 0])
        wanted = len(played) + 5
        wait_for(lambda: len(played) >= wanted or len(behind) > 6)
        return []

    monkeypatch.setattr(Watcher, "look", look_slowly)
    with linked_node(recognizer, tmp_path, frames=numbered()):
        wait_for(lambda: len(behind) > 6)
    assert min(behind[4:7]) <= 2


def test_a_silent_recognizer_is_sent_few_faces(recognizer, tmp_path):
    recognizer.gives_verdicts = False
    with linked_node(recognizer, tmp_path, frames=standing_face()):
        began = time.monotonic()
        wait_for(lambda: len(recognizer.told(Face)) >= 4)
        assert time.monotonic() - began > 0.9


def test_new_settings_apply_without_a_restart(recognizer, tmp_path):
    with linked_node(recognizer, tmp_path, frames=standing_face()):
        wait_for(lambda: recognizer.told(Face))
        recognizer.send(SnapshotRequest(1))
        wait_for(lambda: recognizer.told(Snapshot))
        recognizer.change(camera=Camera(rotation=90), lockdown=True)
        recognizer.send(SnapshotRequest(2))
        recognizer.send(Unlock(1))
        assert "lockdown" in recognizer.report("lock failed", 1).detail
        wait_for(lambda: recognizer.told(VisitEnded) and len(recognizer.told(Snapshot)) == 2)
    before, after = (decode_jpeg(snapshot.jpeg).shape[:2] for snapshot in recognizer.told(Snapshot))
    assert after == before[::-1]


def test_a_missing_file_is_shown_offline_and_has_no_snapshot(recognizer, tmp_path):
    with linked_node(recognizer, tmp_path, source=str(tmp_path / "gone.mp4")):
        wait_for(lambda: recognizer.beat.camera == "offline")
        recognizer.send(SnapshotRequest(1))
        assert wait_for(lambda: recognizer.told(Snapshot)) == [Snapshot(1, b"")]


def test_a_report_has_the_recognizers_time_though_the_nodes_clock_says_1970(
    recognizer, tmp_path, monkeypatch
):
    recognizer.utc = lambda: 1_900_000_000
    monkeypatch.setattr(time, "time", lambda: 12.0)
    with linked_node(recognizer, tmp_path):
        recognizer.send(Unlock(1))
        assert recognizer.report("unlocked", 1).at == pytest.approx(1_900_000_000, abs=60)


def test_a_report_without_a_receipt_is_sent_again_after_a_restart(recognizer, tmp_path):
    recognizer.gives_receipts = False
    with linked_node(recognizer, tmp_path):
        recognizer.send(Unlock(1))
        report = recognizer.report("unlocked", 1)
    recognizer.heard.clear()
    recognizer.gives_receipts = True
    with linked_node(recognizer, tmp_path):
        assert recognizer.report("unlocked", 1) == report
        wait_for(lambda: kept_file.KeptFile(tmp_path / "reports", list[Report]).read() == [])
    assert all(file.stat().st_mode & 0o077 == 0 for file in tmp_path.iterdir())


def test_the_exit_button_works_with_no_recognizer_and_is_reported_later(broker, tmp_path, monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    wiring = Wiring(lock="gpio", address="GPIO17", exit_request="GPIO22", pulse=60.0)
    with StandInRecognizer(broker, wiring) as recognizer, linked_node(recognizer, tmp_path):
        pass
    Device.pin_factory.reset()
    with CameraNode(recognizer.identity, tmp_path, None):
        wait_for(lambda: Device.pin_factory.pin(17).function == "output")
        Device.pin_factory.pin(22).drive_low()
        wait_for(lambda: Device.pin_factory.pin(17).state)
        with StandInRecognizer(broker, wiring) as returned:
            assert returned.report("exit request").at == pytest.approx(time.time(), abs=60)
    assert not Device.pin_factory.pin(17).state


def test_a_restarted_recognizer_is_served_again(broker, tmp_path):
    first = StandInRecognizer(broker)
    with CameraNode(first.identity, tmp_path, None):
        with first:
            first.wait_for_node()
        with StandInRecognizer(broker) as second:
            second.wait_for_node()
            second.send(Unlock(1))
            assert second.report("unlocked", 1)


def test_damaged_files_and_a_full_disk_do_not_stop_the_door(recognizer, tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "settings").write_bytes(b"\x93\xff")
    (tmp_path / "reports").write_bytes(b"")
    monkeypatch.setattr(kept_file, "write_private", disk_full)
    with linked_node(recognizer, tmp_path):
        recognizer.send(Unlock(1))
        assert recognizer.report("unlocked", 1)


def test_a_fault_in_the_code_ends_its_thread_loudly(recognizer, tmp_path, monkeypatch):
    ended = []
    monkeypatch.setattr(threading, "excepthook", lambda failure: ended.append(failure.exc_type))
    monkeypatch.setattr(Watcher, "look", lambda *_: 1 / 0)
    with linked_node(recognizer, tmp_path, frames=standing_face()):
        assert wait_for(lambda: ended) == [ZeroDivisionError]


def test_a_source_given_for_one_run_is_reported_and_gives_way_to_a_newly_saved_one(recognizer, tmp_path):
    with linked_node(recognizer, tmp_path):
        pass
    # This change was saved before the run began, so it is not one that ends the override.
    recognizer.settings = replace(recognizer.settings, camera=Camera(str(tmp_path / "old.avi")))
    with linked_node(recognizer, tmp_path, source=str(tmp_path / "given.avi")):
        recognizer.change(wiring=Wiring(pulse=1.0))
        assert recognizer.beat.source_override.endswith("given.avi")
        recognizer.change(camera=Camera(str(write_video(tmp_path / "saved.avi", [KNOWN]))))
        wait_for(lambda: recognizer.told(Face) and not recognizer.beat.source_override)
