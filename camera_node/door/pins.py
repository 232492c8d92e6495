"""GPIO pins, through gpiozero, which is loaded only for a door that has any."""

import logging
import warnings
from typing import Any

from camera_node.door.actions import RelayFault

log = logging.getLogger(__name__)


def open_pin(kind: str, pin: str, **options: Any) -> Any:
    """A gpiozero device of this class."""
    try:
        import gpiozero
    except ImportError as error:
        raise RelayFault("GPIO needs the gpio extra: pip install 'facegate[gpio]'") from error
    warnings.filterwarnings("ignore", category=gpiozero.PinFactoryFallback)
    try:
        return getattr(gpiozero, kind)(pin, **options)
    except gpiozero.BadPinFactory as error:
        raise RelayFault("this machine has no GPIO pins, or lacks lgpio or the right to use them") from error
    except Exception as error:  # each pin library has errors of its own
        raise RelayFault(f"{pin} cannot be used: {error}") from error


def optional_pin(kind: str, pin: str, **options: Any) -> Any | None:
    """For a pin whose fault must not keep the lock from working."""
    try:
        return open_pin(kind, pin, **options) if pin else None
    except RelayFault as fault:
        log.error("Going on without %s: %s", pin, fault)
        return None
