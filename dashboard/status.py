"""Keeps the recognizer's latest word on itself and its cameras, so that no page waits for it."""

import threading
from typing import Self

from shared.errors import Refusal
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import GetStatus, Status

ASK_SECONDS = 0.5
SILENT_SECONDS = 3.0


class StatusWatch:
    def __init__(self, recognizer_client: RecognizerClient) -> None:
        self.status: Status | None = None  # None while the recognizer is down
        self._recognizer_client = recognizer_client
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="status", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()

    def _watch(self) -> None:
        try:
            while not self._stopping.is_set():
                self.status = self._ask()
                self._stopping.wait(ASK_SECONDS)
        finally:
            self.status = None

    def _ask(self) -> Status | None:
        try:
            return self._recognizer_client.ask(GetStatus(), Status, wait=SILENT_SECONDS)
        except Refusal:
            return None
