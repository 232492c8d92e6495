"""Runs a node for each of the site's cameras on this machine, and keeps up as they come and go."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Self

from camera_node.door.fire_alarm import FireAlarm
from camera_node.service import CameraNode
from shared.errors import Refusal
from shared.messages.sealing import identity_of
from shared.settings import read_settings
from shared.store.database import Store
from shared.store.log import audit
from shared.store.site.doors import all_nodes
from shared.store.site.lockdown import is_locked_down
from shared.store.site.settings import read_site
from shared.vision.model_files import ModelFiles, find_models
from shared.vision.picture import Picture

Frames = Iterable[tuple[float, Picture]]


class LocalCameras:
    """`source` stands in for the first camera's own, for this run only. `frames` are by node id."""

    def __init__(
        self, store: Store, source: str | None = None, frames: Mapping[str, Frames] | None = None
    ) -> None:
        self._store = store
        self._broker = read_settings(store.home).broker
        self._frames = frames or {}
        self._running: dict[str, ExitStack] = {}
        self._revision = -1
        self._fire_alarm = FireAlarm()
        self._models: ModelFiles | None = None
        local = self._local_nodes()
        if source is not None and not local:
            raise Refusal("no door has a camera on this machine: add one with `facegate cameras add`")
        self._sources = {next(iter(local)): source} if source is not None else {}

    def __enter__(self) -> Self:
        self.keep_up()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(list(self._running))

    def keep_up(self) -> None:
        revision = audit.revision(self._store)
        if revision == self._revision:
            return
        self._revision, home, wanted = revision, self._store.home, self._local_nodes()
        learned = read_site(self._store).features_in_use == "learned"
        if learned != bool(self._models):
            self._stop(list(self._running))
            self._models = find_models(home.models_folder) if learned else None
        self._stop(self._running.keys() - wanted)
        for left in (folder for folder in home.nodes_folder.glob("*") if folder.name not in wanted):
            shutil.rmtree(left, ignore_errors=True)  # it holds the camera's and the relay's passwords
        for node in (node for node in wanted if node not in self._running):
            identity, folder = identity_of(home, self._broker, node), home.nodes_folder / node
            self._running[node] = ExitStack()
            source, frames = self._sources.get(node), self._frames.get(node)
            locked_down = partial(is_locked_down, home, wanted[node])
            self._running[node].enter_context(
                CameraNode(identity, folder, self._models, source, frames, locked_down, self._fire_alarm)
            )

    def _local_nodes(self) -> dict[str, int]:
        """Returns each node's door, with the first door's nodes first."""
        nodes = sorted(all_nodes(self._store), key=lambda node: node.door)
        return {node.id: node.door for node in nodes if not node.remote}

    def _stop(self, nodes: Iterable[str]) -> None:
        for node in nodes:
            self._running.pop(node).close()
