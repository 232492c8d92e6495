"""Opens GPIO pins through gpiozero, which is loaded only for a door that has any."""

import contextlib
import importlib
import logging
import tempfile
import warnings
from functools import cache
from typing import Any

log = logging.getLogger(__name__)

NEEDS_EXTRA = "GPIO needs the gpio extra: pip install 'facegate[gpio]'"


class PinFault(Exception):
    """A pin cannot be opened. The message says why."""


def open_pin(kind: str, pin: str, **options: Any) -> Any:
    """Returns a gpiozero device of this class."""
    try:
        import gpiozero
    except ImportError as error:
        raise PinFault(NEEDS_EXTRA) from error
    _load_lgpio()
    warnings.filterwarnings("ignore", category=gpiozero.PinFactoryFallback)
    try:
        return getattr(gpiozero, kind)(pin, **options)
    except gpiozero.BadPinFactory as error:
        raise PinFault("this machine has no GPIO pins, or lacks lgpio or the right to use them") from error
    except Exception as error:  # each pin library has errors of its own
        raise PinFault(f"{pin} cannot be used: {error}") from error


def optional_pin(kind: str, pin: str, **options: Any) -> Any | None:
    """Opens a pin whose fault must not keep the lock from working."""
    try:
        return open_pin(kind, pin, **options) if pin else None
    except PinFault as fault:
        log.error("Going on without %s: %s", pin, fault)
        return None


@cache
def _load_lgpio() -> None:
    """Importing lgpio makes a pipe in the working folder, and fails where it cannot write."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),
        contextlib.suppress(ImportError),
    ):
        importlib.import_module("lgpio")
