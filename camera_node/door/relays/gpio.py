"""A relay on a GPIO pin."""

import threading
from typing import Any

from camera_node.door.pins import PinFault, open_pin
from camera_node.door.relays.relay import RelayFault
from shared.wiring import Wiring


class GpioRelay:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._pin: Any = None
        self._driven = False

    def switch(self, seconds: float, cancel: threading.Event | None = None) -> None:
        try:
            self._set(seconds > 0)
        except PinFault as fault:
            raise RelayFault(str(fault)) from fault
        except Exception as error:  # each pin library has errors of its own
            raise RelayFault(f"{self._wiring.address} cannot be set: {error}", maybe_on=True) from error

    def check(self, cancel: threading.Event | None = None) -> None:
        """A pin cannot tell whether a relay hangs on it, so there is nothing to ask."""

    def close(self) -> None:
        if self._pin:
            self._pin.close()

    def _set(self, on: bool) -> None:
        address, active_low = self._wiring.address, self._wiring.active_low
        if not self._driven:
            self.close()
            # lgpio drives a new output low before it sets the level asked for. An active-low relay would
            # switch on for that moment, so its pin is only pulled up until the first pulse.
            if active_low and not on:
                self._pin = open_pin("InputDevice", address, pull_up=True)
                return
            self._pin = open_pin("OutputDevice", address, active_high=not active_low, initial_value=on)
            self._driven = True
        self._pin.value = on
