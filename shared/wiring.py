"""What is connected at a door: its cameras, and the lock, contact and exit button of its lock node."""

from typing import Annotated, Literal

import msgspec

from shared.readers import Baud
from shared.relays import PRESETS, LockKind, Preset, filled
from shared.sources import hide_password

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Text = Annotated[str, msgspec.Meta(max_length=500)]


class Camera(msgspec.Struct, frozen=True):
    source: str = ""  # webcam number, URL, video file or image folder; empty for a node with no camera
    rotation: Literal[0, 90, 180, 270] = 0  # clockwise, to make the picture upright
    smallest_face: Annotated[int, msgspec.Meta(ge=24, le=2000)] = 48
    region: tuple[Fraction, Fraction, Fraction, Fraction] = (0.0, 0.0, 1.0, 1.0)  # left, top, right, bottom
    view_accepted: float = 0.0  # when staff last told the camera to learn its view anew

    def __post_init__(self) -> None:
        left, top, right, bottom = self.region
        if left >= right or top >= bottom:
            raise ValueError(
                "the region's left must be less than its right, and its top less than its bottom"
            )

    def __repr__(self) -> str:
        return f"Camera({hide_password(self.source)!r}, {self.rotation}, {self.smallest_face}, {self.region})"


class Wiring(msgspec.Struct, frozen=True):
    """The lock's preset says which of the relay's fields it uses."""

    lock: LockKind = "none"
    pulse: Annotated[float, msgspec.Meta(ge=0.2, le=60)] = 3.0
    travel: Annotated[float, msgspec.Meta(ge=0, le=300)] = 0.0  # a gate's seconds to open; 0 for a door

    address: Text = ""
    channel: Text = ""
    username: Text = ""
    password: Text = ""
    active_low: bool = False
    on_command: Text = ""
    off_command: Text = ""
    state_topic: Text = ""
    baud: Baud = 9600
    card_bits: Annotated[int, msgspec.Meta(ge=16, le=256)] = 26
    plain: bool = False

    contact: Text = ""  # a pin or an MQTT topic, as is the exit request
    contact_inverted: bool = False
    held_open_after: Annotated[float, msgspec.Meta(ge=1, le=86_400)] = 30.0
    exit_request: Text = ""
    exit_inverted: bool = False
    fire_contact: Text = ""  # a pin, since anyone on the broker could publish an alarm
    fire_inverted: bool = False

    green_led: Text = ""  # pins
    red_led: Text = ""
    buzzer: Text = ""

    def __repr__(self) -> str:
        return f"Wiring(lock={self.lock!r}, pulse={self.pulse})"  # keeps passwords out of logs

    @property
    def real_lock(self) -> bool:
        return self.lock != "none"

    @property
    def open_seconds(self) -> float:
        """The time from an unlock until the door is secure, and may be unlocked again."""
        return self.pulse + self.travel

    @property
    def preset(self) -> Preset:
        """The lock's preset. A generic lock gets the user's own commands."""
        preset = PRESETS[self.lock]
        by_mqtt = preset.transport == "mqtt"
        topics = {"address": self.address, "state_topic": self.state_topic}
        return msgspec.structs.replace(
            preset,
            on=preset.on or self.on_command,
            off=preset.off or self.off_command,
            command_topic=filled(preset.command_topic, **topics) if by_mqtt else "",
            status_topic=filled(preset.status_topic, **topics),
            state_topic=filled(preset.state_topic, **topics) if by_mqtt else "",
        )

    @property
    def topics_written(self) -> list[str]:
        """What the lock's node needs of the broker, beside its own sealed topics."""
        return [topic for topic in (self.preset.command_topic, self.preset.status_topic) if topic]

    @property
    def topics_read(self) -> list[str]:
        inputs = [place for place in (self.contact, self.exit_request) if is_topic(place)]
        return [topic for topic in [self.preset.state_topic, *inputs] if topic]


def is_topic(place: str) -> bool:
    """Whether an input is on MQTT rather than on a pin."""
    return "/" in place
