"""Reads the door contact, the exit request and the fire panel's contact from pins or MQTT topics."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from paho.mqtt.client import MQTTMessage

from camera_node.door.pins import optional_pin
from shared.messages.bus import Bus
from shared.wiring import Wiring, is_topic

_ACTIVE = rb"(?:on|open|opened|true|1|press|pressed|single)"
_IDLE = rb"(?:off|closed?|shut|false|0)"


def _saying(word: bytes, contact: bytes) -> re.Pattern[bytes]:
    fields = rb'"(?:state|occupancy|presence|action)":\s*"?%s\b|"contact":\s*%s' % (word, contact)
    return re.compile(rb"\A\s*%s\s*\Z|%s" % (word, fields), re.IGNORECASE)


# Zigbee2MQTT's "contact" is true while the magnet is near, that is, while the door is shut.
_SAYS_ACTIVE, _SAYS_IDLE = _saying(_ACTIVE, b"false"), _saying(_IDLE, b"true")


@dataclass(frozen=True)
class ContactReading:
    open: bool
    found_so: bool = False  # a pin's first level, or the broker's memory, which may be older than ours


@dataclass(frozen=True)
class ExitRequest:
    wired: bool  # anyone on the broker can publish, so only a wired one unlocks


@dataclass(frozen=True)
class FireReading:
    alarm: bool


Reading = ContactReading | ExitRequest | FireReading


def is_active(payload: bytes) -> bool | None:
    """Tells whether a message says open or pressed. It is None if the message says neither."""
    if _SAYS_ACTIVE.search(payload):
        return True
    return False if _SAYS_IDLE.search(payload) else None


class _PinSwitch:
    """A switch between a pin and ground. A level counts once two polls agree on it, which ends bounce."""

    def __init__(self, device: Any) -> None:
        self.device = device
        self.closed = self._last = bool(device.value)

    def has_changed(self) -> bool:
        level, before = bool(self.device.value), self.closed
        if level == self._last:
            self.closed = level
        self._last = level
        return self.closed != before


class Inputs:
    def __init__(self, wiring: Wiring, bus: Bus, on_reading: Callable[[Reading], None]) -> None:
        self._wiring, self._bus, self._on_reading = wiring, bus, on_reading
        self._topics: list[str] = []
        self._contact = self._attach(wiring.contact, self._on_contact)
        self._button = self._attach(wiring.exit_request, self._on_exit_request)
        device = optional_pin("InputDevice", wiring.fire_contact, pull_up=True)
        self._fire = _PinSwitch(device) if device else None
        if self.fire:
            on_reading(FireReading(alarm=True))
        if self._contact:
            on_reading(replace(self._contact_reading(self._contact), found_so=True))

    @property
    def fire(self) -> bool | None:
        """Tells whether the fire panel signals an alarm. It is None with no contact that can be read."""
        return self._fire.closed != self._wiring.fire_inverted if self._fire else None

    def poll(self) -> None:
        if self._fire and self._fire.has_changed():
            self._on_reading(FireReading(bool(self.fire)))
        button = self._button
        if button and button.has_changed() and button.closed != self._wiring.exit_inverted:
            self._on_reading(ExitRequest(wired=True))
        if self._contact and self._contact.has_changed():
            self._on_reading(self._contact_reading(self._contact))

    def close(self) -> None:
        for topic in self._topics:
            self._bus.unsubscribe(topic)
        for switch in filter(None, (self._contact, self._button, self._fire)):
            switch.device.close()

    def _attach(self, place: str, handler: Callable[[MQTTMessage], None]) -> _PinSwitch | None:
        if is_topic(place):
            self._topics.append(place)
            self._bus.subscribe(place, handler)
            return None
        device = optional_pin("InputDevice", place, pull_up=True)
        return _PinSwitch(device) if device else None

    def _contact_reading(self, switch: _PinSwitch) -> ContactReading:
        # The switch is closed while the door is shut, so that a cut wire reads as an open door.
        return ContactReading(open=switch.closed == self._wiring.contact_inverted)

    def _on_contact(self, message: MQTTMessage) -> None:
        if (active := is_active(bytes(message.payload))) is not None:
            self._on_reading(ContactReading(active != self._wiring.contact_inverted, bool(message.retain)))

    def _on_exit_request(self, message: MQTTMessage) -> None:
        if not message.retain and is_active(bytes(message.payload)) is (not self._wiring.exit_inverted):
            self._on_reading(ExitRequest(wired=False))
