"""A relay that takes its commands over HTTP."""

import logging
import socket
import time
from itertools import islice
from urllib.parse import quote, urlsplit

import requests
from requests.auth import HTTPBasicAuth, HTTPDigestAuth

from camera_node.door.actions import RelayFault
from camera_node.door.relays import command_for, disobeyed, state_shown
from shared.relays import filled
from shared.wiring import Wiring

CONNECT_SECONDS = 1.2  # room for one lost packet on Wi-Fi
ANSWER_SECONDS = 1.5
LOOKUP_SECONDS = 1.0
LONGEST_ANSWER = 16_384
STATUS_PAUSES = (0.0, 0.1, 0.3)  # some relays answer first and switch afterwards

# Its warnings quote the URL, which for some relays holds a secret.
logging.getLogger("urllib3").setLevel(logging.ERROR)


class HttpRelay:
    def __init__(self, wiring: Wiring) -> None:
        self._preset = wiring.preset
        self._url = urlsplit(wiring.address if "://" in wiring.address else f"http://{wiring.address}")
        self._channel = quote(wiring.channel or self._preset.first_channel, safe="")
        self._session = requests.Session()
        self._session.trust_env = False  # no proxy stands between a door and its lock
        # Small devices drop idle connections without saying so.
        self._session.headers.update({"Connection": "close", "Host": self._url.netloc})
        name = wiring.username or "admin"
        if wiring.password and self._preset.login == "digest":
            self._session.auth = HTTPDigestAuth(name, wiring.password)
        elif wiring.password and self._preset.login == "query":
            self._session.params = {"user": name, "password": wiring.password}
        elif wiring.password:
            self._session.auth = HTTPBasicAuth(name.encode(), wiring.password.encode())

    def switch(self, seconds: float) -> None:
        on = seconds > 0
        origin = self._origin(hurry=on)
        answer = self._send(origin, command_for(self._preset, seconds), maybe_on=on)
        if not self._preset.shows_on:
            return
        shown = state_shown(self._preset, answer)
        for pause in STATUS_PAUSES if self._preset.status else ():
            if shown == on:
                break
            time.sleep(pause)
            shown = state_shown(self._preset, self._send(origin, self._preset.status, maybe_on=on))
        if shown != on:
            raise disobeyed(seconds, shown)

    def close(self) -> None:
        self._session.close()

    def _origin(self, hurry: bool) -> str:
        """Looks the name up first, since that has no time limit and must not make an unlock late."""
        began = time.monotonic()
        try:
            found = socket.getaddrinfo(self._url.hostname, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise RelayFault("the relay's host name is not known") from error
        if hurry and time.monotonic() - began > LOOKUP_SECONDS:
            raise RelayFault("the relay's host name took too long to look up: use its IP address")
        addresses = [place[0] for family, *_, place in found if family == socket.AF_INET]
        if self._url.scheme == "https" or not addresses:  # a certificate is checked against the name
            return f"{self._url.scheme}://{self._url.netloc}"
        return f"http://{addresses[0]}:{self._url.port or 80}"

    def _send(self, origin: str, command: str, maybe_on: bool) -> str:
        method, path, body = [*filled(command, channel=self._channel).split(" ", 2), ""][:3]
        kind = "application/json" if body.startswith("{") else "application/x-www-form-urlencoded"
        try:
            with self._session.request(
                method,
                origin + path,
                data=body.encode(),
                # Tasmota, as it comes, takes commands only with its own address as the referrer.
                headers={"Referer": f"{origin}/"} | ({"Content-Type": kind} if body else {}),
                timeout=(CONNECT_SECONDS, ANSWER_SECONDS),
                allow_redirects=False,
                stream=True,
            ) as response:
                if response.status_code in (401, 403):
                    raise RelayFault("the relay refused the login: check its password")
                if response.status_code == 404 and command != self._preset.status:
                    raise RelayFault(
                        "the relay does not know the command (HTTP 404): check its kind and channel"
                    )
                if response.status_code >= 300:
                    raise RelayFault(f"the relay answered with HTTP {response.status_code}", maybe_on)
                return b"".join(islice(response.iter_content(256), LONGEST_ANSWER // 256)).decode(
                    errors="replace"
                )
        except requests.RequestException as error:
            raise _fault_of(error, maybe_on) from None  # the error's own text quotes the URL
        except (KeyError, TypeError, ValueError):  # what requests makes of a malformed header
            raise RelayFault("the relay's answer cannot be understood", maybe_on) from None


def _fault_of(error: requests.RequestException, maybe_on: bool) -> RelayFault:
    if isinstance(error, requests.exceptions.SSLError):
        return RelayFault("the relay's TLS certificate is not trusted")
    # urllib3 wraps a failure to connect, as against a failure on an open connection, with its reason.
    if error.args and hasattr(error.args[0], "reason"):
        return RelayFault("the relay cannot be reached")
    return RelayFault("the relay did not answer in time", maybe_on)
