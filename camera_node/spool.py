"""Holds a node's reports until the server confirms each with a receipt."""

import math
import secrets
import threading
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from camera_node.door.actions import Notice
from shared.messages.node import Report

MOST_REPORTS = 1000
IN_FLIGHT = 20
RESEND_SECONDS = 2.0
ALARMS = (
    "forced open",
    "held open",
    "lock stuck",
    "lock failed",
    "lock fault",
    "reader tampered",
    "fire contact",
    "fire release",
)


@dataclass
class _Spooled:
    report: Report
    made_at: float | None = None  # by this run's monotonic clock
    sent_at: float = -math.inf


class Spool:
    """Any thread may use it. Times are monotonic, and the date comes from the recognizer alone."""

    def __init__(self, kept: Iterable[Report] = ()) -> None:
        self._entries = {report.id: _Spooled(report) for report in kept}
        self._utc_offset: float | None = None
        self._lock = threading.Lock()

    def set_clock(self, utc: float, now: float) -> None:
        with self._lock:
            self._utc_offset = utc - now
            for entry in self._entries.values():
                self._date(entry)

    def utc(self, now: float) -> float | None:
        """Returns the recognizer's time, if it has told it since this node started."""
        return None if self._utc_offset is None else now + self._utc_offset

    def add(self, notice: Notice, now: float) -> None:
        entry = _Spooled(
            Report(secrets.token_hex(12), notice.kind, None, notice.grant, notice.detail[:300]), now
        )
        with self._lock:
            self._date(entry)
            if len(self._entries) >= MOST_REPORTS:
                # The oldest goes, but an alarm only when there is nothing else.
                del self._entries[min(self._entries, key=lambda id: self._entries[id].report.kind in ALARMS)]
            self._entries[entry.report.id] = entry

    def remove(self, report: str) -> None:
        with self._lock:
            self._entries.pop(report, None)

    def reports(self) -> list[Report]:
        with self._lock:
            return [entry.report for entry in self._entries.values()]

    def due(self, now: float) -> list[Report]:
        """Returns the oldest few, in order. The answer to an unlock does not wait behind them."""
        with self._lock:
            due = [
                entry
                for place, entry in enumerate(self._entries.values())
                if now - entry.sent_at >= RESEND_SECONDS
                and (place < IN_FLIGHT or (entry.report.grant is not None and entry.sent_at == -math.inf))
            ]
            for entry in due:
                entry.sent_at = now
            return [entry.report for entry in due]

    def _date(self, entry: _Spooled) -> None:
        if entry.report.at is None and entry.made_at is not None and self._utc_offset is not None:
            entry.report = replace(entry.report, at=min(max(0.0, entry.made_at + self._utc_offset), 1e10))
