"""Checks of cameras and locks. No check switches a relay on."""

import socket
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from camera_node.camera.pace import FALLS_BEHIND, FallenBehind
from camera_node.camera.picture_check import LASTING_SECONDS, PictureCheck
from camera_node.camera.sources import clip_frames, live_frames
from camera_node.door.relays.drivers import open_relay
from camera_node.door.relays.relay import RelayFault
from facegate.doctor.link import PATIENCE_SECONDS, wait_until_connected
from facegate.doctor.result import CheckResult
from shared.errors import Refusal
from shared.messages.bus import Bus
from shared.messages.health import CameraState
from shared.settings import Broker
from shared.sources import USUAL_PORTS, hide_password, is_live, is_url
from shared.wiring import Wiring

WARM_UP_FRAMES = 15  # a webcam's first pictures are dark

CAMERA_FINDINGS: dict[CameraState, CheckResult] = {
    "working": CheckResult("camera", "ok", "it gives a picture"),
    "none": CheckResult(
        "camera", "warning", "it has no source", "Give it one: see `facegate cameras set --help`."
    ),
    "starting": CheckResult("camera", "warning", "it is starting", "Ask again in a moment."),
    "ended": CheckResult("camera", "warning", "its recording has ended", "Give it a live source."),
    "grey": CheckResult(
        "camera", "warning", "the picture is grey, so liveness cannot be judged", "Light the doorway better."
    ),
    "covered": CheckResult(
        "camera", "fault", "the picture is blank", "Uncover the lens, or light the doorway."
    ),
    "moved": CheckResult(
        "camera",
        "fault",
        "it was moved or blocked, so a face alone opens no real lock",
        "Look at its picture. If the view is right, run `facegate cameras accept-view`.",
    ),
    "frozen": CheckResult("camera", "fault", "the picture is frozen", "Restart the camera."),
    "offline": CheckResult("camera", "fault", "it gives no picture", "Run `facegate doctor` on its machine."),
}
RELAY_ADVICE = "Check the relay's power and network, and its wiring under `facegate door`."


def check_camera(source: str, node_folder: Path, node_runs: bool) -> CheckResult:
    if not source:
        return CAMERA_FINDINGS["none"]
    if not is_live(source):
        return _check_recording(Path(source))
    if node_runs and not is_url(source):
        advice = "Only one program can open it: `facegate doctor` on the running site shows its state."
        return CheckResult("camera", "warning", "the running node holds the webcam", advice)
    try:
        with closing(live_frames(source, node_folder)) as frames:
            pictures = list(islice(frames, WARM_UP_FRAMES))
    except FallenBehind:
        return CheckResult("camera", "fault", f"it {FALLS_BEHIND}", "Use its sub-stream.")
    except Refusal as fault:
        return offline_camera(source, str(fault))
    if not pictures:
        return offline_camera(source, "it gives no picture. Restart it.")
    check = PictureCheck()
    check.state(pictures[-1], 0.0)
    return CAMERA_FINDINGS[check.state(pictures[-1], LASTING_SECONDS["covered"])]


def offline_camera(source: str, fault: str) -> CheckResult:
    """A fault's first sentence is the cause, and the rest is advice."""
    cause, _, advice = fault.partition(". ")
    return CheckResult("camera", "fault", f"{hide_password(source)}: {cause}", advice)


def check_lock(wiring: Wiring, broker: Broker, folder: Path, node_runs: bool) -> CheckResult:
    """With no node running, the relay is told to be off, as a node tells it when it starts."""
    if not wiring.real_lock:
        return CheckResult("lock", "ok", "none is attached, so unlocks are simulated")
    try:
        if not node_runs:
            _switch_off(wiring, broker, folder)
            return CheckResult("lock", "ok", "the relay confirms that it is off")
        if wiring.preset.transport == "http":
            if not _is_reachable(wiring.address):
                raise RelayFault("the relay cannot be reached")
            return CheckResult("lock", "ok", "the relay can be reached")
    except (RelayFault, Refusal) as fault:
        return CheckResult("lock", "fault", str(fault), RELAY_ADVICE)
    advice = "`facegate doctor` on the running site shows its state."
    return CheckResult("lock", "warning", "the running node holds the relay", advice)


def _check_recording(path: Path) -> CheckResult:
    try:
        with closing(clip_frames(path)) as frames:
            next(frames)
    except Refusal as refusal:
        return CheckResult("camera", "fault", f"{path}: {refusal}", CAMERA_FINDINGS["none"].advice)
    return CheckResult("camera", "ok", "it is a recording, which plays once")


def _switch_off(wiring: Wiring, broker: Broker, folder: Path) -> None:
    bus = Bus(broker)
    with closing(open_relay(wiring, bus, folder)) as relay:
        try:
            if wiring.preset.transport == "mqtt":
                bus.start()
                wait_until_connected(bus)
            relay.switch(0)
        finally:
            bus.stop()


def _is_reachable(address: str) -> bool:
    url = urlsplit(address)
    port = url.port or USUAL_PORTS.get(url.scheme, 80)
    with suppress(OSError, UnicodeError), socket.create_connection((url.hostname, port), PATIENCE_SECONDS):
        return True
    return False
