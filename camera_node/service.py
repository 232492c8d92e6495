"""A node runs a camera and, if it owns them, a door's lock, sensors and readers."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from camera_node.camera.loop import CameraLoop
from camera_node.camera.source_override import SourceOverride
from camera_node.door.actions import Notice
from camera_node.door.fire_alarm import FireAlarm
from camera_node.door.loop import DoorLoop
from camera_node.door.offline.loop import OfflineLoop
from camera_node.door.readers.running import RunningReaders
from camera_node.kept_file import KeptFile
from camera_node.spool import Spool
from shared.messages.device_channel import DeviceChannel
from shared.messages.node import (
    HEARTBEAT_SECONDS,
    Heartbeat,
    Hold,
    NodeSettings,
    Receipt,
    Report,
    Signal,
    Snapshot,
    SnapshotRequest,
    ToNode,
    Unlock,
    Verdict,
)
from shared.messages.offline import FIRST_OFFLINE_GRANT, CopyOffer, CopyPart
from shared.messages.sealing import Identity, Welcome
from shared.vision.model_files import ModelFiles
from shared.vision.picture import Picture

GREETING_SECONDS = 0.5


class CameraNode:
    """A context manager. `source` or `frames` takes the place of the configured camera."""

    def __init__(
        self,
        identity: Identity,
        folder: Path,
        models: ModelFiles | None,
        source: str | None = None,
        frames: Iterable[tuple[float, Picture]] | None = None,
        locked_down: Callable[[], bool] = lambda: False,
        fire_alarm: FireAlarm | None = None,
    ) -> None:
        self._wake_link, self._stopping = threading.Event(), threading.Event()
        self._settings_file = KeptFile(folder / "settings", NodeSettings)
        self._spool_file = KeptFile(folder / "reports", list[Report])
        self._settings: NodeSettings | None = None
        self._spool = Spool(self._spool_file.read() or ())
        self._override = SourceOverride(source)
        self._snapshot_requests: deque[int] = deque(maxlen=4)

        self.channel = DeviceChannel(identity, ToNode, self._receive)
        self._offline = OfflineLoop(
            self.channel, folder, self._tell_door, self._report, self._wake_link.set, locked_down
        )
        readers = RunningReaders(self._offline.show, self._report, lambda: self._spool.utc(time.monotonic()))
        self._door = DoorLoop(
            self.channel.bus, folder, readers, fire_alarm or FireAlarm(), self._report, self._wake_link.set
        )
        self._camera_loop = CameraLoop(self.channel, folder, models, frames, self._wake_link.set)
        self._door_thread = threading.Thread(target=self._door.run, name="door")
        self._offline_thread = threading.Thread(target=self._offline.run, name="offline")
        self._link_thread = threading.Thread(target=self._run_link, name="link")
        self._camera_thread = threading.Thread(
            target=self._camera_loop.run, args=[self._stopping], name="camera"
        )

        self._beat: Heartbeat | None = None  # the last one sent since the link came up
        self._beat_at = self._greeted_at = self._welcomed_at = -math.inf

    def __enter__(self) -> Self:
        # With the settings of its last run, the door works before any recognizer does.
        if cached := self._settings_file.read():
            self._apply(cached)
        self.channel.bus.start()
        for thread in (self._door_thread, self._offline_thread, self._link_thread, self._camera_thread):
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._door.post(None)  # first, since an MQTT relay needs the broker to be switched off
        self._door_thread.join()
        self._offline.post(None)
        self._offline_thread.join()
        self._stopping.set()
        self._wake_link.set()
        self._link_thread.join()
        self._camera_thread.join()
        self.channel.bus.stop()
        self._save()

    def _receive(self, message: ToNode) -> None:
        """This runs on the network thread, so it only hands messages on."""
        match message:
            case Unlock() | Hold() | Signal():
                self._tell_door(message)
                return
            case CopyOffer() | CopyPart():
                self._offline.post(message)
                return
            case Verdict():
                self._camera_loop.take_verdict(message)
                return
            case NodeSettings():
                self._override.notice(message.camera)
                self._apply(message)
            case Welcome():
                self._welcomed_at = time.monotonic()
                self._spool.set_clock(message.utc, self._welcomed_at)
            case Receipt():
                self._spool.remove(message.report)
                self._offline.post(message)
            case SnapshotRequest():
                self._snapshot_requests.append(message.request)
        self._wake_link.set()

    def _apply(self, settings: NodeSettings) -> None:
        self._offline.post(settings)
        self._door.post(settings)
        self._camera_loop.camera = self._override.applied_to(settings.camera)
        self._settings = settings

    def _tell_door(self, message: Unlock | Hold | Signal) -> None:
        self._door.post(message)

    def _report(self, notice: Notice) -> None:
        if (notice.grant or 0) >= FIRST_OFFLINE_GRANT:
            self._offline.post(notice)
            return
        self._spool.add(notice, time.monotonic())
        self._wake_link.set()

    def _run_link(self) -> None:
        while not self._stopping.is_set():
            self._wake_link.wait(0.25)
            self._wake_link.clear()
            now = time.monotonic()
            if self.channel.linked:
                self._send_heartbeat(now)
                for report in self._spool.due(now):
                    self.channel.send(report)
                while self._snapshot_requests:
                    self.channel.send(
                        Snapshot(self._snapshot_requests.popleft(), self._camera_loop.snapshot())
                    )
            else:
                self._beat = None
            self._greet(now)
            self._save()

    def _send_heartbeat(self, now: float) -> None:
        beat = Heartbeat(
            self._camera_loop.state,
            self._door.state,
            self._settings.digest if self._settings and not self._override.needs_settings else "",
            camera_fault=self._camera_loop.fault,
            source_override=self._override.shown,
            copy=self._offline.copy_digest,
            scene=self._camera_loop.scene,
        )
        if self._beat and self._beat.settings and self._welcomed_at > self._beat_at:
            self._camera_loop.recognizer_ready.set()
        if beat != self._beat or now - self._beat_at >= HEARTBEAT_SECONDS:
            self._beat, self._beat_at = beat, now
            self.channel.send(beat)

    def _greet(self, now: float) -> None:
        # A recognizer that has restarted drops heartbeats until it has been greeted.
        if self._welcomed_at < self._beat_at < now - GREETING_SECONDS:
            self._beat = None
        if now - self._greeted_at >= (HEARTBEAT_SECONDS if self._beat else GREETING_SECONDS):
            self._greeted_at = now
            self.channel.greet()

    def _save(self) -> None:
        self._spool_file.keep(self._spool.reports())
        if self._settings:
            self._settings_file.keep(self._settings)
