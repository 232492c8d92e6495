"""The relays that can drive a lock, as data for camera nodes, forms and the broker's access lists."""

from typing import Literal

import msgspec

LockKind = Literal[
    "none",
    "gpio",
    "shelly-gen1",
    "shelly-gen2",
    "tasmota",
    "esphome",
    "zigbee2mqtt",
    "http",
    "mqtt",
    "osdp-panel",
]


class Preset(msgspec.Struct, frozen=True, kw_only=True):
    """Commands are `METHOD /path body` over HTTP and a payload over MQTT, with {placeholders}."""

    title: str
    transport: Literal["simulated", "gpio", "http", "mqtt", "osdp"]
    needs: dict[str, str] = {}  # fields of Wiring, with a hint at what to type
    allows: dict[str, str] = {}
    on: str = ""
    off: str = ""
    status: str = ""  # asks for the relay's state: now and then, and when an answer does not show it
    shows_on: str = ""  # patterns in an answer; with none, any answer that is no error will do
    shows_off: str = ""
    first_channel: str = ""
    login: Literal["basic", "as asked", "query"] = "basic"  # "as asked" waits for the relay's challenge
    command_topic: str = "{address}"
    status_topic: str = ""
    state_topic: str = "{state_topic}"


_HOST = {"address": "the relay's host name or IP address"}
_LOGIN = {"username": "the login's name, if not admin", "password": "the relay's password"}
_TIMER = "{seconds} or {milliseconds} stands for the pulse"

PRESETS: dict[LockKind, Preset] = {
    "none": Preset(title="No lock (simulated)", transport="simulated"),
    "gpio": Preset(
        title="Relay on a GPIO pin",
        transport="gpio",
        needs={"address": "the pin, such as GPIO17"},
        allows={"active_low": "the relay switches on when the pin is low"},
    ),
    "shelly-gen1": Preset(
        title="Shelly Gen1",
        transport="http",
        needs=_HOST,
        allows={"channel": "the relay's number, from 0", **_LOGIN},
        first_channel="0",
        on="GET /relay/{channel}?turn=on&timer={seconds}",
        off="GET /relay/{channel}?turn=off",
        status="GET /relay/{channel}",
        shows_on=r'"ison":\s*true',
        shows_off=r'"ison":\s*false',
    ),
    "shelly-gen2": Preset(
        title="Shelly Gen2 and later (Plus, Pro, Gen3, Gen4)",
        transport="http",
        needs=_HOST,
        allows={"channel": "the switch's number, from 0", "password": _LOGIN["password"]},
        first_channel="0",
        login="as asked",
        on="GET /rpc/Switch.Set?id={channel}&on=true&toggle_after={seconds}",
        off="GET /rpc/Switch.Set?id={channel}&on=false",
        status="GET /rpc/Switch.GetStatus?id={channel}",
        shows_on=r'"output":\s*true',
        shows_off=r'"output":\s*false',
    ),
    "tasmota": Preset(
        title="Tasmota",
        transport="http",
        needs=_HOST,
        allows={"channel": "the relay's number, from 1", "password": _LOGIN["password"]},
        first_channel="1",
        login="query",
        on="GET /cm?cmnd=TimedPower{channel}%20{milliseconds}",
        off="GET /cm?cmnd=Power{channel}%20OFF",
        status="GET /cm?cmnd=Power{channel}",
        shows_on=r'"POWER\d*":\s*"ON"',
        shows_off=r'"POWER\d*":\s*"OFF"',
    ),
    "esphome": Preset(
        title="ESPHome",
        transport="http",
        needs=_HOST,
        allows={
            "channel": "the name shared by the switch and the button that pulses it, if not Lock",
            **_LOGIN,
        },
        first_channel="Lock",
        login="as asked",
        on="POST /button/{channel}/press",
        off="POST /switch/{channel}/turn_off",
        status="GET /switch/{channel}",
        shows_on=r'"state":\s*"ON"',
        shows_off=r'"state":\s*"OFF"',
    ),
    "zigbee2mqtt": Preset(
        title="Zigbee2MQTT",
        transport="mqtt",
        needs={"address": "the device's topic, such as zigbee2mqtt/front_lock"},
        command_topic="{address}/set",
        status_topic="{address}/get",
        state_topic="{address}",
        on='{"state":"ON","on_time":{seconds}}',
        off='{"state":"OFF"}',
        status='{"state":""}',
        shows_on=r'"state":\s*"ON"',
        shows_off=r'"state":\s*"OFF"',
    ),
    "http": Preset(
        title="Another HTTP relay",
        transport="http",
        needs={
            **_HOST,
            "on_command": f"such as GET /relay?on={{seconds}}, or POST /relay and a body; {_TIMER}",
            "off_command": "such as GET /relay?off",
        },
        allows=_LOGIN,
    ),
    "mqtt": Preset(
        title="Another MQTT relay",
        transport="mqtt",
        needs={
            "address": "the topic for commands",
            "on_command": f"the payload that switches on; {_TIMER}",
            "off_command": "the payload that switches off",
            "state_topic": "where the relay answers ON or OFF (or true or false, 1 or 0)",
        },
        shows_on=r'(?i)^\s*(on|true|1)\s*$|"(state|power\d*)":\s*("on"|true)',
        shows_off=r'(?i)^\s*(off|false|0)\s*$|"(state|power\d*)":\s*("off"|false)',
    ),
    "osdp-panel": Preset(
        title="Another maker's panel (Facegate is its OSDP reader)",
        transport="osdp",
        needs={"address": "the serial port, such as /dev/ttyUSB0"},
        allows={
            "channel": "the OSDP address that the panel polls, if not 0",
            "baud": "the bus's speed",
            "card_bits": "the length of the panel's card format, such as 26, 34, 35 or 37",
            "password": "the secure channel's key as 32 hex digits, unless the panel sets one itself",
            "plain": "the panel has no secure channel, so anyone at the wires can read and copy card numbers",
        },
    ),
}

RELAY_FIELDS = frozenset(field for preset in PRESETS.values() for field in preset.needs | preset.allows)


def filled(template: str, **values: object) -> str:
    """Unlike `str.format`, leaves the braces of JSON alone."""
    for name, value in values.items():
        template = template.replace(f"{{{name}}}", str(value))
    return template
