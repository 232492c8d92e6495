"""Tells how old a message is, and whether it came before, without any two clocks agreeing.

Each process picks a random name for its run and stamps messages with its own monotonic clock. A stamp also
says what the receiver's clock must at least have shown at sending, worked out from the receiver's last
stamp. Any delay, in either direction, can only make a message look older than it is.
"""

import itertools
import secrets
from typing import Annotated, NamedTuple

import msgspec

FRESH_SECONDS = 2.0
SILENCE_SECONDS = 7.0  # after this, a peer is offline and what we knew of its clock is forgotten
DRIFT_SECONDS = 0.05

Reading = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
Run = Annotated[bytes, msgspec.Meta(max_length=16)]


class Stamp(msgspec.Struct, frozen=True, array_like=True):
    run: Run
    number: int
    at: Reading
    peer_run: Run
    peer_at: Reading


class PeerClock(NamedTuple):
    """A peer's clock reading, and our own when it reached us."""

    run: bytes
    at: float
    heard: float

    def current(self, now: float) -> bool:
        return now - self.heard < SILENCE_SECONDS


class Freshness:
    """Stamps and checks messages for one process. Any thread may stamp, but only one may check."""

    def __init__(self) -> None:
        self._run = secrets.token_bytes(16)
        self._numbers = itertools.count()
        self._seen: dict[tuple[bytes, int], float] = {}

    def stamp(self, peer: PeerClock | None, now: float) -> Stamp:
        if peer is None or not peer.current(now):
            return Stamp(self._run, next(self._numbers), now, b"", 0.0)
        return Stamp(self._run, next(self._numbers), now, peer.run, peer.at + now - peer.heard)

    def accept(self, stamp: Stamp, now: float) -> float | None:
        """Returns the message's longest possible travel time, or None if it is old or was seen before."""
        age = now - stamp.peer_at
        name = (stamp.run, stamp.number)
        if stamp.peer_run != self._run or not -DRIFT_SECONDS <= age <= FRESH_SECONDS or name in self._seen:
            return None
        # A stamp need only be remembered until it is too old to pass anyway.
        while self._seen and now - self._seen[oldest := next(iter(self._seen))] > 2 * FRESH_SECONDS:
            del self._seen[oldest]
        self._seen[name] = now
        return max(age, 0.0)
