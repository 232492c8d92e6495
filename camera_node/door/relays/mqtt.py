"""A relay that takes its commands over MQTT."""

import contextlib
import queue
import threading
import time

from paho.mqtt.client import MQTTMessage

from camera_node.door.relays.relay import RelayFault, command_for, expect_state, state_shown
from shared.messages.bus import Bus
from shared.wiring import Wiring

ANSWER_SECONDS = 2.5
ASK_SECONDS = 0.15  # a relay that has not reported by then is asked for its state
ASK_AGAIN_SECONDS = 0.8
POLL_SECONDS = 0.02


class MqttRelay:
    def __init__(self, wiring: Wiring, bus: Bus) -> None:
        self._preset, self._bus = wiring.preset, bus
        self._states: queue.SimpleQueue[bool] | None = None  # only while a command waits for its answer
        bus.subscribe(self._preset.state_topic, self._on_state)

    def switch(self, seconds: float, cancel: threading.Event | None = None) -> None:
        self._send(self._preset.command_topic, command_for(self._preset, seconds), seconds > 0, cancel)

    def check(self, cancel: threading.Event | None = None) -> None:
        if self._preset.status:
            self._send(self._preset.status_topic, self._preset.status, False, cancel)
        else:
            self.switch(0, cancel)

    def close(self) -> None:
        self._bus.unsubscribe(self._preset.state_topic)

    def _send(self, topic: str, payload: str, on: bool, cancel: threading.Event | None) -> None:
        states = self._states = queue.SimpleQueue()
        shown, began = None, time.monotonic()
        ask_at = began + ASK_SECONDS
        try:
            if not self._bus.publish(topic, payload):
                raise RelayFault("the relay's broker cannot be reached")
            while shown != on and (now := time.monotonic()) < began + ANSWER_SECONDS:
                if cancel and cancel.is_set():
                    break
                # Zigbee2MQTT does not echo a timed "on", and a device reports only a change.
                if self._preset.status and now >= ask_at:
                    self._bus.publish(self._preset.status_topic, self._preset.status)
                    ask_at = now + ASK_AGAIN_SECONDS
                with contextlib.suppress(queue.Empty):
                    shown = states.get(timeout=POLL_SECONDS)
        finally:
            self._states = None
        expect_state(on, shown)

    def _on_state(self, message: MQTTMessage) -> None:
        states, shown = self._states, state_shown(self._preset, message.payload.decode(errors="replace"))
        if states and shown is not None and not message.retain:
            states.put(shown)
