"""Whether and how the site shows itself to Home Assistant."""

import msgspec
from msgspec.structs import replace

from shared.errors import Refusal
from shared.exclusive import is_running
from shared.settings import Broker, read_settings
from shared.store.database import Store, storable


class HomeAssistant(msgspec.Struct, frozen=True, kw_only=True):
    on: bool = False
    broker: Broker = Broker()  # with no host, the site's own
    prefix: str = "homeassistant"
    pictures: bool = False
    unlock_doors: tuple[int, ...] = ()


def read_home_assistant(store: Store) -> HomeAssistant:
    stored = store.value("SELECT value FROM integrations WHERE name = 'home assistant'")
    return msgspec.convert(stored or {}, HomeAssistant)


def broker_for(store: Store, settings: HomeAssistant) -> Broker:
    broker = settings.broker if settings.broker.host else read_settings(store.home).broker
    if broker.embedded:
        raise Refusal("Home Assistant cannot reach Facegate's built-in broker: name the broker that it uses")
    return replace(broker, port=broker.port or (8883 if broker.tls else 1883))


def write_home_assistant(store: Store, settings: HomeAssistant) -> None:
    store.execute("REPLACE INTO integrations VALUES ('home assistant', ?)", [storable(settings)])


def home_assistant_fault(store: Store) -> str | None:
    """Returns an empty text while connected, and None if the dashboard has not tried yet."""
    noted = store.value("SELECT value FROM integrations WHERE name = 'home assistant link'")
    return noted["fault"] if noted else None


def note_home_assistant_fault(store: Store, fault: str | None) -> None:
    if fault != home_assistant_fault(store):
        store.execute(
            "REPLACE INTO integrations VALUES ('home assistant link', ?)", [storable({"fault": fault})]
        )


def link_state(store: Store) -> str:
    if not read_home_assistant(store).on:
        return "off"
    if not is_running(store.home, "dashboard"):
        return "not connected: the dashboard is not running"
    fault = home_assistant_fault(store)
    return "connected" if fault == "" else f"not connected: {fault or 'the dashboard has not tried yet'}"
