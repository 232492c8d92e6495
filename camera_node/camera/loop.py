"""The thread that looks at the newest frame and sends its faces."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from camera_node.camera.feed import Feed, Frame, Source
from camera_node.camera.scene_file import SceneFile
from camera_node.camera.tracker import LONGEST_GAP_SECONDS
from camera_node.camera.watcher import Watcher, upright
from shared.messages.device_channel import DeviceChannel
from shared.messages.health import CameraState, SceneHealth
from shared.messages.node import Face, Verdict, VisitEnded
from shared.vision.detect import open_detector
from shared.vision.model_files import ModelFiles
from shared.vision.picture import encode_jpeg
from shared.vision.scaling import scaled
from shared.wiring import Camera

SNAPSHOT_SIDE = 1280
LARGEST_SNAPSHOT = 400_000


class CameraLoop:
    def __init__(
        self,
        channel: DeviceChannel,
        node_folder: Path,
        models: ModelFiles | None,
        source: Source | None,
        on_change: Callable[[], None],
    ) -> None:
        self.camera: Camera | None = None  # set by any thread, and taken up before the next frame
        self.scene = SceneHealth()
        self.recognizer_ready = threading.Event()
        self._channel, self._node_folder = channel, node_folder
        self._models, self._source, self._on_change = models, source, on_change
        self._verdicts: deque[tuple[Verdict, float]] = deque(maxlen=256)
        self._feed: Feed | None = None
        self._scene_file = SceneFile(node_folder)

    @property
    def state(self) -> CameraState:
        feed = self._feed
        state = feed.state if feed else "starting"
        return "moved" if state == "working" and self.scene.state == "changed" else state

    @property
    def fault(self) -> str:
        """Why the camera is offline, and what to do about it. Empty if that is not known."""
        feed = self._feed
        return feed.fault if feed else ""

    def take_verdict(self, verdict: Verdict) -> None:
        self._verdicts.append((verdict, time.monotonic()))

    def snapshot(self) -> bytes:
        """Returns an upright JPEG that fits in a message, or nothing if there is no picture."""
        feed, camera = self._feed, self.camera
        frame = feed.newest if feed and feed.state != "offline" else None
        if frame is None or camera is None:
            return b""
        picture = scaled(frame.picture, min(1.0, SNAPSHOT_SIDE / max(frame.picture.shape)))
        while len(jpeg := encode_jpeg(upright(picture, camera.rotation))) > LARGEST_SNAPSHOT:
            picture = scaled(picture, 0.7)
        return jpeg

    def run(self, stopping: threading.Event) -> None:
        try:
            while not stopping.is_set():
                if self.camera is None:
                    stopping.wait(0.02)
                else:
                    self._watch(self.camera, stopping)
        finally:
            if self._feed:
                self._feed.stop()

    def _watch(self, camera: Camera, stopping: threading.Event) -> None:
        """Watches until the camera's settings change."""
        source = camera.source if self._source is None else self._source
        if source == "":
            self.scene = SceneHealth()
            self._feed_of(source)
            while camera == self.camera and not stopping.wait(0.2):
                pass
            return
        detector, looked_at = open_detector(self._models), time.monotonic()
        scene = self._scene_file.open(detector, camera, source if isinstance(source, str) else "", looked_at)
        watcher, feed = Watcher(detector, camera, scene), self._feed_of(source)
        while camera == self.camera and not stopping.is_set():
            if watcher.health != self.scene:
                self.scene = watcher.health
                self._on_change()
            frame = feed.next_frame(0.2)
            if frame and frame.captured_at != looked_at and self._channel.linked:
                looked_at = frame.captured_at
                self._look(watcher, frame)
                feed.frame_gap = watcher.frame_gap
                self._scene_file.save_if_due(scene, looked_at)
            elif time.monotonic() - looked_at > LONGEST_GAP_SECONDS:
                self._send(watcher.finish(), looked_at)
        self._send(watcher.finish(), looked_at)
        self._scene_file.save(scene)

    def _feed_of(self, source: Source) -> Feed:
        if self._feed is None or self._feed.source != source:
            if self._feed:
                self._feed.stop()
            self._feed = Feed(source, self._node_folder, self.recognizer_ready, self._on_change)
            self._on_change()
        return self._feed

    def _look(self, watcher: Watcher, frame: Frame) -> None:
        while self._verdicts:
            verdict, arrived = self._verdicts.popleft()
            watcher.take_verdict(verdict, min(arrived, frame.captured_at))
        self._send(watcher.look(frame.picture, frame.captured_at), frame.captured_at)

    def _send(self, messages: Iterable[Face | VisitEnded], captured_at: float) -> None:
        for message in messages:
            waited = min(time.monotonic() - captured_at, 3600.0)
            self._channel.send(replace(message, waited=waited) if isinstance(message, Face) else message)
