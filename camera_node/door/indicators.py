"""The LEDs and buzzer that tell the person at the door the result."""

from typing import Literal

from camera_node.door.pins import optional_pin
from shared.wiring import Wiring

Result = Literal["granted", "denied", "waiting"]

# Seconds on, seconds off, times.
_RED = {"denied": (2.0, 0.0, 1), "waiting": (0.5, 0.5, 5)}
_BEEPS = {"granted": (0.15, 0.0, 1), "waiting": (0.1, 0.1, 2), "denied": (0.1, 0.1, 3)}


class Indicators:
    def __init__(self, wiring: Wiring) -> None:
        self._pins = [
            optional_pin("DigitalOutputDevice", pin)
            for pin in (wiring.green_led, wiring.red_led, wiring.buzzer)
        ]
        self._green, self._red, self._buzzer = self._pins

    def show_unlocked(self, unlocked: bool) -> None:
        if self._green:
            self._green.value = unlocked

    def signal(self, result: Result) -> None:
        if self._red and result in _RED:
            self._red.blink(*_RED[result])
        elif self._red:
            self._red.off()
        if self._buzzer:
            self._buzzer.blink(*_BEEPS[result])

    def close(self) -> None:
        for pin in filter(None, self._pins):
            pin.off()
            pin.close()
