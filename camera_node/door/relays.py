"""Switches a relay, and waits for it to confirm."""

import contextlib
import math
import queue
import re
import time
from typing import Any, Protocol

from paho.mqtt.client import MQTTMessage

from camera_node.door.actions import RelayFault
from camera_node.door.pins import open_pin
from shared.messages.bus import Bus
from shared.relays import Preset, filled
from shared.wiring import Wiring

MQTT_ANSWER_SECONDS = 2.5


class Relay(Protocol):
    def switch(self, seconds: float) -> None:
        """On for that long, or off for 0. Raises RelayFault unless the relay confirms it."""

    def close(self) -> None: ...


def open_relay(wiring: Wiring, bus: Bus) -> Relay:
    match wiring.preset.transport:
        case "simulated":
            return SimulatedRelay()
        case "gpio":
            return GpioRelay(wiring)
        case "mqtt":
            return MqttRelay(wiring, bus)
        case "http":
            from camera_node.door.http_relay import HttpRelay  # requests costs 10 MB

            return HttpRelay(wiring)


def command_for(preset: Preset, seconds: float) -> str:
    # Rounded up, since many relays take only whole seconds and read 0 as "for ever".
    timer = {"seconds": math.ceil(seconds), "milliseconds": max(100, math.ceil(seconds * 1000))}
    return filled(preset.on, **timer) if seconds else preset.off


def state_shown(preset: Preset, answer: str) -> bool | None:
    """Whether the answer says that the relay is on. None if it does not say."""
    if re.search(preset.shows_on, answer):
        return True
    return False if re.search(preset.shows_off, answer) else None


def disobeyed(seconds: float, shown: bool | None) -> RelayFault:
    if shown is None:
        return RelayFault("the relay gave no answer that shows its state", maybe_on=seconds > 0)
    return RelayFault(f"the relay stayed {'on' if shown else 'off'}", maybe_on=shown)


class SimulatedRelay:
    def switch(self, seconds: float) -> None:
        """There is nothing to move: the door's state shows what a lock would do."""

    def close(self) -> None:
        pass


class GpioRelay:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._pin: Any = None
        self._driven = False

    def switch(self, seconds: float) -> None:
        on, address, active_low = seconds > 0, self._wiring.address, self._wiring.active_low
        if not self._driven:
            self.close()
            # lgpio drives a new output low before it sets the level asked for, which is a blip of "on" for
            # such a relay. So its pin is only pulled up until the first pulse.
            if active_low and not on:
                self._pin = open_pin("InputDevice", address, pull_up=True)
                return
            self._pin = open_pin("OutputDevice", address, active_high=not active_low, initial_value=on)
            self._driven = True
        try:
            self._pin.value = on
        except Exception as error:  # each pin library has errors of its own
            raise RelayFault(f"{self._wiring.address} cannot be set: {error}", maybe_on=True) from error

    def close(self) -> None:
        if self._pin:
            self._pin.close()


class MqttRelay:
    def __init__(self, wiring: Wiring, bus: Bus) -> None:
        self._preset, self._bus = wiring.preset, bus
        self._states: queue.SimpleQueue[bool] | None = None  # only while a command waits for its answer
        bus.subscribe(self._preset.state_topic, self._on_state)

    def switch(self, seconds: float) -> None:
        states = self._states = queue.SimpleQueue()
        shown = None
        try:
            if not self._bus.publish(self._preset.command_topic, command_for(self._preset, seconds)):
                raise RelayFault("the relay's broker cannot be reached")
            deadline = time.monotonic() + MQTT_ANSWER_SECONDS
            while shown != (seconds > 0):
                if (left := deadline - time.monotonic()) <= 0:
                    raise disobeyed(seconds, shown)
                with contextlib.suppress(queue.Empty):
                    shown = states.get(timeout=left)
        finally:
            self._states = None

    def close(self) -> None:
        self._bus.unsubscribe(self._preset.state_topic)

    def _on_state(self, message: MQTTMessage) -> None:
        states, shown = self._states, state_shown(self._preset, message.payload.decode(errors="replace"))
        if states and shown is not None and not message.retain:
            states.put(shown)
