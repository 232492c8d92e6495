"""What a node needs to decide while it is cut off, and what it tells the server afterwards."""

import zlib
from datetime import date
from typing import Annotated, Literal, Self

import msgspec

from shared.access.credentials import CodeKind, Credential
from shared.access.guesses import Guess
from shared.access.rules import DoorPolicy, PersonStatus, Rule
from shared.messages.sealing import Count, Message
from shared.reasons import Reason, Result

PART_BYTES = 128 * 1024
MOST_OFFLINE_ROWS = 20_000  # in a node's own log
FIRST_OFFLINE_GRANT = 2**52  # a node numbers its own grants from here, far above the server's event ids

Digest = Annotated[str, msgspec.Meta(max_length=64)]
Moment = Annotated[float, msgspec.Meta(ge=0, le=1e10)]
Words = Annotated[str, msgspec.Meta(max_length=1000)]


class CopiedPerson(msgspec.Struct, frozen=True, array_like=True):
    status: PersonStatus
    groups: tuple[int, ...]


class DoorCopy(msgspec.Struct, frozen=True, kw_only=True):
    """One door's credentials and rules. People, groups and schedules are numbers here, never names."""

    door: int
    hours: int  # it expires this long after the server last confirmed it
    policy: DoorPolicy
    lockdown: bool
    zone: str
    holidays: list[date]
    rules: list[Rule]
    people: dict[int, CopiedPerson]
    credentials: list[Credential]
    salts: dict[CodeKind, bytes]

    def packed(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        return msgspec.msgpack.decode(zlib.decompress(packed), type=cls)


class CopyOffer(Message, frozen=True):
    """Names the copy that is current. An empty digest tells the node to keep none."""

    digest: Digest = ""
    parts: Count = 0
    utc: Moment | None = None  # None while the server doubts its own clock
    guesses: tuple[Guess, ...] = ()  # the wrong codes that the limits count at this door


class CopyRequest(Message, frozen=True):
    digest: Digest
    part: Count


class CopyPart(Message, frozen=True):
    digest: Digest
    part: Count
    content: bytes


class OfflineDecision(Message, frozen=True, kw_only=True):
    """A row of the node's own log. It is sent until its receipt comes, and logged once."""

    number: Count
    at: Moment
    result: Result
    reason: Reason
    rule: Words = ""
    person: Count | None = None
    alarm: bool = False
    guesses: Annotated[tuple[Guess, ...], msgspec.Meta(max_length=50)] = ()
    lock: Literal["sent", "unlocked", "failed"] = "sent"  # of a grant
    lock_fault: Words = ""
    opened: bool | None = None
