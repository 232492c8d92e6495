"""Reads this machine's clocks: the time of day, and the uptime that nobody can set."""

import ctypes
import sys
import time
from functools import cache
from pathlib import Path

import msgspec

_NOT_SYNCHRONISED = 5  # TIME_ERROR of adjtimex(2)


class ClockReading(msgspec.Struct, frozen=True):
    at: float
    boot: str = ""  # empty where the system does not say
    uptime: float = 0.0
    synchronised: bool = False
    exact: bool = True  # False when `at` is only the earliest that it can have been


def read_clock() -> ClockReading:
    # This uptime goes on while the machine sleeps. Only Linux has it, and only Linux names its boots.
    if sys.platform != "linux":
        return ClockReading(time.time())
    return ClockReading(
        time.time(), _boot(), time.clock_gettime(time.CLOCK_BOOTTIME), is_synchronised() is True
    )


def is_synchronised() -> bool | None:
    """Says whether a time server keeps the clock, or None where the system will not tell."""
    request = ctypes.create_string_buffer(512)  # all zeros, which changes nothing
    state = int(_libc().adjtimex(request)) if sys.platform == "linux" else -1
    return None if state < 0 else state != _NOT_SYNCHRONISED


@cache
def _boot() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:  # a sandbox may hide it
        return ""


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
