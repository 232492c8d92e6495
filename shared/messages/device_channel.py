"""A device's sealed link to the recognizer."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import MQTTMessage

from shared.messages.bus import Bus
from shared.messages.freshness import SILENCE_SECONDS, Freshness, PeerClock
from shared.messages.sealing import Dropped, Hello, Identity, Message, decoder_of, seal, topic, unseal


class DeviceChannel:
    """Hands on only messages that are sealed for this device, fresh, and seen for the first time.

    The recognizer accepts a device's messages only while the device has heard from it lately, so the
    owner calls `greet` regularly. `on_message` runs on the network thread.
    """

    def __init__(self, identity: Identity, messages: Any, on_message: Callable[[Any], None]) -> None:
        self.dropped: Counter[str] = Counter()
        self.bus = Bus(identity.broker, on_connect=self.greet)
        self._key = identity.key
        self._up = topic(identity.site, "up", identity.device)
        self._decoder = decoder_of(messages)
        self._on_message = on_message
        self._freshness = Freshness()
        self._recognizer: PeerClock | None = None
        self.bus.subscribe(topic(identity.site, "down", identity.device), self._receive)

    @property
    def linked(self) -> bool:
        return self.heard_within(SILENCE_SECONDS)

    def heard_within(self, seconds: float) -> bool:
        last = self._recognizer
        return last is not None and time.monotonic() - last.heard < seconds and self.bus.connected

    def greet(self) -> None:
        self.send(Hello())

    def send(self, message: Message) -> bool:
        stamp = self._freshness.stamp(self._recognizer, time.monotonic())
        return self.bus.publish(self._up, seal(self._key, self._up, stamp, message))

    def _receive(self, delivery: MQTTMessage) -> None:
        now = time.monotonic()
        try:
            envelope = unseal(self._key, delivery.topic, bytes(delivery.payload), self._decoder)
            if delivery.retain or self._freshness.accept(envelope.stamp, now) is None:
                raise Dropped("not fresh")
        except Dropped as cause:
            self.dropped[str(cause)] += 1
            return
        self._recognizer = PeerClock(envelope.stamp.run, envelope.stamp.at, now)
        self._on_message(envelope.message)
