"""Keeps a camera's known scene across restarts, in the node's own folder."""

import hashlib
from pathlib import Path

import msgspec
import numpy as np

from camera_node.camera.scene import KnownScene
from camera_node.camera.view import CELL, View
from camera_node.kept_file import KeptFile
from shared.sources import hide_password
from shared.vision.detect import Detector
from shared.wiring import Camera

SAVE_SECONDS = 3600.0  # slow changes of light are saved seldom, to spare a memory card


class _StoredView(msgspec.Struct, frozen=True):
    rows: int
    columns: int
    edges: bytes
    colours: bytes

    def __post_init__(self) -> None:
        self.view()  # a damaged file must fail while it is read

    def view(self) -> View:
        edges = np.frombuffer(self.edges, "<f2").reshape(2, self.rows * CELL, self.columns * CELL)
        colours = np.frombuffer(self.colours, "<f2").reshape(3, self.rows, self.columns)
        return View(edges.astype(np.float32), colours.astype(np.float32))


class _StoredScene(msgspec.Struct, frozen=True):
    camera: bytes  # a digest of the settings that decide what the camera sees
    view_accepted: float
    views: list[_StoredView]


class SceneFile:
    def __init__(self, node_folder: Path) -> None:
        self._file = KeptFile(node_folder / "scene", _StoredScene)
        self._stored = self._file.read()
        self._camera, self._view_accepted = b"", 0.0
        self._revision, self._saved_at = 0, 0.0

    def open(self, detector: Detector, camera: Camera, source: str, now: float) -> KnownScene:
        """Another source or rotation is an administrator's own choice of view, so it starts a new scene."""
        self._camera = hashlib.sha256(f"{camera.rotation} {hide_password(source)}".encode()).digest()
        self._view_accepted, self._revision, self._saved_at = camera.view_accepted, 0, now
        stored = self._stored
        if stored is None or stored.camera != self._camera:
            return KnownScene(detector)
        # A restored backup holds an older acceptance, which must not make the camera learn again.
        self._view_accepted = max(camera.view_accepted, stored.view_accepted)
        views = [view.view() for view in stored.views]
        return KnownScene(detector, views, learn_anew=camera.view_accepted > stored.view_accepted)

    def save_if_due(self, scene: KnownScene, now: float) -> None:
        if scene.revision != self._revision or now - self._saved_at >= SAVE_SECONDS:
            self._revision, self._saved_at = scene.revision, now
            self.save(scene)

    def save(self, scene: KnownScene) -> None:
        if views := scene.views:
            self._stored = _StoredScene(self._camera, self._view_accepted, list(map(_stored, views)))
            self._file.keep(self._stored)


def _stored(view: View) -> _StoredView:
    rows, columns = view.brightness.shape
    return _StoredView(
        rows, columns, view.edges.astype("<f2").tobytes(), view.colours.astype("<f2").tobytes()
    )
