"""What Home Assistant finds on the broker: a device for the site, and one for each door."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dashboard.integrations.records import DoorRecord
from shared.reasons import Result

EVENT_TYPES = [*Result, "alarm"]


@dataclass(frozen=True)
class Topics:
    site: str
    prefix: str

    @property
    def online(self) -> str:
        return f"facegate-ha/{self.site}/online"

    def of(self, door: int | str, what: str) -> str:
        return f"facegate-ha/{self.site}/{door}/{what}"

    def config(self, component: str, entity: str) -> str:
        return f"{self.prefix}/{component}/facegate_{self.site}/{entity}/config"


def site_messages(topics: Topics, deciding: bool, alarms: int) -> Iterator[tuple[str, str]]:
    """Returns the retained topics and their payloads."""
    device = _Device(topics, "site", "Facegate")
    yield device.state(recognizer=deciding, alarm=alarms > 0)
    yield device.sensor("recognizer", "Recognizer", device_class="running")
    yield device.sensor("alarm", "Alarm", device_class="problem")


def door_messages(
    topics: Topics, door: DoorRecord, has_contact: bool, pictures: bool, press: str | None
) -> Iterator[tuple[str, str]]:
    """These messages are retained, so they name nobody. `press` is what the unlock button sends."""
    device = _Device(topics, door.id, door.name)
    yield device.state(
        online=door.online,
        lock=None if door.lock in (None, "fault") else door.lock != "locked",  # "on" means unlocked
        door=door.open,
        alarm=door.alarms > 0,
        lockdown=door.lockdown,
    )
    yield device.sensor("online", "Online", device_class="connectivity", entity_category="diagnostic")
    yield device.sensor("lock", "Lock", device_class="lock")
    yield device.sensor("alarm", "Alarm", device_class="problem")
    yield device.sensor("lockdown", "Lockdown", icon="mdi:shield-lock")
    events = topics.of(door.id, "event")
    yield device.entity("event", "event", "Event", state_topic=events, event_types=EVENT_TYPES)
    if has_contact:
        yield device.sensor("door", "Door", device_class="door")
    if pictures:
        yield device.entity("image", "picture", "Last visit", image_topic=topics.of(door.id, "picture"))
    if press:
        command = {"command_topic": topics.of(door.id, "unlock"), "payload_press": press, "retain": False}
        yield device.entity("button", "unlock", "Unlock", icon="mdi:lock-open-variant", **command)


@dataclass(frozen=True)
class _Device:
    topics: Topics
    id: int | str
    name: str

    def state(self, **sensors: bool | None) -> tuple[str, str]:
        words = {True: "ON", False: "OFF", None: "None"}  # Home Assistant shows "None" as unknown
        return self.topics.of(self.id, "state"), json.dumps({key: words[on] for key, on in sensors.items()})

    def sensor(self, key: str, name: str, **options: Any) -> tuple[str, str]:
        source = {
            "state_topic": self.topics.of(self.id, "state"),
            "value_template": f"{{{{ value_json.{key} }}}}",
        }
        return self.entity("binary_sensor", key, name, **source, **options)

    def entity(self, component: str, key: str, name: str, **options: Any) -> tuple[str, str]:
        identifier = f"facegate_{self.topics.site}_{self.id}"
        config = {
            "name": name,
            "unique_id": f"{identifier}_{key}",
            "availability_topic": self.topics.online,
            "device": {"identifiers": [identifier], "name": self.name, "manufacturer": "Facegate"},
            "origin": {"name": "Facegate"},
            **options,
        }
        return self.topics.config(component, f"{self.id}_{key}"), json.dumps(config)
