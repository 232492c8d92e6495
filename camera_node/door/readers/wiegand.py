"""Reads a Wiegand reader on two GPIO pins.

Its pulses are too short to poll from Python. The kernel queues each edge with its time and a serial number.
"""

import logging
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from camera_node.door.readers.card_formats import CARD_BITS, key_of
from camera_node.door.readers.listener import ReaderListener

if TYPE_CHECKING:
    import gpiod

log = logging.getLogger(__name__)

FRAME_GAP_SECONDS = 0.025
IDLE_SECONDS = 0.1
REOPEN_SECONDS = 2.0


class WiegandDriver:
    def __init__(self, listener: ReaderListener) -> None:
        self._listener = listener
        self._lines = [int(pin.removeprefix("GPIO")) for pin in (listener.reader.d0, listener.reader.d1)]
        self._bits, self._whole = "", True
        self._edge_ns = self._edge_number = 0

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                with request_edges(self._lines) as request:
                    self._bits, self._edge_number = "", 0
                    self._listener.set_state("listening")
                    while not stopping.is_set():
                        self._read(request)
            except (ImportError, OSError) as error:
                if self._listener.state != "no pins":
                    log.error("%s: %s", self._listener.reader.name, error)
                self._listener.set_state("no pins")
                stopping.wait(REOPEN_SECONDS)

    def _read(self, request: "gpiod.LineRequest") -> None:
        if not request.wait_edge_events(FRAME_GAP_SECONDS if self._bits else IDLE_SECONDS):
            self._end_frame()
            return
        for edge in request.read_edge_events():
            # Lost edges may belong to the frame before this edge, or to its own.
            whole = edge.global_seqno == self._edge_number + 1
            self._whole &= whole
            if edge.timestamp_ns - self._edge_ns > FRAME_GAP_SECONDS * 1e9:
                self._end_frame()
                self._whole = whole
            self._edge_ns, self._edge_number = edge.timestamp_ns, edge.global_seqno
            self._bits = (self._bits + str(self._lines.index(edge.line_offset)))[: CARD_BITS.stop]

    def _end_frame(self) -> None:
        bits, self._bits = self._bits, ""
        if not bits or not self._whole:
            return
        if key := key_of(bits):
            self._listener.key(key)
        else:
            self._listener.card(bits)


def request_edges(lines: list[int]) -> "gpiod.LineRequest":
    import gpiod  # it comes with the gpio extra

    settings = gpiod.LineSettings(edge_detection=gpiod.line.Edge.FALLING, bias=gpiod.line.Bias.PULL_UP)
    for device in sorted(Path("/dev").glob("gpiochip*")):
        with gpiod.Chip(str(device)) as chip:
            # The chip that has a Raspberry Pi's header pins has a different number on each model.
            if chip.get_info().label.startswith("pinctrl-"):
                return chip.request_lines({tuple(lines): settings}, "facegate", CARD_BITS.stop)
    raise FileNotFoundError("this machine has no GPIO header")
