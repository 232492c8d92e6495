"""Runs a door on a thread of its own, so that no frame, disk or relay can hold it up."""

import contextlib
import queue
import time
from collections.abc import Callable
from pathlib import Path

from camera_node.door.actions import Notice
from camera_node.door.controller import DoorController, Event
from shared.messages.bus import Bus
from shared.messages.health import DoorState
from shared.messages.node import NodeSettings, Unlock

TICK_SECONDS = 0.025


class DoorLoop:
    def __init__(
        self, bus: Bus, folder: Path, report: Callable[[Notice], None], on_change: Callable[[], None]
    ) -> None:
        self.state: DoorState | None = None  # None while this node owns no lock
        self._bus, self._folder, self._report, self._on_change = bus, folder, report, on_change
        self._events: queue.SimpleQueue[tuple[Event | None, float]] = queue.SimpleQueue()
        self._door: DoorController | None = None

    def post(self, event: Event | None) -> None:
        """Any thread may post. None ends `run`."""
        self._events.put((event, time.monotonic()))

    def run(self) -> None:
        tick_at = 0.0
        try:
            while True:
                with contextlib.suppress(queue.Empty):
                    wait = max(0.0, tick_at - time.monotonic()) if self._door else None
                    event, arrived = self._events.get(timeout=wait)
                    if event is None:
                        return
                    self._handle(event, arrived)
                now = time.monotonic()
                if self._door and now >= tick_at:
                    self._door.tick(now)
                    tick_at = now + TICK_SECONDS
                if (state := self._door.state(now) if self._door else None) != self.state:
                    self.state = state
                    self._on_change()
        finally:
            self._unwire()

    def _handle(self, event: Event, arrived: float) -> None:
        if isinstance(event, NodeSettings) and event.wiring != (self._door.wiring if self._door else None):
            self._unwire()
            if event.wiring:
                self._door = DoorController(event.wiring, self._bus, self._folder, self.post, self._report)
        if self._door:
            self._door.handle(event, arrived, time.monotonic())
        elif isinstance(event, Unlock):
            self._report(Notice("lock failed", event.grant, "this node does not have the door's lock"))

    def _unwire(self) -> None:
        door, self._door = self._door, None
        if door:
            door.close()
