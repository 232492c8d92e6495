"""Says what time it is at a node that is cut off, or that the time cannot be known."""

import sys
from pathlib import Path

import msgspec

from shared.machine_clock import ClockReading, is_synchronised, read_clock

AGREEING_SECONDS = 120.0


class ServerTime(msgspec.Struct, frozen=True):
    """The server's time, and what this machine's clocks showed at that moment."""

    utc: float
    reading: ClockReading


def trusted_time(last: ServerTime, latest: float) -> float | None:
    """`latest` is a moment that is known to have passed."""
    now, then = read_clock(), last.reading
    if now.boot and now.boot == then.boot and now.uptime >= then.uptime:
        return last.utc + now.uptime - then.uptime  # nobody can set the uptime
    was_right = abs(then.at - last.utc) < AGREEING_SECONDS
    return now.at if was_right and now.at >= max(latest, then.at) and runs_while_off(now.at) else None


def runs_while_off(now: float) -> bool:
    """A machine with no clock battery starts at the time when it stopped, however long ago that was."""
    if sys.platform != "linux" or is_synchronised() or Path("/run/systemd/timesync/synchronized").exists():
        return True
    try:
        return abs(int(Path("/sys/class/rtc/rtc0/since_epoch").read_text()) - now) < AGREEING_SECONDS
    except (OSError, ValueError):
        return False
