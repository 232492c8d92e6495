import hashlib
from functools import partial
from http.server import SimpleHTTPRequestHandler

from facegate.joined_cameras import detector_models
from shared.home import Home
from shared.vision import model_files
from tests.support.loopback import LoopbackServer


def test_a_node_downloads_its_models_or_says_that_it_does_without(tmp_path, monkeypatch, caplog):
    with LoopbackServer(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        digests, address = (hashlib.sha256(b"weights").hexdigest(),), f"http://{server.address}"
        published = [model_files.Published(name, f"{address}/model", digests) for name in "abc"]
        monkeypatch.setattr(model_files, "PUBLISHED", published)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FACEGATE_MODELS")
        home = Home(tmp_path / "node")
        assert detector_models(home) is None
        assert "Using the AdaBoost detector" in caplog.text
        (tmp_path / "model").write_bytes(b"weights")
        assert detector_models(home).yunet.read_bytes() == b"weights"
    assert detector_models(home).yunet == home.models_folder / "a"
