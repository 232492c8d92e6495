"""Speaks the recognizer's side of the protocol to one real camera node, and keeps what it hears."""

import time
from contextlib import contextmanager

from msgspec.structs import replace
from sites import wait_for

from camera_node.service import CameraNode
from shared.messages.bus import Bus
from shared.messages.freshness import Freshness, PeerClock
from shared.messages.node import Face, FromNode, Heartbeat, NodeSettings, Receipt, Report, Verdict
from shared.messages.sealing import Hello, Identity, Welcome, decoder_of, seal, topic, unseal
from shared.store.database import checked
from shared.wiring import Camera, Wiring


class StandInRecognizer:
    def __init__(self, broker, wiring=None, camera=None):
        self.identity = Identity(broker, "abcd", "node1", bytes(range(32)))
        self.settings = checked(NodeSettings(camera or Camera(), wiring or Wiring(), False))
        self.heard = []
        self.utc = time.time
        self.gives_receipts = self.gives_verdicts = True
        self.down = topic("abcd", "down", "node1")
        self.bus = Bus(broker)
        self.bus.subscribe(topic("abcd", "up", "node1"), self._hear)
        self._freshness, self._node, self._decoder = Freshness(), None, decoder_of(FromNode)

    def __enter__(self):
        self.bus.start()
        return self

    def __exit__(self, *_):
        self.bus.stop()

    def sealed(self, message):
        stamp = self._freshness.stamp(self._node, time.monotonic())
        return seal(self.identity.key, self.down, stamp, message)

    def send(self, message):
        self.bus.publish(self.down, self.sealed(message))

    def change(self, **changes):
        self.settings = checked(replace(self.settings, **changes))
        self.send(self.settings)
        self.wait_for_node()

    def wait_for_node(self):
        """Until a new heartbeat shows the settings in force."""
        before = len(self.told(Heartbeat))
        wait_for(lambda: any(beat.settings == self.settings.digest for beat in self.told(Heartbeat)[before:]))

    def told(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    @property
    def beat(self):
        return wait_for(lambda: self.told(Heartbeat))[-1]

    def reports(self):
        return list({report.id: report for report in self.told(Report)}.values())

    def report(self, kind, grant=None):
        """Waits for it."""
        return wait_for(lambda: [one for one in self.reports() if (one.kind, one.grant) == (kind, grant)])[0]

    def _hear(self, delivery):
        now = time.monotonic()
        envelope = unseal(self.identity.key, delivery.topic, delivery.payload, self._decoder)
        message = envelope.message
        if not isinstance(message, Hello) and self._freshness.accept(envelope.stamp, now) is None:
            return
        self._node = PeerClock(envelope.stamp.run, envelope.stamp.at, now)
        if isinstance(message, Hello | Heartbeat):
            self.send(Welcome(self.utc()))
        if isinstance(message, Heartbeat) and message.settings != self.settings.digest:
            self.send(self.settings)
        if isinstance(message, Report) and self.gives_receipts:
            self.send(Receipt(message.id))
        if isinstance(message, Face) and self.gives_verdicts:
            self.send(Verdict(message.track, 0))
        self.heard.append(message)


@contextmanager
def linked_node(recognizer, folder, **options):
    before = len(recognizer.told(Heartbeat))
    with CameraNode(recognizer.identity, folder, None, **options) as node:
        wait_for(lambda: any(beat.door for beat in recognizer.told(Heartbeat)[before:]))
        yield node
