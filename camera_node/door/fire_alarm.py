"""Passes a fire contact's alarm between the doors of one machine, so that it needs no server."""

import threading


class FireAlarm:
    """The nodes of one site in one process share it. Times are monotonic."""

    def __init__(self) -> None:
        self._since: dict[object, float] = {}
        self._lock = threading.Lock()

    def set(self, door: object, signals: bool, now: float) -> None:
        with self._lock:
            if signals:
                self._since.setdefault(door, now)
            else:
                self._since.pop(door, None)

    def elsewhere_since(self, door: object) -> float | None:
        """Returns when the contact of another door began to signal, if one does."""
        with self._lock:
            return min((since for other, since in self._since.items() if other is not door), default=None)
