"""What camera nodes and the recognizer say to each other."""

import hashlib
from typing import Annotated, Literal

import msgspec

from shared.access.credentials import CodeKind
from shared.cues import Position
from shared.messages.health import CameraState, DoorState, SceneHealth
from shared.messages.offline import CopyOffer, CopyPart, CopyRequest, Digest, OfflineDecision
from shared.messages.sealing import Count, Hello, Message, Seconds, Welcome
from shared.readers import Reader
from shared.vision.crop import FaceCrop
from shared.wiring import Camera, Wiring

HEARTBEAT_SECONDS = 2.0
CODE_RECEIPT = "code"  # in a Receipt, it says that the server has ruled on a CodeShown

Text = Annotated[str, msgspec.Meta(max_length=300)]
ReportKind = Literal[
    "unlocked", "lock failed", "lock stuck", "opened", "not opened",
    "forced open", "held open", "shut", "exit request",
    "lock fault", "lock working", "fire contact", "fire contact ended", "fire release", "fire release ended",
    "reader silent", "reader tampered", "reader working", "reader keyed", "code refused", "code unanswered",
]  # fmt: skip


class Face(Message, frozen=True):
    track: Count
    crop: FaceCrop
    waited: Seconds = 0.0  # from the frame's capture until this was sent
    position: Position | None = None


class VisitEnded(Message, frozen=True):
    track: Count


class Heartbeat(Message, frozen=True):
    camera: CameraState
    door: DoorState | None  # None from a node that does not own the lock
    settings: Text  # the digest of the settings in force, so that newer ones can be sent
    camera_fault: Text = ""  # why the camera is offline
    source_override: Text = ""  # what `--camera` has put in place of the saved source
    scene: SceneHealth = SceneHealth()
    copy: Digest = ""  # of the copy that it keeps to decide offline


class Report(Message, frozen=True):
    """Something that happened at the door. Sent again until its receipt comes, and logged once."""

    id: Text
    kind: ReportKind
    at: Annotated[float, msgspec.Meta(ge=0, le=1e10)] | None  # by the recognizer's clock, if it was known
    grant: Count | None = None  # the event whose unlock this is about
    detail: Text = ""


class CodeShown(Message, frozen=True):
    """A card or a PIN from one of the door's readers. It is sent once. An Unlock or a Signal answers it."""

    kind: CodeKind
    value: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]  # a card's number, or a PIN's digits
    reader: Count

    @property
    def reader_name(self) -> str:
        """The guess limits count wrong badges under this name."""
        return f"reader {self.reader}"


class Snapshot(Message, frozen=True):
    request: Count
    jpeg: bytes  # empty when the camera has no picture


class Verdict(Message, frozen=True):
    """Answers each face: send this track's next one after the pause."""

    track: Count
    pause: Seconds


class Unlock(Message, frozen=True):
    grant: Count  # the committed event behind it
    assured: bool = True  # False is only good for a simulated lock, in case the node's settings are behind
    card: Text = ""  # the person's card number, only for a door whose lock is another maker's panel


class Hold(Message, frozen=True):
    """Stay unlocked for this long unless renewed; zero ends the hold."""

    seconds: Annotated[float, msgspec.Meta(ge=0, le=10)]
    fire: bool = False  # another door's fire contact signals an alarm, which beats a lockdown


class Signal(Message, frozen=True):
    """For the LED and buzzer. A grant is signalled by its unlock."""

    result: Literal["denied", "waiting"]


class NodeSettings(Message, frozen=True):
    camera: Camera
    wiring: Wiring | None  # None for a node that does not own the door's lock
    lockdown: bool
    readers: tuple[Reader, ...] = ()
    evacuation: bool = False  # the fire contact of another door releases this one too

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()[:16]


class Receipt(Message, frozen=True):
    report: Text


class SnapshotRequest(Message, frozen=True):
    request: Count


FromNode = (
    Hello | Face | VisitEnded | Heartbeat | Report | CodeShown | Snapshot | CopyRequest | OfflineDecision
)
ToNode = (
    Welcome
    | Verdict
    | Unlock
    | Hold
    | Signal
    | NodeSettings
    | Receipt
    | SnapshotRequest
    | CopyOffer
    | CopyPart
)
