"""The kernel's edge queue is stood in for, with gpiod's own events."""

import contextlib
import queue
import time

import pytest
from sites import wait_for

from camera_node.door.readers import listener, wiegand
from camera_node.door.readers.card_formats import bits_of
from shared.readers import Reader

gpiod = pytest.importorskip("gpiod", reason="needs Linux")

READER = Reader(id=1, door=1, name="Outside", kind="wiegand", d0="GPIO23", d1="GPIO24")


class EdgeQueue:
    def __init__(self):
        self.batches, self.number, self.clock = queue.SimpleQueue(), 0, 10**12

    def send(self, *frames, losing=None):
        """The frames are all queued before the driver wakes, as on a busy machine."""
        edges = []
        for frame in frames:
            self.clock += 100_000_000
            for bit in frame:
                self.number, self.clock = self.number + 1, self.clock + 2_000_000
                falling = gpiod.EdgeEvent.Type.FALLING_EDGE.value
                edges.append(gpiod.EdgeEvent(falling, self.clock, 23 + int(bit), self.number, 0))
        self.batches.put([edge for place, edge in enumerate(edges) if place != losing])

    def wait_edge_events(self, seconds):
        time.sleep(seconds * self.batches.empty())
        return not self.batches.empty()

    def read_edge_events(self):
        return self.batches.get()


@pytest.fixture
def wire(bench, monkeypatch):
    edges = EdgeQueue()
    monkeypatch.setattr(wiegand, "request_edges", lambda lines: contextlib.nullcontext(edges))
    bench.configure([READER])
    bench.reaches("listening")
    return edges


def test_cards_and_keys_are_told_apart_and_a_pin_keeps_its_leading_zero(bench, wire):
    wire.send(
        bits_of("8099455", 26), "0101", "1010", "0000", "0100", "11010010", "0001", "1011", f"{2**55:b}"
    )
    wait_for(lambda: len(bench.codes) == 3)
    assert bench.codes == [("badge", "8099455"), ("pin", "0421"), ("badge", str(2**55))]


def test_a_frame_with_a_lost_edge_or_a_wrong_parity_is_dropped(bench, wire):
    wire.send("1" * 32, losing=7)
    wire.send("1" * 26, bits_of("7", 26))
    assert wait_for(lambda: bench.codes) == [("badge", "7")]


def test_keys_that_someone_left_are_forgotten(bench, wire, monkeypatch):
    monkeypatch.setattr(listener, "KEY_SECONDS", 0)
    wire.send("0001", "0010", "1011", bits_of("7", 26))
    assert wait_for(lambda: bench.codes) == [("badge", "7")]


def test_pins_that_cannot_be_opened_raise_an_alarm(bench, monkeypatch):
    monkeypatch.setattr(wiegand.Path, "glob", lambda *_: [])
    bench.configure([READER])
    assert "gpio extra" in wait_for(lambda: bench.notices)[0].detail
