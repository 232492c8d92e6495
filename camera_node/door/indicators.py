"""The LEDs and buzzers that tell the person at the door the result."""

from typing import Literal, NamedTuple

from camera_node.door.pins import optional_pin
from shared.wiring import Wiring

Outcome = Literal["granted", "denied", "waiting"]

# Seconds on, seconds off, times.
RED_LIGHT = {"denied": (2.0, 0.0, 1), "waiting": (0.5, 0.5, 5)}
BEEPS = {"granted": (0.15, 0.0, 1), "waiting": (0.1, 0.1, 2), "denied": (0.1, 0.1, 3)}


class Showing(NamedTuple):
    unlocked: bool = False
    result: Outcome = "denied"
    signals: int = 0  # counts the results, so that the same one twice is shown twice


class Display:
    """What the readers' lights and buzzers should show. The door's thread sets it for their drivers."""

    showing = Showing()


class Indicators:
    def __init__(self, wiring: Wiring, display: Display) -> None:
        self._display = display
        self._pins = [
            optional_pin("DigitalOutputDevice", pin)
            for pin in (wiring.green_led, wiring.red_led, wiring.buzzer)
        ]
        self._green, self._red, self._buzzer = self._pins

    def show_unlocked(self, unlocked: bool) -> None:
        self._display.showing = self._display.showing._replace(unlocked=unlocked)
        if self._green:
            self._green.value = unlocked

    def signal(self, result: Outcome) -> None:
        showing = self._display.showing
        self._display.showing = showing._replace(result=result, signals=showing.signals + 1)
        if self._red and result in RED_LIGHT:
            self._red.blink(*RED_LIGHT[result])
        elif self._red:
            self._red.off()
        if self._buzzer:
            self._buzzer.blink(*BEEPS[result])

    def close(self) -> None:
        self.show_unlocked(False)
        for pin in filter(None, self._pins):
            pin.off()
            pin.close()
