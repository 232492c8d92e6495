"""How a node's camera and door are doing, as nodes report it and staff see it."""

from typing import Annotated, Literal

import msgspec

from shared.readers import ReaderState

CameraState = Literal["none", "starting", "working", "grey", "covered", "moved", "frozen", "offline", "ended"]
SceneState = Literal["unknown", "known", "changed"]
FaceSize = Literal["unseen", "good", "small", "close"]
FaceLight = Literal["unseen", "good", "dim", "backlit"]
LockState = Literal["locked", "unlocked", "held", "fault"]


class DoorState(msgspec.Struct, frozen=True):
    lock: LockState = "locked"
    open: bool | None = None  # None with no contact
    fault: Annotated[str, msgspec.Meta(max_length=300)] = ""  # the cause, while the lock is at fault
    fire: bool = False  # the fire panel's contact signals an alarm
    readers: dict[int, ReaderState] = {}


class SceneHealth(msgspec.Struct, frozen=True):
    """How well a camera can judge liveness. The size and the light are those of its last few visitors."""

    state: SceneState = "unknown"
    plain: bool = False
    face_size: FaceSize = "unseen"
    light: FaceLight = "unseen"


class NodeHealth(msgspec.Struct, frozen=True):
    camera: CameraState
    door: DoorState | None
    camera_fault: str = ""
    source_override: str = ""
    scene: SceneHealth = SceneHealth()
