import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from other_systems import Trickler

from shared.errors import Refusal
from shared.vision import model_files
from shared.vision.model_files import Published, download_models, find_models
from tests.support.loopback import LoopbackServer

NAMES = "a.onnx", "b.onnx", "c.onnx"


@pytest.fixture
def publisher(monkeypatch):
    """A local server of three small files. A file that is None makes it hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/files/"):  # as the real publisher sends its visitors on
                self.send_response(302)
                self.send_header("Location", f"/files{self.path}")
                self.end_headers()
                return
            name = self.path.removeprefix("/files/")
            server.asked.append(name)
            if name not in server.files:
                self.send_error(404)
            elif server.files[name] is not None:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(server.files[name])

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked = {name: name.encode() for name in NAMES}, []
    published = [
        Published(
            name,
            f"http://127.0.0.1:{server.server_port}/{name}",
            (hashlib.sha256(name.encode()).hexdigest(), hashlib.sha256(b"other export").hexdigest()),
        )
        for name in NAMES
    ]
    monkeypatch.setattr(model_files, "PUBLISHED", published)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_models_are_downloaded_once(publisher, tmp_path):
    folder = tmp_path / "models"
    assert find_models(folder) is None
    assert download_models(folder) == download_models(folder) == find_models(folder)
    assert (
        list(dict.fromkeys(publisher.asked)) == list(NAMES) == sorted(file.name for file in folder.iterdir())
    )


def test_a_partial_or_damaged_set_is_refused_and_then_repaired(publisher, tmp_path):
    (tmp_path / "a.onnx").write_bytes(b"other export")
    with pytest.raises(Refusal, match=r"b\.onnx is missing"):
        find_models(tmp_path)
    (tmp_path / "b.onnx").write_bytes(b"half")
    with pytest.raises(Refusal, match=r"b\.onnx is damaged"):
        find_models(tmp_path)
    assert download_models(tmp_path) == find_models(tmp_path)
    assert list(dict.fromkeys(publisher.asked)) == ["b.onnx", "c.onnx"]


@pytest.mark.parametrize(
    ("last", "cause"), [({"c.onnx": b"swapped"}, "SHA-256"), ({}, "404"), ({"c.onnx": None}, "no answer")]
)
def test_a_failed_download_leaves_nothing_behind(publisher, tmp_path, last, cause):
    del publisher.files["c.onnx"]
    publisher.files |= last
    with pytest.raises(Refusal, match=cause):
        download_models(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_publisher_that_trickles_is_given_up_at_the_deadline(monkeypatch, tmp_path):
    monkeypatch.setattr(model_files, "ANSWER_SECONDS", 0.5)
    with LoopbackServer(Trickler) as server:
        monkeypatch.setattr(
            model_files, "PUBLISHED", [Published("a.onnx", f"http://{server.address}/", ("",))]
        )
        with pytest.raises(Refusal, match="timeout"):
            download_models(tmp_path)
