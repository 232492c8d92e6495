"""Checks of cameras and locks. No check switches a relay on."""

import socket
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from camera_node.door.actions import RelayFault
from camera_node.door.relays import open_relay
from camera_node.picture_check import LASTING_SECONDS, PictureCheck
from camera_node.sources import clip_frames, live_frames
from facegate.doctor.finding import Finding
from facegate.doctor.link import PATIENCE_SECONDS, wait_until_connected
from shared.errors import Refusal
from shared.messages.bus import Bus
from shared.messages.health import CameraState
from shared.settings import Broker
from shared.sources import hide_password, is_live, is_url
from shared.wiring import Wiring

WARM_UP_FRAMES = 15  # a webcam's first pictures are dark

CAMERA_FINDINGS: dict[CameraState, Finding] = {
    "working": Finding("camera", "ok", "it gives a picture"),
    "none": Finding("camera", "warning", "it has no source", "Give it one: `facegate cameras set --source`."),
    "starting": Finding("camera", "warning", "it is starting", "Ask again in a moment."),
    "ended": Finding("camera", "warning", "its recording has ended", "Give it a live source."),
    "grey": Finding(
        "camera", "warning", "the picture is grey, so liveness cannot be judged", "Light the doorway better."
    ),
    "covered": Finding("camera", "fault", "the picture is blank", "Uncover the lens, or light the doorway."),
    "frozen": Finding("camera", "fault", "the picture is frozen", "Restart the camera."),
    "offline": Finding(
        "camera",
        "fault",
        "it gives no picture",
        "Check its power, address and password. A webcam needs the group video, and no other user.",
    ),
}
RELAY_ADVICE = "Check the relay's power and network, and its wiring under `facegate door`."


def check_camera(source: str, node_runs: bool) -> Finding:
    if not source:
        return CAMERA_FINDINGS["none"]
    if not is_live(source):
        return _check_recording(Path(source))
    if node_runs and not is_url(source):
        advice = "Only one program can open it: `facegate doctor` on the running site shows its state."
        return Finding("camera", "warning", "the running node holds the webcam", advice)
    with closing(live_frames(source)) as frames:
        pictures = [picture for _, picture in zip(range(WARM_UP_FRAMES), frames, strict=False)]
    if not pictures:
        return replace(CAMERA_FINDINGS["offline"], detail=f"{hide_password(source)} gives no picture")
    check = PictureCheck()
    check.state(pictures[-1], 0.0)
    return CAMERA_FINDINGS[check.state(pictures[-1], LASTING_SECONDS["covered"])]


def check_lock(wiring: Wiring, broker: Broker, node_runs: bool) -> Finding:
    """With no node running, the relay is told to be off, as a node tells it when it starts."""
    if not wiring.real_lock:
        return Finding("lock", "ok", "none is attached, so unlocks are simulated")
    try:
        if not node_runs:
            _switch_off(wiring, broker)
            return Finding("lock", "ok", "the relay confirms that it is off")
        if wiring.preset.transport == "http":
            _reach(wiring.address)
            return Finding("lock", "ok", "the relay can be reached")
    except (RelayFault, Refusal) as fault:
        return Finding("lock", "fault", str(fault), RELAY_ADVICE)
    advice = "`facegate doctor` on the running site shows its state."
    return Finding("lock", "warning", "the running node holds the relay", advice)


def _check_recording(path: Path) -> Finding:
    try:
        with closing(clip_frames(path)) as frames:
            next(frames)
    except Refusal as refusal:
        return Finding("camera", "fault", f"{path}: {refusal}", CAMERA_FINDINGS["none"].advice)
    return Finding("camera", "ok", "it is a recording, which plays once")


def _switch_off(wiring: Wiring, broker: Broker) -> None:
    bus = Bus(broker)
    with closing(open_relay(wiring, bus)) as relay:
        try:
            if wiring.preset.transport == "mqtt":
                bus.start()
                wait_until_connected(bus)
            relay.switch(0)
        finally:
            bus.stop()


def _reach(address: str) -> None:
    url = urlsplit(address)
    port = url.port or (443 if url.scheme == "https" else 80)
    with suppress(OSError), socket.create_connection((url.hostname, port), PATIENCE_SECONDS):
        return
    raise RelayFault("the relay cannot be reached")
