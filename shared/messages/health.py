"""How a node's camera and door are doing, as nodes report it and staff see it."""

from typing import Literal

import msgspec

CameraState = Literal["none", "starting", "working", "grey", "covered", "frozen", "offline", "ended"]


class DoorState(msgspec.Struct, frozen=True):
    lock: Literal["locked", "unlocked", "held", "fault"] = "locked"
    open: bool | None = None  # None with no contact


class NodeHealth(msgspec.Struct, frozen=True):
    camera: CameraState
    door: DoorState | None
