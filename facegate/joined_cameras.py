"""Runs the cameras of this machine that have joined a site on another."""

import logging
from contextlib import ExitStack
from typing import Self

from camera_node.door.fire_alarm import FireAlarm
from camera_node.service import CameraNode
from shared.errors import Refusal
from shared.home import Home
from shared.joining import joined_cameras
from shared.vision.model_files import ModelFiles, download_models, find_models

log = logging.getLogger(__name__)


class JoinedCameras:
    """`source` stands in for the first camera's own, for this run only."""

    def __init__(self, home: Home, source: str | None = None) -> None:
        self._home, self._source = home, source
        self._running = ExitStack()

    def __enter__(self) -> Self:
        identities, models = joined_cameras(self._home), detector_models(self._home)
        fire_alarms = {identity.site: FireAlarm() for identity in identities}
        with ExitStack() as starting:
            for number, identity in enumerate(identities):
                folder, source = self._home.nodes_folder / identity.device, None if number else self._source
                node = CameraNode(identity, folder, models, source, fire_alarm=fire_alarms[identity.site])
                starting.enter_context(node)
            self._running = starting.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def keep_up(self) -> None:
        """There is nothing to follow here: the recognizer sends each camera its settings."""


def detector_models(home: Home) -> ModelFiles | None:
    """Returns None if the download fails. The built-in detector then serves, so the door still works."""
    folder = home.models_folder
    try:
        if not home.models_are_given:
            return download_models(folder)
        if models := find_models(folder):
            return models
        raise Refusal("FACEGATE_MODELS names a folder without the models")
    except Refusal as refusal:
        log.warning(
            "Using the AdaBoost detector, which misses more faces (%s). Copy the site's models into %s.",
            refusal,
            folder,
        )
        return None
