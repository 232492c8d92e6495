"""How long a service lives: until it is told to stop, or until one of its threads dies."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import Timeout

from shared.errors import Refusal
from shared.home import Home

log = logging.getLogger(__name__)

STOPPING_SECONDS = 15.0
ROUND_SECONDS = 0.2


class Lifetime:
    """Make it on the main thread, before any service starts."""

    def __init__(self) -> None:
        self._stopping = False
        self._fault: str | None = None
        threading.excepthook = self._thread_died
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)

    def wait(self, each_round: Callable[[], None] = lambda: None, seconds: float | None = None) -> None:
        end = time.monotonic() + (float("inf") if seconds is None else seconds)
        try:
            while not self._stopping and time.monotonic() < end:
                each_round()
                time.sleep(ROUND_SECONDS)
        finally:
            # A service that hangs on its way out must not look alive.
            last_resort = threading.Timer(STOPPING_SECONDS, os._exit, [1])
            last_resort.daemon = True
            last_resort.start()
        if self._fault:
            raise Refusal(self._fault)

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _thread_died(self, death: threading.ExceptHookArgs) -> None:
        name = death.thread.name if death.thread else "unnamed"
        log.error("A thread died.", exc_info=death.exc_value)
        self._fault = f'stopped because the thread "{name}" died: {death.exc_value!r}'
        self._stop()


@contextmanager
def only_one(home: Home, service: str) -> Iterator[None]:
    lock = home.lock(service, wait=1)
    try:
        lock.acquire()
    except Timeout:
        raise Refusal(f"the {service} service is already running in {home.path}") from None
    try:
        yield
    finally:
        lock.release()
