"""Tidies a door's wiring as it was typed, or says what is wrong with it, before it reaches a lock."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import cast
from urllib.parse import urlsplit

from msgspec import inspect
from msgspec.structs import replace

from shared.errors import Refusal
from shared.readers import Reader
from shared.relays import PRESETS, RELAY_FIELDS
from shared.settings import Broker
from shared.wiring import Wiring, is_topic

_PINS = ("green_led", "red_led", "buzzer", "fire_contact")
_INPUTS = ("contact", "exit_request")


def checked_wiring(wiring: Wiring, broker: Broker) -> Wiring:
    """The wiring to store. Fields that its kind of lock does not use are emptied."""
    if wiring.lock not in PRESETS:
        raise Refusal(f"the lock is one of: {', '.join(PRESETS)}")
    _check_seconds(wiring)
    preset = PRESETS[wiring.lock]
    texts = {
        name: value for name in wiring.__struct_fields__ if isinstance(value := getattr(wiring, name), str)
    }
    if not all(text.strip().isprintable() for text in texts.values()):
        raise Refusal("the wiring has control characters in it")
    wiring = replace(wiring, **{name: text.strip() for name, text in texts.items() if name != "password"})
    wiring = replace(wiring, **{name: getattr(Wiring(), name) for name in unused_fields(wiring)})
    for name, hint in preset.needs.items():
        if not getattr(wiring, name):
            raise Refusal(f"this lock needs its {name.replace('_', ' ')}: {hint}")
    if preset.transport == "http":
        wiring = _with_checked_requests(wiring)
    if preset.transport == "osdp":
        wiring = _with_checked_panel(wiring)
    _check_topics(wiring, broker)
    return _with_checked_pins(wiring)


def check_readers_fit(wiring: Wiring, readers: Sequence[Reader]) -> None:
    """Refuses a door whose readers share a pin or a place on a bus with each other or with its wiring."""
    pins = [*_pins_of(wiring).values(), *(pin for reader in readers for pin in (reader.d0, reader.d1) if pin)]
    if shared := next((pin for pin in pins if pins.count(pin) > 1), None):
        raise Refusal(f"{shared} is used for two things")
    polled = [reader for reader in readers if reader.kind == "osdp"]
    if wiring.lock == "osdp-panel" and any(reader.port == wiring.address for reader in polled):
        raise Refusal(f"{wiring.address} cannot serve both the panel and a reader")
    for one, other in combinations(polled, 2):
        if one.port == other.port and (one.address == other.address or one.baud != other.baud):
            raise Refusal(f"the readers on {one.port} need one baud rate, and each an address of its own")


def unused_fields(wiring: Wiring) -> frozenset[str]:
    """Returns the relay's fields that this kind of lock has no use for."""
    return RELAY_FIELDS - {*wiring.preset.needs, *wiring.preset.allows}


def _check_seconds(wiring: Wiring) -> None:
    for field in cast(inspect.StructType, inspect.type_info(Wiring)).fields:
        if isinstance(field.type, inspect.FloatType):
            least, most = field.type.ge or 0, field.type.le or 0
            if not least <= getattr(wiring, field.name) <= most:
                raise Refusal(f"{field.name.replace('_', '-')} is from {least:g} to {most:g} seconds")


def _with_checked_requests(wiring: Wiring) -> Wiring:
    try:
        url = urlsplit(wiring.address if "://" in wiring.address else f"http://{wiring.address}")
        bare = re.fullmatch(r"[\w.:\[\]-]+/?", url.netloc + url.path) and not url.query + url.fragment
        usable = bare and url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise Refusal("the address is a host such as 192.168.1.40 or relay.lan:8080, with no path or login")
    first = wiring.preset.first_channel
    # To Tasmota, which counts from 1, relay 0 means all of them.
    if first.isdecimal() and (wiring.channel or first) not in map(str, range(int(first), 33)):
        raise Refusal(f"the channel is {wiring.preset.allows['channel']}")
    for command in (wiring.preset.on, wiring.preset.off):
        if not re.match(r"(GET|POST|PUT) /", command):
            raise Refusal("an HTTP command is GET, POST or PUT, a space, and a path that starts with /")
    return replace(wiring, address=f"{url.scheme}://{url.netloc}")


def _check_topics(wiring: Wiring, broker: Broker) -> None:
    topics = wiring.topics_written + wiring.topics_read
    if topics and broker.embedded:
        raise Refusal(
            "devices cannot reach Facegate's own broker: name theirs under [broker] in facegate.toml"
        )
    for topic in topics:
        if re.search(r"[#+]|^\$|^facegate/", topic):
            raise Refusal(f"the topic {topic} must not have # or + in it, nor start with $ or facegate/")
        if topics.count(topic) > 1:
            raise Refusal(f"the topic {topic} is used for two things")


def _with_checked_panel(wiring: Wiring) -> Wiring:
    key = re.sub(r"[\s:-]", "", wiring.password).lower()
    if not re.fullmatch("([0-9a-f]{32})?", key):
        raise Refusal(f"the password is {wiring.preset.allows['password']}")
    if key and wiring.plain:
        raise Refusal("a plain link has no key: give either the key or plain")
    if (wiring.channel or "0") not in map(str, range(127)):
        raise Refusal("the channel is the OSDP address that the panel polls, from 0 to 126")
    if wiring.contact or wiring.exit_request or wiring.fire_contact:
        raise Refusal(
            "the panel drives this door: wire its contact, exit button and fire contact to the panel"
        )
    return replace(wiring, address=checked_port(wiring.address), password=key)


def checked_port(typed: str) -> str:
    if re.fullmatch(r"com[0-9]{1,3}", port := typed.strip(), re.IGNORECASE):
        return port.upper()
    if not re.fullmatch(r"/[\w./:+@#=,-]+", port):
        raise Refusal("the serial port is a path such as /dev/ttyUSB0, or on Windows a name such as COM3")
    return port


def checked_pin(typed: str, what: str, other: str = "") -> str:
    found = re.fullmatch(r"(?:gpio|bcm)? ?([0-9]{1,2})", typed.strip(), re.IGNORECASE)
    if not found or int(found[1]) > 27:
        raise Refusal(f"the {what} is a pin from GPIO0 to GPIO27{other}")
    return f"GPIO{int(found[1])}"


def _pins_of(wiring: Wiring) -> dict[str, str]:
    """Returns the fields that name a pin."""
    names = [*_PINS, *(name for name in _INPUTS if not is_topic(getattr(wiring, name)))]
    names += ["address"] if wiring.lock == "gpio" else []
    return {name: getattr(wiring, name) for name in names if getattr(wiring, name)}


def _with_checked_pins(wiring: Wiring) -> Wiring:
    pins: dict[str, str] = {}
    for name, typed in _pins_of(wiring).items():
        other = ", or an MQTT topic with a / in it" if name in _INPUTS else ""
        if (pin := checked_pin(typed, name.replace("_", " "), other)) in pins.values():
            raise Refusal(f"{pin} is used for two things")
        pins[name] = pin
    return replace(wiring, **pins)
