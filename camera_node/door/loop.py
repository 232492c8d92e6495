"""Runs a door on a thread of its own, so that no frame, disk or relay can hold it up."""

import contextlib
import queue
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from camera_node.door.actions import Notice
from camera_node.door.controller import DoorController, Event
from camera_node.door.fire_alarm import FireAlarm
from camera_node.door.readers.running import RunningReaders
from camera_node.door.relays.drivers import PANEL_KEY_FILE
from shared.messages.bus import Bus
from shared.messages.health import DoorState
from shared.messages.node import NodeSettings, Unlock
from shared.wiring import Wiring

TICK_SECONDS = 0.025


class DoorLoop:
    def __init__(
        self,
        bus: Bus,
        folder: Path,
        readers: RunningReaders,
        fire_alarm: FireAlarm,
        report: Callable[[Notice], None],
        on_change: Callable[[], None],
    ) -> None:
        self.state: DoorState | None = None  # None while this node owns no lock
        self._bus, self._folder, self._readers = bus, folder, readers
        self._fire_alarm, self._report, self._on_change = fire_alarm, report, on_change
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
                state = replace(self._door.state(now), readers=self._readers.states) if self._door else None
                if state != self.state:
                    self.state = state
                    self._on_change()
        finally:
            self._wire(None)
            self._readers.configure([])

    def _handle(self, event: Event, arrived: float) -> None:
        if isinstance(event, NodeSettings):
            self._wire(event.wiring)
        if self._door:
            self._door.handle(event, arrived, time.monotonic())
        elif isinstance(event, Unlock):
            self._report(Notice("lock failed", event.grant, "this node does not have the door's lock"))
        if isinstance(event, NodeSettings):
            self._readers.configure(event.readers)
            if event.wiring is None or event.wiring.lock != "osdp-panel":
                with contextlib.suppress(OSError):  # so that the next panel can give its own key
                    (self._folder / PANEL_KEY_FILE).unlink()

    def _wire(self, wiring: Wiring | None) -> None:
        if wiring == (self._door.wiring if self._door else None):
            return
        door, self._door = self._door, None
        if door:
            door.close()
        if wiring:
            display = self._readers.display
            self._door = DoorController(
                wiring, self._bus, self._folder, display, self._fire_alarm, self.post, self._report
            )
