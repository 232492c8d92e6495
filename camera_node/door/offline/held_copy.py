"""Fetches the door's copy in parts, keeps it on disk, and drops it when it expires."""

import contextlib
import hashlib
import logging
import math
import zlib
from pathlib import Path

import msgspec

from camera_node.door.offline.clock import ServerTime
from camera_node.kept_file import KeptFile
from shared.access.guesses import Guess
from shared.home import write_private
from shared.machine_clock import read_clock
from shared.messages.offline import CopyOffer, CopyPart, CopyRequest, DoorCopy

log = logging.getLogger(__name__)

WRITE_SECONDS = 600.0  # spares an SD card; after a restart, the copy expires up to this much early


class Confirmation(msgspec.Struct, frozen=True):
    """The last time that the server called the copy current."""

    time: ServerTime
    guesses: tuple[Guess, ...]


class HeldCopy:
    def __init__(self, folder: Path) -> None:
        self.copy: DoorCopy | None = None
        self.digest = ""
        self._file, self._confirmation_file = folder / "copy", KeptFile(folder / "confirmed", Confirmation)
        self.confirmation = self._written = self._confirmation_file.read()
        self._offer, self._offered = CopyOffer(), read_clock()
        self._parts: list[bytes] = []
        with contextlib.suppress(OSError, zlib.error, msgspec.DecodeError):
            self._hold(self._file.read_bytes())

    def offered(self, offer: CopyOffer) -> CopyRequest | None:
        if offer.digest != self._offer.digest:
            self._parts = []
        self._offer, self._offered = offer, read_clock()
        if not offer.digest:
            self.discard()
        elif offer.digest == self.digest:
            self._confirm()
        else:
            return CopyRequest(offer.digest, len(self._parts))
        return None

    def received(self, part: CopyPart) -> CopyRequest | None:
        if (part.digest, part.part) != (self._offer.digest, len(self._parts)) or part.digest == self.digest:
            return None
        self._parts.append(part.content)
        if len(self._parts) < self._offer.parts:
            return CopyRequest(part.digest, len(self._parts))
        packed, self._parts = b"".join(self._parts), []
        self._hold(packed)
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(self._file, packed)
        except OSError as error:
            log.warning("Cannot write %s: %s. Going on from memory.", self._file, error.strerror)
            self._remove_file()  # or a restart would bring back what the new copy took away
        self._confirm()
        return None

    def expires_at(self) -> float:
        if self.copy is None or self.confirmation is None:
            return -math.inf
        return self.confirmation.time.utc + self.copy.hours * 3600

    def discard(self) -> None:
        self.copy, self.digest = None, ""
        self._remove_file()

    def _hold(self, packed: bytes) -> None:
        self.copy, self.digest = DoorCopy.unpacked(packed), hashlib.sha256(packed).hexdigest()

    def _confirm(self) -> None:
        if self._offer.utc is None:
            return
        new = self.confirmation = Confirmation(
            ServerTime(self._offer.utc, self._offered), self._offer.guesses
        )
        old = self._written
        same = old and (old.guesses, old.time.reading.boot) == (new.guesses, new.time.reading.boot)
        if not (old and same and 0 <= new.time.utc - old.time.utc < WRITE_SECONDS):
            self._confirmation_file.keep(new)
            self._written = new

    def _remove_file(self) -> None:
        with contextlib.suppress(OSError):
            self._file.unlink()
