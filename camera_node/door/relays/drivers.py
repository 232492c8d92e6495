"""Picks the driver for a door's relay."""

import threading
from pathlib import Path

from camera_node.door.relays.gpio import GpioRelay
from camera_node.door.relays.mqtt import MqttRelay
from camera_node.door.relays.relay import Relay
from shared.messages.bus import Bus
from shared.wiring import Wiring

PANEL_KEY_FILE = "panel.key"


def open_relay(wiring: Wiring, bus: Bus, folder: Path) -> Relay:
    """`folder` is the node's own, where it keeps a relay's certificate or a panel's key."""
    match wiring.preset.transport:
        case "gpio":
            return GpioRelay(wiring)
        case "mqtt":
            return MqttRelay(wiring, bus)
        case "http":
            from camera_node.door.relays.http import HttpRelay  # other doors need no HTTP library

            return HttpRelay(wiring, folder)
        case "osdp":
            from camera_node.door.readers.panel import PanelLink

            return PanelLink(wiring, folder / PANEL_KEY_FILE)
    return SimulatedRelay()


class SimulatedRelay:
    """It moves nothing. The door's state shows what a lock would do."""

    def switch(self, seconds: float, cancel: threading.Event | None = None) -> None:
        pass

    def check(self, cancel: threading.Event | None = None) -> None:
        pass

    def close(self) -> None:
        pass
