"""Notices when the machine's clock jumps, by comparing it with the last time that could be trusted.

That time is kept in a file of its own, so that a restore does not move it and a check needs no write lock.
"""

import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from shared.home import Home, write_private
from shared.machine_clock import ClockReading, read_clock
from shared.store.database import Store

_DAY = 86_400
SLACK_SECONDS = 300
# A power-off looks like a jump ahead. Four days are believed, or a month if a time server confirms it.
LONGEST_POWER_OFF = 4 * _DAY
LONGEST_VOUCHED_GAP = 31 * _DAY
_NOTE_EVERY_SECONDS = 60


def doubted_since(store: Store) -> float | None:
    """Returns None while the clock can be trusted, and else the earliest that the true time can be."""
    now, last = read_clock(), _last_trusted(store)
    same_boot = bool(now.boot) and now.boot == last.boot and now.uptime >= last.uptime
    elapsed = now.uptime - last.uptime if same_boot else 0.0
    if _is_plausible(now, last, elapsed, same_boot):
        if now.boot != last.boot or abs(now.at - last.at) > _NOTE_EVERY_SECONDS:
            _note(store.home, now)
        return None
    if not same_boot and now.boot:
        # The uptime counts from here on, so that a clock that was set back never catches up.
        _note(store.home, replace(now, at=last.at, synchronised=False, exact=False))
    return last.at + (elapsed if elapsed <= LONGEST_VOUCHED_GAP else 0.0)


def trusted_time(store: Store) -> float:
    """Returns the clock's time or, while that is in doubt, the earliest that the true time can be."""
    return doubted_since(store) or time.time()


def trust_clock(home: Home) -> None:
    write_private(_file(home), msgspec.json.encode(read_clock()))


def _is_plausible(now: ClockReading, last: ClockReading, elapsed: float, same_boot: bool) -> bool:
    jump = now.at - last.at - elapsed
    if jump < -SLACK_SECONDS or now.at - last.at > LONGEST_VOUCHED_GAP:
        return False
    # A machine with no clock battery starts where it stopped, and jumps when it first reaches a time server.
    if now.synchronised and not (same_boot and last.synchronised):
        return True
    return jump <= (SLACK_SECONDS if same_boot and last.exact else LONGEST_POWER_OFF)


def _last_trusted(store: Store) -> ClockReading:
    """Without the file, as after an upgrade, the newest row of the log says when the site last ran."""
    try:
        return msgspec.json.decode(_file(store.home).read_bytes(), type=ClockReading)
    except (OSError, msgspec.DecodeError):
        newest = (f"SELECT at FROM {table} ORDER BY id DESC LIMIT 1" for table in ("events", "audit"))
        return ClockReading(max(store.value(sql) or 0.0 for sql in newest) or time.time())


def _note(home: Home, reading: ClockReading) -> None:
    with suppress(OSError):  # a full disk must not stop a ruling
        write_private(_file(home), msgspec.json.encode(reading))


def _file(home: Home) -> Path:
    return home.path / "clock.json"
