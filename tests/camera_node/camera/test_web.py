"""Web cameras as stand-ins on loopback. Their digest login follows RFC 7616."""

import base64
import hashlib
import socket
from contextlib import suppress
from itertools import count, islice
from urllib.request import parse_http_list, parse_keqv_list

import numpy as np
import pytest
import trustme
from loopback import LoopbackServer, QuietHandler
from sites import free_port

from camera_node.camera import stream
from camera_node.camera.sources import live_frames
from shared.errors import Refusal
from shared.vision.picture import encode_jpeg

LOGIN = "admin:p%40ss"
LEVELS = count(20)


def jpeg():
    return encode_jpeg(np.full((48, 64, 3), next(LEVELS) % 256, np.uint8))


class WebCamera(QuietHandler):
    login = None

    def do_GET(self):
        if not self.is_logged_in():
            digest = f'Digest realm="cam", nonce="n1", qop="auth", algorithm={self.login}'
            self.answer(401, "text/html", b"", 'Basic realm="cam"' if self.login == "Basic" else digest)
        elif self.path == "/snapshot":
            self.answer(200, "image/jpeg", jpeg())
        elif self.path == "/stream":
            self.stream()
        else:
            self.answer({"/": 200, "/busy": 503}.get(self.path, 404), "text/html", b"<p>Welcome</p>")

    def is_logged_in(self):
        kind, _, given = self.headers.get("Authorization", "").partition(" ")
        if self.login == "Basic" or kind != "Digest":
            return kind == self.login and base64.b64decode(given) == b"admin:p@ss"
        fields = parse_keqv_list(parse_http_list(given))

        def digest(*parts):
            return hashlib.new(self.login.replace("-", "").lower(), ":".join(parts).encode()).hexdigest()

        middle = "n1", fields["nc"], fields["cnonce"], "auth"
        return fields["response"] == digest(digest("admin:cam:p@ss"), *middle, digest("GET", self.path))

    def answer(self, status, kind, body, challenge=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        if challenge:
            self.send_header("WWW-Authenticate", challenge)
        self.end_headers()
        self.wfile.write(body)

    def stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            for picture in iter(jpeg, None):
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture)
                self.wfile.write(head + picture + b"\r\n")


def camera(login):
    return type("Camera", (WebCamera,), {"login": login})


def certificate():
    return trustme.CA().issue_cert("camera.local")


def fault_of(source, folder):
    with pytest.raises(Refusal) as fault:
        next(live_frames(source, folder))
    assert "p%40ss" not in str(fault.value)
    return str(fault.value)


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(
    ("path", "login"),
    [
        ("snapshot", "Basic"),
        ("snapshot", "MD5"),
        ("snapshot", "SHA-256"),
        ("stream", "Basic"),
        ("stream", "MD5"),
    ],
)
def test_snapshots_and_streams_give_pictures_behind_each_login(tmp_path, scheme, path, login):
    with LoopbackServer(camera(login), certificate=scheme == "https" and certificate()) as server:
        pictures = list(islice(live_frames(f"{scheme}://{LOGIN}@{server.address}/{path}", tmp_path), 3))
    assert [picture.shape for picture in pictures] == [(48, 64, 3)] * 3
    assert len({picture.tobytes() for picture in pictures}) > 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("http://admin:wrong@{}/snapshot", "refuses the login"),
        ("http://{}/stream", "refuses the login"),
        (f"http://{LOGIN}@{{}}/other", "nothing at that path"),
        (f"http://{LOGIN}@{{}}/busy", "an error of its own"),
        (f"http://{LOGIN}@{{}}/", "not with video or a picture"),
        (f"https://{LOGIN}@{{}}/snapshot", "does not speak TLS"),
    ],
)
def test_a_source_that_does_not_open_says_why(tmp_path, source, cause):
    with LoopbackServer(camera("MD5")) as server:
        assert cause in fault_of(source.format(server.address), tmp_path)


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_camera_that_is_gone_is_told_from_one_that_hangs(tmp_path, monkeypatch, scheme):
    assert "cannot be reached" in fault_of(f"{scheme}://127.0.0.1:{free_port()}/", tmp_path)
    monkeypatch.setattr(stream, "OPEN_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as hung:
        assert "not answer in time" in fault_of(f"{scheme}://127.0.0.1:{hung.getsockname()[1]}/", tmp_path)


@pytest.mark.parametrize("path", ["snapshot", "stream"])
def test_another_certificate_than_the_first_is_refused(tmp_path, path):
    port = free_port()
    source = f"https://{LOGIN}@127.0.0.1:{port}/{path}"
    with LoopbackServer(camera("Basic"), port, certificate()):
        next(live_frames(source, tmp_path))
    with LoopbackServer(camera("Basic"), port, certificate()):
        assert "certificate has changed" in fault_of(source, tmp_path)
