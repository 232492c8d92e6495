"""The card readers and keypads that are wired to a door's node."""

from typing import Annotated, Literal

import msgspec

ReaderKind = Literal["osdp", "wiegand"]
Baud = Literal[9600, 19200, 38400, 57600, 115200, 230400]
# A Wiegand reader never speaks unless it reads, so all that is known of it is "listening".
ReaderState = Literal[
    "starting", "working", "listening", "keying", "tampered", "silent", "wrong key", "no port", "no pins"
]
Text = Annotated[str, msgspec.Meta(max_length=200)]

OfflineHours = Annotated[int, msgspec.Meta(ge=0, le=24 * 31)]

KEY_BYTES = 16
USUAL_OFFLINE_HOURS = 72

# What is wrong in each faulty state, and what to do about it.
READER_FAULTS: dict[ReaderState, str] = {
    "tampered": "its tamper switch is open",
    "silent": "it does not answer: check its power, its A and B wires, its address and its baud rate",
    "wrong key": "it answers, but does not have Facegate's key: give it the key",
    "no port": "its serial port cannot be opened: it needs its adapter, and a user in the group dialout",
    "no pins": "its pins cannot be opened: they need the gpio extra, and a user in the group gpio",
}


class Reader(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    door: int
    name: str
    kind: ReaderKind

    port: Text = ""  # OSDP
    address: Annotated[int, msgspec.Meta(ge=0, le=126)] = 0
    baud: Baud = 9600
    key: bytes = b""  # of the secure channel; empty for a reader that has none
    keying_until: float = 0.0  # until then, a reader in install mode is given the key

    d0: Text = ""  # Wiegand
    d1: Text = ""

    @property
    def wired_to(self) -> str:
        return f"{self.port}, address {self.address}" if self.kind == "osdp" else f"{self.d0} and {self.d1}"

    def __repr__(self) -> str:
        return f"Reader({self.id}, {self.kind!r})"  # keeps the key out of logs
