"""What is connected at a door: its cameras, and the lock, contact and exit button of its lock node."""

from typing import Annotated, Literal

import msgspec

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Camera(msgspec.Struct, frozen=True):
    source: str = ""  # webcam number, URL, video file or image folder; empty for a node with no camera
    rotation: Literal[0, 90, 180, 270] = 0
    smallest_face: Annotated[int, msgspec.Meta(ge=24, le=2000)] = 48
    region: tuple[Fraction, Fraction, Fraction, Fraction] = (0.0, 0.0, 1.0, 1.0)  # left, top, right, bottom


class Wiring(msgspec.Struct, frozen=True):
    lock: str = "none"
    pulse: Annotated[float, msgspec.Meta(ge=0.2, le=60)] = 3.0

    @property
    def real_lock(self) -> bool:
        return self.lock != "none"

    @property
    def open_seconds(self) -> float:
        """From an unlock until the door is secure again, and may be unlocked anew."""
        return self.pulse
