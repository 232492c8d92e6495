"""The node's own log. Each row is a file, which stays until the server has logged it."""

import contextlib
import logging
import os
import sys
from pathlib import Path

import msgspec

from shared.home import write_private
from shared.messages.offline import MOST_OFFLINE_ROWS, OfflineDecision
from shared.reasons import Result

log = logging.getLogger(__name__)

MOST_PLAIN_DENIALS = 10_000  # so that tapping a wrong card all day leaves room for grants


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "decisions"
        found = filter(None, map(_read, self._folder.glob("[0-9]*")))
        self.rows = {row.number: row for row in sorted(found, key=lambda row: row.at)}

    def add(self, row: OfflineDecision) -> None:
        """Returns once the row would outlive a power cut. Raises OSError if it cannot be kept."""
        if len(self.rows) >= MOST_OFFLINE_ROWS:
            raise OSError(0, "it is full")
        if row.result is Result.DENIED and not row.guesses and len(self.rows) >= MOST_PLAIN_DENIALS:
            return
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._write(row)
        self.rows[row.number] = row
        if sys.platform != "win32":
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def change(self, row: OfflineDecision) -> None:
        self.rows[row.number] = row
        with contextlib.suppress(OSError):  # the row itself is safe; only the lock's answer could be lost
            self._write(row)

    def remove(self, number: int) -> None:
        if self.rows.pop(number, None):
            with contextlib.suppress(OSError):  # the server would know the row, if it came again
                (self._folder / str(number)).unlink()

    def _write(self, row: OfflineDecision) -> None:
        write_private(self._folder / str(row.number), msgspec.msgpack.encode(row))


def _read(file: Path) -> OfflineDecision | None:
    try:
        return msgspec.msgpack.decode(file.read_bytes(), type=OfflineDecision)
    except (OSError, msgspec.DecodeError) as error:
        log.error("The offline decision in %s cannot be read: %s", file, error)
        return None
