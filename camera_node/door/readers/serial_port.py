"""The serial port of an OSDP bus, as libosdp needs it."""

import logging
from collections.abc import Callable
from typing import TypeVar

import osdp
import serial

log = logging.getLogger(__name__)

REFRESH_SECONDS = 0.01  # libosdp's own thread would serve the bus half as often
REOPEN_SECONDS = 2.0
WRITE_SECONDS = 0.2

Outcome = TypeVar("Outcome")

osdp.set_log_handler(lambda address, _level, text, *_: log.debug("OSDP address %d: %s", address, text))


class SerialPort(osdp.Channel):
    """libosdp calls it from C, where an error would be lost. So `raise_error` raises it afterwards."""

    def __init__(self, port: str, baud: int) -> None:
        self._serial = serial.Serial(port, baud, timeout=0, write_timeout=WRITE_SECONDS, exclusive=True)
        self._error: OSError | None = None

    def read(self, max_bytes: int) -> bytes:
        return self._guarded(lambda: self._serial.read(max_bytes), b"")

    def write(self, buf: bytes) -> int:
        return self._guarded(lambda: self._serial.write(buf) or 0, 0)

    def flush(self) -> None:
        self._guarded(lambda: self._serial.read(self._serial.in_waiting), b"")

    def close(self) -> None:
        self._serial.close()

    def raise_error(self) -> None:
        if self._error:
            raise self._error

    def _guarded(self, call: Callable[[], Outcome], nothing: Outcome) -> Outcome:
        try:
            return call()
        except OSError as error:
            self._error = error
            return nothing
