"""What the dashboard and the command line ask of the recognizer, and what it answers."""

from typing import Annotated

import msgspec

from shared.access.credentials import CodeKind
from shared.messages.health import NodeHealth
from shared.messages.sealing import Count, Hello, Message, Welcome
from shared.methods import Method
from shared.readers import ReaderState
from shared.reasons import Reason, Result

STAFF = "staff"  # their device name in topics

Actor = Annotated[str, msgspec.Meta(max_length=200)]


class GetStatus(Message, frozen=True):
    pass


class UnlockDoor(Message, frozen=True):
    door: Count
    actor: Actor
    test: bool = False


class Answer(Message, frozen=True):
    """A guard's yes or no to a waiting event."""

    event: Count
    approve: bool
    actor: Actor


class EnterCode(Message, frozen=True):
    door: Count
    kind: CodeKind
    digests: Annotated[tuple[bytes, ...], msgspec.Meta(min_length=1)]  # one for each spelling
    reader: Actor = ""  # the screen, node or token that it came through
    actor: Actor | None = None  # a token, which the log names
    card: str = ""  # a badge's number as it was read, in case staff are waiting to enrol it


class Call(Message, frozen=True):
    door: Count


class Retrain(Message, frozen=True):
    actor: Actor


class TakeSnapshot(Message, frozen=True):
    node: str


class Status(Message, frozen=True):
    nodes: dict[str, NodeHealth]  # those that are online
    features: str
    method: Method
    model: int  # 0 is the shipped one
    omega: float
    people: int
    counts: dict[str, int]  # frames described, and messages dropped by cause, since the start
    fault: str  # empty, or why no door can open now
    face_fault: str = ""  # empty, or why no face is recognized. Badges and PINs still work

    @property
    def has_fault(self) -> bool:
        return bool(self.fault or self.face_fault)

    def reader_state(self, node: str | None, reader: int) -> ReaderState | None:
        """Returns None while the reader's node does not answer."""
        health = self.nodes.get(node or "")
        return health.door.readers.get(reader, "starting") if health and health.door else None


class Decided(Message, frozen=True):
    event: int
    result: Result
    reason: Reason


class TrainingStarted(Message, frozen=True):
    pass


class Picture(Message, frozen=True):
    jpeg: bytes


class Refused(Message, frozen=True):
    why: str


Question = GetStatus | UnlockDoor | Answer | EnterCode | Call | Retrain | TakeSnapshot
Response = Status | Decided | TrainingStarted | Picture | Refused


class Request(Message, frozen=True):
    id: Count
    question: Question


class Reply(Message, frozen=True):
    request: Count
    response: Response


FromStaff = Hello | Request
ToStaff = Welcome | Reply
