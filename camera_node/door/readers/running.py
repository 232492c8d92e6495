"""Runs a driver for each of a door's readers, and follows changes to their settings."""

import threading
from collections.abc import Callable, Sequence

from camera_node.door.actions import Notice
from camera_node.door.indicators import Display
from camera_node.door.readers.listener import ReaderListener
from camera_node.door.readers.wiegand import WiegandDriver
from shared.messages.node import CodeShown
from shared.readers import Reader, ReaderState


class RunningReaders:
    """The callbacks run on the drivers' threads."""

    def __init__(
        self,
        on_code: Callable[[CodeShown], None],
        report: Callable[[Notice], None],
        utc: Callable[[], float | None],
    ) -> None:
        self.display = Display()
        self._on_code, self._report, self._utc = on_code, report, utc
        self._listeners: list[ReaderListener] = []
        self._threads: list[threading.Thread] = []
        self._stopping = threading.Event()

    @property
    def states(self) -> dict[int, ReaderState]:
        return {listener.reader.id: listener.state for listener in self._listeners}

    def configure(self, readers: Sequence[Reader]) -> None:
        """With no readers, it stops every driver."""
        if list(readers) == [listener.reader for listener in self._listeners]:
            return
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        self._stopping = threading.Event()
        self._listeners = [ReaderListener(reader, self._on_code, self._report) for reader in readers]
        self._threads = [
            threading.Thread(target=run, args=[self._stopping], name="reader") for run in self._drivers()
        ]
        for thread in self._threads:
            thread.start()

    def _drivers(self) -> Sequence[Callable[[threading.Event], None]]:
        drivers = [WiegandDriver(one).run for one in self._listeners if one.reader.kind == "wiegand"]
        polled = [one for one in self._listeners if one.reader.kind == "osdp"]
        for port in {one.reader.port for one in polled}:
            from camera_node.door.readers.osdp_bus import OsdpBus  # other doors need no libosdp

            sharing = [one for one in polled if one.reader.port == port]
            drivers.append(OsdpBus(sharing, self.display, self._utc).run)
        return drivers
