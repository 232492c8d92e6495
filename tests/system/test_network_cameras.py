"""A real node watching a real RTSP server, and an HTTP camera, all on loopback."""

import os
import signal
import socket
import struct
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from itertools import cycle, islice

import pytest
from sites import KNOWN, free_port, mosquitto, wait_for, write_video
from stand_in_recognizer import StandInRecognizer, linked_node

from camera_node.camera import stream
from camera_node.camera.decoding import VideoDecoder
from camera_node.camera.pace import FallenBehind
from camera_node.camera.sources import clip_frames, live_frames
from shared.errors import Refusal
from shared.messages.node import Face
from shared.settings import Broker
from shared.vision.picture import encode_jpeg
from shared.wiring import Camera
from tests.support import rtsp
from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.rtsp import PASSWORD


@pytest.fixture
def recognizer(program, tmp_path):
    with mosquitto(program, tmp_path) as port, StandInRecognizer(Broker("127.0.0.1", port)) as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def clip(tmp_path_factory, program):
    folder = tmp_path_factory.mktemp("clip")
    made = write_video(folder / "door.avi", [KNOWN])
    h264 = ["-c:v", "libx264", "-preset", "ultrafast", "-g", "5", "-pix_fmt", "yuv420p"]
    subprocess.run([program("ffmpeg"), "-v", "error", "-i", made, *h264, folder / "door.mp4"], check=True)
    return folder / "door.mp4"


def first_pictures(source, folder, count=1):
    """The pictures, and why there are none."""
    try:
        return list(islice(live_frames(source, folder), count)), ""
    except Refusal as fault:
        return [], str(fault)


def wait_for_faces(recognizer):
    before = len(recognizer.told(Face))
    wait_for(
        lambda: len(recognizer.told(Face)) >= before + 3 and recognizer.beat.camera in ("working", "grey")
    )


def wait_for_offline(recognizer):
    wait_for(lambda: recognizer.beat.camera == "offline")


def test_a_camera_that_is_late_hangs_or_dies_is_shown_offline_and_recovers(
    program, tmp_path, recognizer, clip, caplog, capfd, monkeypatch
):
    monkeypatch.setattr(stream, "OPEN_SECONDS", 3)
    monkeypatch.setattr(stream, "READ_SECONDS", 2)
    port = free_port()
    with linked_node(recognizer, tmp_path):
        recognizer.change(camera=Camera(rtsp.url(port)))
        wait_for_offline(recognizer)
        with rtsp.camera(program, tmp_path, port, clip) as server:
            wait_for_faces(recognizer)
            os.kill(server.pid, signal.SIGSTOP)
            wait_for_offline(recognizer)
            os.kill(server.pid, signal.SIGCONT)
            wait_for_faces(recognizer)
        wait_for_offline(recognizer)

        # While it boots, it takes a connection and never answers it.
        with socket.create_server(("127.0.0.1", port)) as booting:
            booting.settimeout(60)
            unanswered, _ = booting.accept()
        with unanswered, rtsp.camera(program, tmp_path, port, clip):
            wait_for_faces(recognizer)
            recognizer.change(camera=Camera(f"rtsp://admin:not-{PASSWORD}@127.0.0.1:{port}/door"))
            wait_for(lambda: "refuses the login" in recognizer.beat.camera_fault)
    assert f"rtsp://admin:***@127.0.0.1:{port}/door" in caplog.text
    assert PASSWORD not in caplog.text + "".join(capfd.readouterr())


def test_an_rtsps_camera_is_trusted_on_first_use_and_a_wrong_path_is_named(program, tmp_path, clip):
    tls_port = free_port()
    source = f"rtsps://admin:{PASSWORD}@127.0.0.1:{tls_port}/door"
    with rtsp.camera(program, tmp_path, free_port(), clip, tls_port):
        wait_for(lambda: first_pictures(source, tmp_path)[0])
        assert "nothing at that path" in first_pictures(source + "s", tmp_path)[1]
    assert "cannot be reached" in first_pictures(source, tmp_path)[1]
    with rtsp.camera(program, tmp_path, free_port(), clip, tls_port):
        wait_for(lambda: first_pictures(source, tmp_path / "another node")[0])
        assert "certificate has changed" in first_pictures(source, tmp_path)[1]


def test_a_decoder_slower_than_the_stream_is_stopped(program, tmp_path, clip, monkeypatch):
    port, decoded = free_port(), VideoDecoder.frames
    monkeypatch.setattr(
        VideoDecoder, "frames", lambda *how: (time.sleep(0.5) or one for one in decoded(*how))
    )
    source = rtsp.url(port)
    with rtsp.camera(program, tmp_path, port, clip), pytest.raises(FallenBehind):
        wait_for(lambda: first_pictures(source, tmp_path, 10)[0])


def test_a_motion_jpeg_camera_is_watched_and_its_password_kept_quiet(
    tmp_path, recognizer, clip, caplog, capfd
):
    pictures, gone = [encode_jpeg(frame) for _, frame in clip_frames(clip)], threading.Event()

    class MotionJpeg(QuietHandler):
        def do_GET(self):
            self.send_response(404 if gone.is_set() else 200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                for picture in cycle(pictures):
                    if gone.wait(0.05):
                        return
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture)
                    self.wfile.write(head + picture + b"\r\n")

    with ExitStack() as running:
        server = running.enter_context(LoopbackServer(MotionJpeg))
        source = f"http://{server.address}/video?user=admin&pwd={PASSWORD}"
        running.enter_context(linked_node(recognizer, tmp_path, source=source))
        running.callback(gone.set)
        wait_for_faces(recognizer)
        gone.set()
        wait_for_offline(recognizer)
    assert PASSWORD not in caplog.text + "".join(capfd.readouterr())


def test_a_phones_video_is_turned_upright(tmp_path, clip):
    # The track's header ends with its matrix, whose first five numbers hold the turn.
    content = bytearray(clip.read_bytes())
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, 0, 65536, 0, -65536, 0)
    (tmp_path / "phone.mov").write_bytes(content)
    (_, plain), (_, turned) = next(clip_frames(clip)), next(clip_frames(tmp_path / "phone.mov"))
    assert turned.shape[:2] == plain.shape[1::-1]
