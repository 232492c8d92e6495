"""Work that only one process may do in a home at a time, such as being its recognizer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import Timeout

from shared.errors import Refusal
from shared.home import Home


@contextmanager
def exclusively(home: Home, work: str, if_taken: str, wait: float = 0) -> Iterator[None]:
    """`if_taken` is the refusal, when another process is still at that work after `wait` seconds."""
    with ExitStack() as held:
        try:
            held.enter_context(home.lock(work, wait))
        except Timeout:
            raise Refusal(if_taken) from None
        yield


@contextmanager
def services_stopped(home: Home, purpose: str) -> Iterator[None]:
    with ExitStack() as held:
        for service in ("recognizer", "dashboard"):
            if_taken = f"the {service} is running: stop Facegate, then {purpose}"
            held.enter_context(exclusively(home, service, if_taken))
        yield


def is_running(home: Home, work: str) -> bool:
    try:
        with home.lock(work, wait=0):
            return False
    except Timeout:
        return True
