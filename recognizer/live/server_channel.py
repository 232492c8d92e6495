"""The recognizer's link to nodes and staff. It accepts only sealed, fresh messages of known devices."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from paho.mqtt.client import MQTTMessage

from shared.home import Home
from shared.messages.bus import Bus
from shared.messages.freshness import Freshness, PeerClock
from shared.messages.node import FromNode
from shared.messages.sealing import (
    Dropped,
    Hello,
    Message,
    Welcome,
    decoder_of,
    identity_of,
    seal,
    topic,
    unseal,
)
from shared.messages.staff import STAFF, FromStaff
from shared.settings import Broker

log = logging.getLogger(__name__)

NODE_MESSAGES_PER_SECOND = 300
STAFF_MESSAGES_PER_SECOND = 2000
MUTED_SECONDS = 5.0

_FROM_NODE, _FROM_STAFF = decoder_of(FromNode), decoder_of(FromStaff)


@dataclass(frozen=True)
class Arrival:
    device: str
    message: Any
    sent: float  # the earliest time at which it can have been sent, on our monotonic clock
    peer: PeerClock


@dataclass
class _KnownDevice:
    key: bytes
    up: str  # the topic on which it sends
    down: str  # the topic on which it listens
    peer: PeerClock | None = None
    second: int = 0
    heard_this_second: int = 0
    muted_until: float | None = None


class ServerChannel:
    """`on_arrival` runs on the network thread."""

    def __init__(self, home: Home, broker: Broker, on_arrival: Callable[[Arrival], None]) -> None:
        self.bus = Bus(broker)
        self.dropped: Counter[str] = Counter()
        self._home, self._broker, self._on_arrival = home, broker, on_arrival
        self._freshness = Freshness()
        self._devices: dict[str, _KnownDevice] = {}

    def listen_to(self, nodes: Collection[str]) -> None:
        """Accepts messages from these nodes and from staff only."""
        wanted = {STAFF, *nodes}
        for revoked in self._devices.keys() - wanted:
            self.bus.unsubscribe(self._devices.pop(revoked).up)
        for name in wanted - self._devices.keys():
            identity = identity_of(self._home, self._broker, name)
            up, down = topic(identity.site, "up", name), topic(identity.site, "down", name)
            self._devices[name] = _KnownDevice(identity.key, up, down)
            self.bus.subscribe(up, self._receive)

    def unmute_due(self, now: float) -> None:
        for device in self._devices.values():
            if device.muted_until is not None and now >= device.muted_until:
                device.muted_until = None
                self.bus.subscribe(device.up, self._receive)

    def reaches(self, name: str | None) -> bool:
        device = self._devices.get(name or "")
        return bool(self.bus.connected and device and device.peer and device.peer.current(time.monotonic()))

    def send(self, name: str | None, message: Message, peer: PeerClock | None = None) -> None:
        """Only one run of a device accepts the message: that of `peer`, or else the one heard last."""
        if device := self._devices.get(name or ""):
            stamp = self._freshness.stamp(peer or device.peer, time.monotonic())
            self.bus.publish(device.down, seal(device.key, device.down, stamp, message))

    def _receive(self, delivery: MQTTMessage) -> None:
        name = delivery.topic.rpartition("/")[2]
        try:
            self._open(name, delivery, time.monotonic())
        except Dropped as cause:
            self.dropped[str(cause)] += 1

    def _open(self, name: str, delivery: MQTTMessage, now: float) -> None:
        device = self._devices.get(name)
        if device is None:
            raise Dropped("unknown device")
        self._limit_rate(name, device, now)
        decoder = _FROM_STAFF if name == STAFF else _FROM_NODE
        envelope = unseal(device.key, delivery.topic, bytes(delivery.payload), decoder)
        peer = PeerClock(envelope.stamp.run, envelope.stamp.at, now)
        if isinstance(envelope.message, Hello):
            self.send(name, Welcome(time.time()), peer)
            return
        age = None if delivery.retain else self._freshness.accept(envelope.stamp, now)
        if age is None:
            raise Dropped("not fresh")
        device.peer = peer
        self._on_arrival(Arrival(name, envelope.message, now - age, peer))

    def _limit_rate(self, name: str, device: _KnownDevice, now: float) -> None:
        """Stops listening to a device that floods, so that it cannot hold up the other doors' messages."""
        device.heard_this_second = device.heard_this_second + 1 if int(now) == device.second else 1
        device.second = int(now)
        limit = STAFF_MESSAGES_PER_SECOND if name == STAFF else NODE_MESSAGES_PER_SECOND
        if device.heard_this_second > limit:
            log.warning("Too many messages on the topic of %s: not listening for a moment.", name)
            self.bus.unsubscribe(device.up)
            device.muted_until = now + MUTED_SECONDS
            raise Dropped("flooding")
