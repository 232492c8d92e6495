"""Runs the threads that describe and match faces, and one that keeps their model and gallery current."""

import logging
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable

from recognizer.describe.describer import Describer
from recognizer.live.inbox import Inbox, TrackKey
from recognizer.site import Recognition
from recognizer.visit.sight import Sight
from shared.errors import Refusal
from shared.home import Home
from shared.parallel import cores
from shared.store.database import Store

log = logging.getLogger(__name__)

STALE_SECONDS = 1.5
FOLLOW_SECONDS = 0.25
LONGEST_FOLLOW_SECONDS = 1.0
FOLLOW_SHARE = 0.04  # reloading takes this share of a core, so that enrolling thousands slows no door
RETRY_SECONDS = 5.0


class Describers:
    def __init__(
        self,
        home: Home,
        recognition: Recognition,
        on_sight: Callable[[TrackKey, Sight], None],
        on_fault: Callable[[str], None],
    ) -> None:
        self.inbox = Inbox()
        self.recognition = recognition
        self.counts: Counter[str] = Counter()
        self.fault = ""
        self._home, self._on_sight, self._on_fault = home, on_sight, on_fault
        self._describer = Describer(recognition.models)
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._follow_changes, name="gallery", daemon=True)]
        self._threads += [
            threading.Thread(target=self._describe_faces, name="describer") for _ in range(cores())
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self.inbox.close()
        for thread in self._threads:
            thread.join(timeout=5)

    def _describe_faces(self) -> None:
        while face := self.inbox.take():
            recognition, describer = self.recognition, self._describer
            if self.fault:
                self.counts["unusable"] += 1
                continue
            if time.monotonic() - face.taken > STALE_SECONDS:
                self.counts["stale"] += 1
                continue
            if recognition.models != describer.models:
                self._describer = describer = Describer(recognition.models)
            try:
                description = describer.describe(face.crop)
                match = recognition.matcher.match(description)
            except Exception as error:  # one camera's odd picture must not stop the other doors
                log.debug("A face could not be described: %s", error, exc_info=True)
                self.counts["unusable"] += 1
                continue
            self.counts["described"] += 1
            sight = Sight(face.crop, description, match, recognition.model_id, face.taken, face.position)
            self._on_sight(face.key, sight)

    def _follow_changes(self) -> None:
        with Store(self._home) as store:
            pause = FOLLOW_SECONDS
            while not self._stopping.wait(RETRY_SECONDS if self.fault else pause):
                began = time.thread_time()
                try:
                    self.recognition, self.fault = self.recognition.refreshed(store), ""
                except (Refusal, sqlite3.Error) as error:
                    # An outdated gallery might admit someone whose photo was taken out.
                    if str(error) != self.fault:
                        log.error("No face is recognized until this is put right: %s", error)
                        self._on_fault(str(error))
                    self.fault = str(error)
                spent = time.thread_time() - began
                pause = min(max(FOLLOW_SECONDS, spent / FOLLOW_SHARE), LONGEST_FOLLOW_SECONDS)
