import socket
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from dashboard.server import THREADS, serving
from shared.errors import Refusal
from shared.home import Home


@pytest.fixture
def client():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def write_certificate(file):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    return file


def use_certificate(home, file):
    home.settings_file.write_text(
        f"[dashboard]\nhost = 'localhost'\ncertificate = '{file}'\nprivate_key = '{file}'\n"
    )


def test_tls_is_served_past_more_idle_connections_than_there_are_threads(tmp_path, client):
    home, certificate = Home(tmp_path / "site"), write_certificate(tmp_path / "site.pem")
    use_certificate(home, certificate)
    with serving(home, 0, None) as link, ExitStack() as idle:
        for _ in range(2 * THREADS):
            idle.enter_context(socket.create_connection(("127.0.0.1", urlsplit(link).port)))
        response = client.get(link, verify=certificate, timeout=60)
    assert link.startswith("https://localhost:")
    assert "Make the administrator" in response.text
    assert "Secure" in response.headers["Set-Cookie"]
    assert "Strict-Transport-Security" in response.headers


def start_sending(link, path, sent, claimed, **headers):
    connection = HTTPConnection("127.0.0.1", urlsplit(link).port, timeout=60)
    form = {"Content-Type": "application/x-www-form-urlencoded", "Content-Length": claimed}
    connection.request("POST", path, b"x" * sent, form | headers)
    return closing(connection)


def test_a_form_that_stalls_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr("dashboard.slow_senders.STALLED_SECONDS", 0.1)
    with serving(Home(tmp_path), 0, None) as link, start_sending(link, "/sign-in", 5, 1000) as stalled:
        assert stalled.getresponse().status == 408


def test_pages_answer_past_more_slow_forms_and_uploads_than_there_are_threads(tmp_path, client, monkeypatch):
    monkeypatch.setattr("dashboard.slow_senders.STALLED_SECONDS", 600)
    with serving(Home(tmp_path), 0, None, demo=True) as link, ExitStack() as slow:
        cookie = "{}={}".format(*client.get(link).request._cookies.items()[0])
        for _ in range(THREADS):
            slow.enter_context(start_sending(link, "/sign-in", 5, 1000))
            slow.enter_context(start_sending(link, "/people/new", 300_000, 400_000, Cookie=cookie))
        for _ in range(5):
            assert client.get(urljoin(link, "/live/pulse"), timeout=60).json()["alarms"] == 0


@pytest.mark.parametrize(
    ("line", "cause"), [("", "cross the network readable"), ("behind_proxy = true", "pose as the proxy")]
)
def test_plain_http_is_not_served_beyond_this_machine(tmp_path, line, cause):
    home = Home(tmp_path)
    home.settings_file.write_text(f"[dashboard]\nhost = '0.0.0.0'\n{line}")
    with pytest.raises(Refusal, match=cause), serving(home, 0, None):
        pass


def test_the_demos_link_signs_in_and_leaves_the_address_bar(tmp_path, client):
    with serving(Home(tmp_path), 0, None, demo=True) as link:
        assert client.get(link + "x").status_code == 403
        response = client.get(link)
        pulse = client.get(urljoin(link, "/live/pulse")).json()
    assert (response.status_code, urlsplit(response.url).path) == (200, "/")
    assert "The recognizer is down" in response.text
    assert pulse["down"] is True


def test_what_stands_in_the_way_of_starting_is_named(tmp_path):
    home, other = Home(tmp_path / "one"), Home(tmp_path / "other")
    with serving(home, 0, None) as link:
        with pytest.raises(Refusal, match="already running"), serving(home, 0, None):
            pass
        with pytest.raises(Refusal, match="--port"), serving(other, urlsplit(link).port, None):
            pass
    use_certificate(other, tmp_path / "missing.pem")
    with pytest.raises(Refusal, match=r"missing\.pem"), serving(other, 0, None):
        pass
