"""Tells fresh frames of a stream from those that have waited in a buffer, by the stream's own stamps."""

import math

LATE_SECONDS = 1.0
CATCH_UP_SECONDS = 1.0
CLOCK_DRIFT = 0.0003  # by which a camera's clock may be slower than ours

FALLS_BEHIND = "sends more than this machine or the network keeps up with"


class FallenBehind(Exception):
    """Only a new connection brings fresh frames again."""


class Pace:
    """Counts a frame's delay from the quickest frame so far, since the camera's clock has another zero."""

    def __init__(self) -> None:
        self._last: tuple[float, float] | None = None
        self._delay = 0.0
        self._rush_until = -math.inf
        self._late_since = math.inf

    def is_fresh(self, stamp: float, now: float) -> bool:
        """Raises FallenBehind once frames have been late for too long."""
        last, self._last = self._last, (stamp, now)
        if last is None:
            self._rush_until = now + CATCH_UP_SECONDS
            return False
        filmed, passed = stamp - last[0], (now - last[1]) * (1 - CLOCK_DRIFT)
        # FFmpeg studies a new stream for seconds, and then hands out those frames in a rush.
        if now < self._rush_until and passed < 0.9 * filmed:
            return False
        self._rush_until = -math.inf
        if filmed > 0:  # a stamp that stands still or goes back says nothing
            self._delay = max(0.0, self._delay + passed - filmed)
        fresh = self._delay <= LATE_SECONDS
        self._late_since = math.inf if fresh else min(self._late_since, now)
        if now - self._late_since > CATCH_UP_SECONDS:
            raise FallenBehind
        return fresh
