"""A relay that takes its commands over HTTP or HTTPS."""

import threading
import time
from pathlib import Path
from urllib.parse import quote, urlencode

from camera_node.door.relays.relay import RelayFault, command_for, expect_state, state_shown
from shared.http_client import Cause, HttpAnswer, HttpFailure, HttpLogin, http_call, trust_on_first_use
from shared.relays import filled
from shared.wiring import Wiring

CONNECT_SECONDS = 1.2  # room for one lost packet on Wi-Fi; a later "on" is not sent at all
ANSWER_SECONDS = 3.0  # for a whole command, with its login and the questions about its state
LONGEST_ANSWER = 16_384
STATUS_PAUSES = (0.0, 0.1, 0.3)  # some relays answer first and switch afterwards

_FAILURES: dict[Cause, str] = {
    "unknown host": "the relay's host name is not known",
    "unreachable": "the relay cannot be reached",
    "certificate": "the relay does not speak HTTPS, or its certificate has changed:"
    " if you replaced the relay, run `facegate forget-certificates` on its node's machine",
    "timeout": "the relay did not answer in time",
    "cancelled": "the relay did not answer in time",
    "broken": "the relay's answer cannot be understood",
    "too large": "the relay's answer cannot be understood",
}


class HttpRelay:
    def __init__(self, wiring: Wiring, folder: Path) -> None:
        self._preset, self._folder = wiring.preset, folder
        self._origin = wiring.address if "://" in wiring.address else f"http://{wiring.address}"
        self._channel = quote(wiring.channel or self._preset.first_channel, safe="")
        self._refused = False
        name, password, style = wiring.username or "admin", wiring.password, self._preset.login
        in_query = style == "query"
        self._login = HttpLogin(name, password, style == "basic") if password and not in_query else None
        self._query = "&" + urlencode({"user": name, "password": password}) if password and in_query else ""

    def switch(self, seconds: float, cancel: threading.Event | None = None) -> None:
        self._command(command_for(self._preset, seconds), seconds > 0, cancel)

    def check(self, cancel: threading.Event | None = None) -> None:
        self._command(self._preset.status or self._preset.off, False, cancel)

    def close(self) -> None:
        """No connection stays open, because small devices drop idle ones without saying so."""

    def _command(self, command: str, on: bool, cancel: threading.Event | None) -> None:
        deadline, cancel = time.monotonic() + ANSWER_SECONDS, cancel or threading.Event()
        answer = self._send(command, on, deadline, cancel)
        if not self._preset.shows_on:
            return
        shown = state_shown(self._preset, answer)
        for pause in STATUS_PAUSES:
            if shown == on or cancel.wait(pause):
                break
            try:
                shown = state_shown(self._preset, self._send(self._preset.status, on, deadline, cancel))
            except RelayFault as fault:
                fault.maybe_on |= on  # the command itself has arrived
                raise
        expect_state(on, shown)

    def _send(self, command: str, on: bool, deadline: float, cancel: threading.Event) -> str:
        method, path, body = [*filled(command, channel=self._channel).split(" ", 2), ""][:3]
        kind = "application/json" if body.startswith("{") else "application/x-www-form-urlencoded"
        try:
            certificate = self._certificate()
            answer = http_call(
                method,
                self._origin + path + self._query,
                seconds=deadline - time.monotonic(),
                connect_seconds=CONNECT_SECONDS if on else None,
                body=body.encode(),
                # Tasmota, as it comes, takes commands only with its own address as the referrer.
                headers={"Referer": f"{self._origin}/"} | ({"Content-Type": kind} if body else {}),
                login=self._login,
                certificate=certificate,
                most_bytes=LONGEST_ANSWER,
                cancel=cancel,
            )
        except HttpFailure as failure:
            raise RelayFault(_FAILURES[failure.cause], on and failure.sent) from None
        # Wrong logins fill a Shelly's table of nonces. Its 429 must not hide that first cause.
        self._refused = answer.status in (401, 403) or (answer.status == 429 and self._refused)
        if self._refused:
            raise RelayFault("the relay refused the login: check its password")
        _expect_success(answer, on)
        return answer.body.decode(errors="replace")

    def _certificate(self) -> str:
        if not self._origin.startswith("https"):
            return ""
        try:
            return trust_on_first_use(self._origin, self._folder, ANSWER_SECONDS)
        except OSError as error:
            raise RelayFault(f"the relay's certificate cannot be kept: {error.strerror}") from None


def _expect_success(answer: HttpAnswer, on: bool) -> None:
    if answer.status == 404:
        raise RelayFault("the relay does not know the command (HTTP 404): check its kind and channel")
    if answer.status == 429:
        raise RelayFault("the relay is refusing logins for a moment (HTTP 429)")
    if answer.headers.get("location", "").startswith("https:"):
        raise RelayFault("the relay asks for HTTPS: put https:// before its address")
    if answer.status >= 300:
        raise RelayFault(f"the relay answered with HTTP {answer.status}", maybe_on=on)
