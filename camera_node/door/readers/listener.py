"""Takes what one reader's driver reads, and hands on whole cards, whole PINs and changes of state."""

import logging
import math
import time
from collections.abc import Callable

from camera_node.door.actions import Notice
from camera_node.door.readers.card_formats import number_of
from shared.messages.node import CodeShown
from shared.readers import READER_FAULTS, Reader, ReaderState

log = logging.getLogger(__name__)

KEY_SECONDS = 10.0  # after this pause, the keys typed so far are forgotten
MOST_KEYS = 32


class ReaderListener:
    """Only its driver's thread calls it."""

    def __init__(
        self, reader: Reader, on_code: Callable[[CodeShown], None], report: Callable[[Notice], None]
    ) -> None:
        self.reader = reader
        self.state: ReaderState = "starting"
        self._on_code, self._report = on_code, report
        self._keys, self._key_at = "", -math.inf
        self._alarmed: ReaderState | None = None

    def card(self, bits: str) -> None:
        self._keys = ""
        if number := number_of(bits):
            self._on_code(CodeShown("badge", number, self.reader.id))
        else:
            log.warning("%s: %d bits were no card, or had the wrong parity.", self.reader.name, len(bits))

    def key(self, key: str) -> None:
        """`#` ends a PIN, and `*` starts it again."""
        now = time.monotonic()
        typed = self._keys if now - self._key_at < KEY_SECONDS else ""
        self._key_at = now
        self._keys = (typed + key)[:MOST_KEYS] if key.isdecimal() else ""
        if key == "#" and typed:
            self._on_code(CodeShown("pin", typed, self.reader.id))

    def keyed(self) -> None:
        self._report(Notice("reader keyed", detail=self.reader.name))

    def set_state(self, state: ReaderState) -> None:
        self.state = state
        if state in READER_FAULTS and state != self._alarmed:
            self._alarmed, detail = state, f"{self.reader.name}: {READER_FAULTS[state]}"
            self._report(Notice("reader tampered" if state == "tampered" else "reader silent", detail=detail))
        elif state in ("working", "listening") and self._alarmed:
            self._alarmed = None
            self._report(Notice("reader working", detail=self.reader.name))
