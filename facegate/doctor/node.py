"""The checks on a machine whose cameras have joined a site elsewhere."""

from collections.abc import Iterator
from dataclasses import replace

from camera_node.kept_file import KeptFile
from facegate.doctor.devices import check_camera, check_lock
from facegate.doctor.link import check_broker, seconds_ahead_of_recognizer
from facegate.doctor.machine import MEGABYTE, check_disk, check_models, check_node_clock
from facegate.doctor.result import CheckResult
from shared.exclusive import is_running
from shared.home import Home
from shared.joining import joined_cameras
from shared.messages.node import NodeSettings
from shared.messages.sealing import Identity

MEND_JOIN = "See that the site has this camera and its broker was reloaded, or join again with a new file."


def examine_node(home: Home) -> Iterator[CheckResult]:
    for identity in joined_cameras(home):
        for finding in (*_examine_link(identity), *_examine_devices(home, identity)):
            yield replace(finding, subject=identity.device)
    advice = f"`facegate camera` downloads the models when it can; or copy them into {home.models_folder}."
    yield check_models(
        home, CheckResult("models", "warning", "the AdaBoost detector misses more faces", advice)
    )
    yield check_disk(home, 20 * MEGABYTE)


def _examine_link(identity: Identity) -> Iterator[CheckResult]:
    yield (broker := check_broker(identity.broker, MEND_JOIN))
    ahead = seconds_ahead_of_recognizer(identity) if broker.state == "ok" else None
    if ahead is not None:
        yield CheckResult("recognizer", "ok", "it answers this camera")
        yield check_node_clock(ahead)
    elif broker.state == "ok":
        advice = "Start Facegate on the site's machine, and see that `facegate cameras list` has this camera."
        yield CheckResult("recognizer", "fault", "it does not answer this camera", advice)


def _examine_devices(home: Home, identity: Identity) -> Iterator[CheckResult]:
    settings = KeptFile(home.nodes_folder / identity.device / "settings", NodeSettings).read()
    if settings is None:
        yield CheckResult("camera", "warning", "its settings have not come yet", "Start `facegate camera`.")
        return
    node_runs = is_running(home, "camera")
    yield check_camera(settings.camera.source, home.nodes_folder / identity.device, node_runs)
    if settings.wiring:
        yield check_lock(settings.wiring, identity.broker, home.nodes_folder / identity.device, node_runs)
