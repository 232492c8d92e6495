"""Reads a source on a thread of its own and keeps only the newest frame, so that delay cannot build up."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from camera_node.camera.pace import FALLS_BEHIND, FallenBehind
from camera_node.camera.picture_check import PictureCheck
from camera_node.camera.sources import clip_frames, live_frames
from shared.errors import Refusal
from shared.messages.health import CameraState
from shared.sources import hide_password, is_live
from shared.vision.picture import Picture

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 1.0
OFFLINE_SECONDS = 1.5
SILENT_SECONDS = 5.0
REOPEN_FROZEN_SECONDS = 30.0
WARN_AGAIN_SECONDS = 600.0
BUSY_GAP_SECONDS = 0.5

Source = str | Iterable[tuple[float, Picture]]


class Frame(NamedTuple):
    picture: Picture
    captured_at: float


class Feed:
    """Retries a camera for ever. It plays a recording once, at its own pace, after `begin` is set."""

    def __init__(
        self, source: Source, node_folder: Path, begin: threading.Event, on_change: Callable[[], None]
    ) -> None:
        self.source, self._node_folder = source, node_folder
        self.frame_gap = 0.0  # the least time between frames that the caller wants
        self._caller_is_busy = False
        self.fault = ""  # why the camera is offline
        self.newest: Frame | None = None
        self._state: CameraState = "none" if source == "" else "starting"
        self._heard_at, self._warned_at = math.inf, -math.inf
        self._begin, self._on_change = begin, on_change
        self._arrived, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._read, name="camera")
        self._thread.start()

    @property
    def state(self) -> CameraState:
        # FFmpeg can take several time-outs in a row to give up on a camera that hangs.
        return "offline" if time.monotonic() - self._heard_at > SILENT_SECONDS else self._state

    def next_frame(self, wait: float) -> Frame | None:
        """Returns the newest frame, if one has come since the last call."""
        self._caller_is_busy = False
        if not self._arrived.wait(wait):
            return None
        self._arrived.clear()
        self._caller_is_busy = True
        return self.newest

    def stop(self) -> None:
        """Waits for the current read, because a process that ends during one is aborted."""
        self._stopping.set()
        self._thread.join()

    def _read(self) -> None:
        if not isinstance(self.source, str):
            self._play(self.source)
        elif is_live(self.source):
            self._watch(self.source)
        elif self.source:
            try:
                with closing(clip_frames(Path(self.source), lambda: self.frame_gap)) as frames:
                    self._play(frames)
            except Refusal as cause:
                self._go_offline(self.source, f"{cause}.")

    def _play(self, frames: Iterable[tuple[float, Picture]]) -> None:
        while not self._begin.wait(0.02):
            if self._stopping.is_set():
                return
        began = None
        for seconds, picture in frames:
            now = time.monotonic()
            # After a stall the recording goes on from where it was, instead of rushing through frames.
            began = now - seconds if began is None else max(began, now - seconds)
            if self._stopping.wait(began + seconds - now):
                return
            self._offer(picture)
            self._become("working")
        self._become("ended")

    def _watch(self, source: str) -> None:
        check = PictureCheck()
        while not self._stopping.is_set():
            cause = "it gives no picture. Restart it."
            try:
                self._watch_until_it_stops(source, check)
            except FallenBehind:
                self._warn_of_delay(source)
                continue
            except Refusal as refusal:
                cause = str(refusal)
            # A stream that ends and starts again at once has not been offline.
            if not 0 <= time.monotonic() - self._heard_at <= OFFLINE_SECONDS:
                self._go_offline(source, cause)
            self._stopping.wait(RECONNECT_SECONDS)

    def _watch_until_it_stops(self, source: str, check: PictureCheck) -> None:
        opened_at = time.monotonic()
        with closing(live_frames(source, self._node_folder, self._live_gap)) as pictures:
            for picture in pictures:
                now = self._heard_at = time.monotonic()
                self._become(check.state(picture, now))
                # One picture must not pass for several frames of a visit.
                if not check.is_repeat or self.newest is None:
                    self._offer(picture)
                stuck = self.state == "frozen" and now - opened_at > REOPEN_FROZEN_SECONDS
                if stuck or self._stopping.is_set():
                    break

    def _live_gap(self) -> float:
        """A frame that is converted while the caller is busy costs memory, and is old when its turn comes."""
        return BUSY_GAP_SECONDS if self._caller_is_busy else self.frame_gap

    def _go_offline(self, source: str, cause: str) -> None:
        if cause != self.fault:
            log.warning("No picture from camera %s: %s", hide_password(source), cause)
        self.newest = None
        self._become("offline", cause)

    def _warn_of_delay(self, source: str) -> None:
        if time.monotonic() - self._warned_at > WARN_AGAIN_SECONDS:
            self._warned_at = time.monotonic()
            log.warning("Camera %s %s: use its sub-stream.", hide_password(source), FALLS_BEHIND)

    def _offer(self, picture: Picture) -> None:
        self.newest = Frame(picture, time.monotonic())
        self._arrived.set()

    def _become(self, state: CameraState, fault: str = "") -> None:
        if (state, fault) != (self._state, self.fault):
            self._state, self.fault = state, fault
            self._on_change()
