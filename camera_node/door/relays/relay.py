"""What every relay driver does, and how it reads a preset."""

import math
import re
import threading
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from shared.relays import Preset, filled


class RelayFault(Exception):
    """The message is a cause fit for the log, so it never quotes a URL, a command or a password."""

    def __init__(self, cause: str, maybe_on: bool = False) -> None:
        super().__init__(cause)
        self.maybe_on = maybe_on  # the relay said that it is on, or may have obeyed a command to switch on


class Relay(Protocol):
    """Each call ends within a few seconds, and at once when `cancel` is set."""

    def switch(self, seconds: float, cancel: threading.Event | None = None) -> None:
        """Switches on for that long, or off for 0. Raises RelayFault unless the relay confirms it."""

    def check(self, cancel: threading.Event | None = None) -> None:
        """Raises RelayFault unless the relay answers and is off."""

    def close(self) -> None: ...


@runtime_checkable
class CardTaker(Protocol):
    """A panel, which is unlocked by a card number and not by a switch."""

    def refusal(self, card: str) -> str: ...

    def send(self, cards: Sequence[str], cancel: threading.Event) -> None: ...


def command_for(preset: Preset, seconds: float) -> str:
    # The time is rounded up, since many relays take only whole seconds and read 0 as "for ever".
    timer = {"seconds": math.ceil(seconds), "milliseconds": max(100, math.ceil(seconds * 1000))}
    return filled(preset.on, **timer) if seconds else preset.off


def state_shown(preset: Preset, answer: str) -> bool | None:
    """Tells whether the answer says that the relay is on. It is None if the answer does not say."""
    if re.search(preset.shows_on, answer):
        return True
    return False if re.search(preset.shows_off, answer) else None


def expect_state(on: bool, shown: bool | None) -> None:
    if shown is None:
        raise RelayFault("the relay gave no answer that shows its state", maybe_on=on)
    if shown != on:
        raise RelayFault(f"the relay stayed {'on' if shown else 'off'}", maybe_on=shown)
