"""Runs each call to Apprise in a process of its own, which is killed at one overall deadline.

Apprise's own time-out leaves a stuck connection behind in a thread, and its plugins are large to keep loaded.
"""

import re
import subprocess
import sys
from pathlib import Path

import msgspec

from shared.errors import Refusal

DEADLINE_SECONDS = 30


class AlertFailed(Refusal):
    pass


class _Outcome(msgspec.Struct):
    service: str
    fault: str


def service_of(url: str) -> str:
    """Returns the name of the service that the address is for, such as "Slack". Nothing is sent."""
    return _call(url, "", "", None)


def send_alert(url: str, title: str, body: str, picture: bytes | None = None) -> None:
    _call(url, title, body, picture)


def _call(url: str, title: str, body: str, picture: bytes | None) -> str:
    # The address holds passwords, so it goes through a pipe, where other users of the machine cannot see it.
    request = msgspec.json.encode({"url": url, "title": title, "body": body, "picture": picture})
    command = [sys.executable, "-P", str(Path(__file__).with_name("apprise_call.py"))]
    try:
        done = subprocess.run(
            command, input=request, capture_output=True, timeout=DEADLINE_SECONDS, check=True
        )
        outcome = msgspec.json.decode(done.stdout, type=_Outcome)
    except subprocess.TimeoutExpired:
        raise AlertFailed(
            f"the service did not finish its answer within {DEADLINE_SECONDS} seconds"
        ) from None
    except (subprocess.CalledProcessError, msgspec.DecodeError):
        raise AlertFailed("Apprise failed on this address") from None
    if outcome.fault:
        raise AlertFailed(_without_secrets(outcome.fault, url))
    return outcome.service


def _without_secrets(fault: str, url: str) -> str:
    """Any long part of an address may be a token, and some services repeat it in their errors."""
    for part in sorted(re.findall(r"[^/:@?&=]{6,}", url.partition("://")[2]), key=len, reverse=True):
        fault = fault.replace(part, "…")
    return fault[:300].rstrip(".")
