"""How a node's camera and door are doing, as nodes report it and staff see it."""

from typing import Annotated, Literal

import msgspec

from shared.readers import ReaderState

CameraState = Literal["none", "starting", "working", "grey", "covered", "frozen", "offline", "ended"]
LockState = Literal["locked", "unlocked", "held", "fault"]


class DoorState(msgspec.Struct, frozen=True):
    lock: LockState = "locked"
    open: bool | None = None  # None with no contact
    fault: Annotated[str, msgspec.Meta(max_length=300)] = ""  # the cause, while the lock is at fault
    fire: bool = False  # the fire panel's contact signals an alarm
    readers: dict[int, ReaderState] = {}


class NodeHealth(msgspec.Struct, frozen=True):
    camera: CameraState
    door: DoorState | None
    camera_fault: str = ""
    source_override: str = ""
