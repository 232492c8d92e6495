"""How long a service lives: until it is told to stop, or until one of its threads dies."""

import ctypes
import logging
import os
import platform
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from shared.errors import Refusal
from shared.exclusive import exclusively
from shared.home import Home

log = logging.getLogger(__name__)

STOPPING_SECONDS = 15.0
ROUND_SECONDS = 0.2
# A face gives up the GIL hundreds of times, and by default would wait 5 ms for it each time a page is drawn.
SWITCH_SECONDS = 0.0002
_M_ARENA_MAX = -8  # from glibc's malloc.h


class Lifetime:
    """Make it on the main thread, before any service starts."""

    def __init__(self) -> None:
        self._stopping = self._started = False
        self._fault: str | None = None
        _share_one_heap()
        sys.setswitchinterval(SWITCH_SECONDS)
        threading.excepthook = self._thread_died
        # A process that is ended or suspended without warning would leave a relay on in mid-pulse.
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK", "SIGTSTP"):
            number = getattr(signal, name, None)  # each platform lacks some
            under_nohup = name == "SIGHUP" and number and signal.getsignal(number) is signal.SIG_IGN
            if number and not under_nohup:
                signal.signal(number, signal.SIG_IGN if name == "SIGTSTP" else self._stop)

    def wait(self, each_round: Callable[[], None] = lambda: None, seconds: float | None = None) -> None:
        self._started = True
        end = time.monotonic() + (float("inf") if seconds is None else seconds)
        try:
            while not self._stopping and time.monotonic() < end:
                each_round()
                time.sleep(ROUND_SECONDS)
        finally:
            # A service that hangs on its way out must not look alive.
            _in_the_end(lambda: os._exit(1))
        if self._fault:
            raise Refusal(self._fault)

    def _stop(self, *_: object) -> None:
        stopping, self._stopping = self._stopping, True
        if not stopping and not self._started:
            _in_the_end(self._give_up_starting)

    def _give_up_starting(self) -> None:
        """Ends a slow start at once. A download or a rereading of photos loses nothing by that."""
        if not self._started:
            os._exit(1 if self._fault else 0)

    def _thread_died(self, death: threading.ExceptHookArgs) -> None:
        name = death.thread.name if death.thread else "unnamed"
        log.error("A thread died.", exc_info=death.exc_value)
        self._fault = f'stopped because the thread "{name}" died: {death.exc_value!r}'
        self._stop()


def _in_the_end(last_resort: Callable[[], object]) -> None:
    timer = threading.Timer(STOPPING_SECONDS, last_resort)
    timer.daemon = True
    timer.start()


def only_one(home: Home, service: str) -> AbstractContextManager[None]:
    return exclusively(home, service, f"the {service} service is already running in {home.path}", wait=1)


def _share_one_heap() -> None:
    """Lets each thread reuse the memory that others have freed, which saves about 40 MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
