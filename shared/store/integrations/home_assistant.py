"""Whether and how the site shows itself to Home Assistant."""

import re

import msgspec
from msgspec.structs import replace

from shared.errors import Refusal
from shared.settings import Broker, read_settings
from shared.store.database import Store, checked, storable
from shared.store.log import audit
from shared.store.site.doors import get_door

_HOST = re.compile(r"|[\w-]{1,63}(\.[\w-]{1,63})*\.?|[\da-f]*:[\da-f]*:[\da-f:.]*", re.IGNORECASE)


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


def save_home_assistant(store: Store, settings: HomeAssistant, actor: str) -> None:
    settings = checked(settings if settings.on else replace(settings, unlock_doors=()))
    if not re.fullmatch(r"[\w-]+(/[\w-]+)*", settings.prefix) or len(settings.prefix) > 100:
        raise Refusal("the discovery prefix may hold only letters, digits, _, - and /")
    if not _HOST.fullmatch(settings.broker.host):
        raise Refusal("the broker's host is a name or an address, without mqtt:// or a port")
    if not settings.broker.host and settings.broker != Broker():
        raise Refusal("name the broker's host too, or leave out its port, login and TLS")
    if settings.on and not broker_for(store, settings).username and settings.unlock_doors:
        raise Refusal("an unlock button needs a broker with a login: anyone could press it on this one")
    with store.write():
        for door in settings.unlock_doors:
            get_door(store, door)
        detail = audit.changed_fields(read_home_assistant(store), settings, "on", "pictures", "unlock_doors")
        store.execute("REPLACE INTO integrations VALUES ('home assistant', ?)", [storable(settings)])
        audit.record(store, actor, "changed", "integration", "home assistant", detail)


def home_assistant_fault(store: Store) -> str | None:
    """Empty while connected, and None if the dashboard has not tried yet."""
    noted = store.value("SELECT value FROM integrations WHERE name = 'home assistant link'")
    return noted["fault"] if noted else None


def note_home_assistant_fault(store: Store, fault: str) -> None:
    if fault != home_assistant_fault(store):
        store.execute(
            "REPLACE INTO integrations VALUES ('home assistant link', ?)", [storable({"fault": fault})]
        )


def link_state(store: Store) -> str:
    if not read_home_assistant(store).on:
        return "off"
    fault = home_assistant_fault(store)
    return "connected" if fault == "" else f"not connected: {fault or 'the dashboard has not tried yet'}"
