"""Keeps the recognizer's latest status, so that no page waits for it, and logs when it is down."""

import logging
import sqlite3
import threading
import time
from typing import Self

from shared.errors import Refusal
from shared.home import Home
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import GetStatus, Status
from shared.operations import outages
from shared.store.database import Store

log = logging.getLogger(__name__)

ASK_SECONDS = 0.5
SILENT_SECONDS = 3.0


class StatusWatch:
    def __init__(self, home: Home, recognizer_client: RecognizerClient) -> None:
        self.status: Status | None = None  # None while the recognizer is down
        self._home, self._recognizer_client = home, recognizer_client
        self._outage_logged = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="status", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()

    def _watch(self) -> None:
        heard, heard_at = time.monotonic(), None
        try:
            while not self._stopping.is_set():
                self.status = self._ask()
                if self.status:
                    heard, heard_at = time.monotonic(), time.time()
                self._log_outage(time.monotonic() - heard >= outages.ALARM_SECONDS, heard_at)
                self._stopping.wait(ASK_SECONDS)
        finally:
            self.status = None

    def _log_outage(self, is_down: bool, heard_at: float | None) -> None:
        if is_down == self._outage_logged or self._stopping.is_set():
            return
        since = heard_at or outages.last_working(self._home)
        if since is None:
            return
        try:
            with Store(self._home) as store:
                if is_down:
                    outages.log_down(store, since)
                else:
                    outages.log_back(store)
            self._outage_logged = is_down
        except sqlite3.Error as error:
            log.info("The recognizer's outage is not logged yet: %s", error)

    def _ask(self) -> Status | None:
        try:
            return self._recognizer_client.ask(GetStatus(), Status, wait=SILENT_SECONDS)
        except Refusal:
            return None
