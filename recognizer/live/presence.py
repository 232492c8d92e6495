"""Notes each second that the recognizer can reach the doors, and logs each gap as an outage."""

from shared.operations.outages import ALARM_SECONDS, last_working, log_back, mark_working
from shared.store.database import Store

MARK_SECONDS = 1.0


class Presence:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._marked: float | None = None

    def keep_up(self, connected: bool, now: float) -> None:
        """A gap is a stop, a freeze or a lost broker."""
        if not connected or (self._marked is not None and now - self._marked < MARK_SECONDS):
            return
        if self._marked is None or now - self._marked >= ALARM_SECONDS:
            log_back(self._store, last_working(self._store.home))
        mark_working(self._store.home)
        self._marked = now
