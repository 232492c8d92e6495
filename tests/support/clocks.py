"""A machine's clock, as `clock.py` reads it, that a test can move."""

import time

from msgspec.structs import replace

from shared.store.maintenance import clock

DAY = 86_400


class MachineClock:
    def __init__(self, monkeypatch, store):
        self.reading = clock.ClockReading(time.time(), "boot", 100.0)
        monkeypatch.setattr(clock, "read_clock", lambda: self.reading)
        monkeypatch.setattr(time, "time", lambda: self.reading.at)
        clock.trust_clock(store.home)

    def run(self, seconds):
        self.reading = replace(
            self.reading, at=self.reading.at + seconds, uptime=self.reading.uptime + seconds
        )

    def jump(self, seconds, synchronised=False):
        self.reading = replace(self.reading, at=self.reading.at + seconds, synchronised=synchronised)

    def restart(self, seconds_later, synchronised=False):
        boot = self.reading.boot + " again"
        self.reading = clock.ClockReading(self.reading.at + seconds_later, boot, 20.0, synchronised)
