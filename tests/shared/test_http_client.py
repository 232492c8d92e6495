import base64
import contextlib
import socket
import threading
import time
from datetime import UTC, datetime

import pytest
import trustme

from shared import http_client
from shared.http_client import HttpFailure, HttpLogin, http_call, trust_on_first_use
from tests.support.loopback import LoopbackServer, QuietHandler

ANSWER = b"HTTP/1.0 200 OK\r\nX-Padding: " + b"x" * 500 + b"\r\n\r\n"


class Peer(QuietHandler):
    def do_GET(self):
        self.server.logins = [*getattr(self.server, "logins", []), self.headers.get("Authorization")]
        with contextlib.suppress(OSError):
            if self.path.startswith("/trickle"):
                self.wfile.write(ANSWER if self.path.endswith("body") else b"")
                for byte in ANSWER:
                    self.wfile.write(bytes([byte]))
                    time.sleep(0.1)
            elif self.path == "/basic" and not self.server.logins[-1]:
                self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="a"\r\n\r\n')
            else:
                self.wfile.write(ANSWER + b"hello")


@pytest.fixture
def peer():
    with LoopbackServer(Peer) as server:
        yield server


def failure_of(url, **options):
    began = time.monotonic()
    with pytest.raises(HttpFailure) as caught:
        http_call("GET", url, **{"seconds": 30, "most_bytes": 1000} | options)
    assert time.monotonic() - began < 20
    assert caught.value.__context__ is None  # the library's error quotes the URL
    return caught.value.cause, caught.value.sent


@pytest.mark.parametrize("part", ["head", "body"])
def test_an_answer_that_trickles_ends_at_the_deadline(peer, part):
    assert failure_of(f"http://{peer.address}/trickle-{part}", seconds=1) == ("timeout", True)


def test_a_name_lookup_that_hangs_ends_at_the_deadline(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: released.wait(30) * [])
    assert failure_of("http://relay.test/", seconds=0.1) == ("unreachable", False)
    released.set()


def test_an_unknown_name_is_told_from_a_dead_host(monkeypatch):
    with LoopbackServer(Peer) as gone:
        pass
    assert failure_of(f"http://{gone.address}/") == ("unreachable", False)

    def unknown(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert failure_of("http://relay.test/") == ("unknown host", False)


def test_a_call_can_be_cancelled(peer):
    threading.Timer(0.2, (cancel := threading.Event()).set).start()
    assert failure_of(f"http://{peer.address}/trickle-head", cancel=cancel)[0] == "cancelled"


def test_a_body_is_read_only_up_to_its_limit(peer):
    assert http_call("GET", f"http://{peer.address}/", seconds=30, most_bytes=5).body == b"hello"
    assert failure_of(f"http://{peer.address}/", most_bytes=4) == ("too large", True)
    assert http_call("GET", f"http://{peer.address}/trickle-body", seconds=30).status == 200


def test_the_password_itself_is_sent_only_to_a_peer_that_asks_for_basic(peer):
    login, basic = HttpLogin("admin", "pü"), "Basic " + base64.b64encode("admin:pü".encode()).decode()
    for path in ("", "basic", "basic"):
        assert http_call("GET", f"http://{peer.address}/{path}", seconds=30, login=login).status == 200
    assert peer.logins == [None, None, basic, basic]


def test_a_private_certificate_is_trusted_on_first_use_and_no_other_after_it(tmp_path):
    authority = trustme.CA()
    expired = authority.issue_cert("shelly", not_after=datetime(2020, 1, 1, tzinfo=UTC))
    with LoopbackServer(Peer, certificate=expired) as device:
        url = f"https://{device.address}/"
        assert failure_of(url) == ("certificate", False)
        assert (
            http_call("GET", url, seconds=30, certificate=trust_on_first_use(url, tmp_path, 30)).status == 200
        )
    with LoopbackServer(Peer, device.server_port, authority.issue_cert("shelly")):
        assert failure_of(url, certificate=trust_on_first_use(url, tmp_path, 30)) == ("certificate", False)


def test_a_certificate_from_a_trusted_authority_is_not_pinned(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setattr(http_client, "_tls_context", http_client._tls_context.__wrapped__)
    with LoopbackServer(Peer, certificate=authority.issue_cert("127.0.0.1")) as device:
        assert trust_on_first_use(f"https://{device.address}/", tmp_path, 30) == ""
