"""Switches the link to Home Assistant on and off, and changes its settings."""

import re
from typing import Any

from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.settings import Broker
from shared.store.database import Store, checked
from shared.store.integrations.home_assistant import (
    HomeAssistant,
    broker_for,
    note_home_assistant_fault,
    read_home_assistant,
    write_home_assistant,
)
from shared.store.log import audit
from shared.store.site.doors import door_names, get_door

_HOST = re.compile(r"|[\w-]{1,63}(\.[\w-]{1,63})*\.?|[\da-f]*:[\da-f]*:[\da-f:.]*", re.IGNORECASE)
_BROKER_FIELDS = ("host", "port", "username", "tls", "ca_file")
_LABELS = {"host": "broker", "unlock_doors": "unlock buttons"}


def home_assistant_fields(settings: HomeAssistant) -> dict[str, Any]:
    """Returns the fields that staff edit. The password is never shown."""
    return {
        "on": settings.on,
        **{name: getattr(settings.broker, name) for name in _BROKER_FIELDS},
        "prefix": settings.prefix,
        "pictures": settings.pictures,
        "unlock_doors": sorted(settings.unlock_doors),
    }


def change_home_assistant(store: Store, edit: Edit, actor: str) -> HomeAssistant:
    """Switching it off forgets every setting. The edit has a `password` only if one was given."""
    with store.write():
        before = read_home_assistant(store)
        shown = home_assistant_fields(before)
        fields = shown | edit.changes(shown, _LABELS)
        after = _checked(store, fields, before) if fields["on"] else HomeAssistant()
        write_home_assistant(store, after)
        if (after.on, after.broker, after.prefix) != (before.on, before.broker, before.prefix):
            note_home_assistant_fault(store, None)  # what was known of the old link says nothing of the new
        old, new = _in_words(store, before), _in_words(store, after)
        audit.record_change(store, actor, "integration", "home assistant", old, new, "Home Assistant")
    return after


def _checked(store: Store, fields: dict[str, Any], before: HomeAssistant) -> HomeAssistant:
    # A stored password must not follow the login to another broker.
    same_login = (fields["host"], fields["username"]) == (before.broker.host, before.broker.username)
    password = fields.get("password", before.broker.password if same_login else "")
    broker = Broker(password=password, **{name: fields[name] for name in _BROKER_FIELDS})
    if not re.fullmatch(r"[\w-]+(/[\w-]+)*", fields["prefix"]) or len(fields["prefix"]) > 100:
        raise Refusal("the discovery prefix may hold only letters, digits, _, - and /")
    if not _HOST.fullmatch(broker.host):
        raise Refusal("the broker's host is a name or an address, without mqtt:// or a port")
    if not broker.host and broker != Broker():
        raise Refusal("name the broker's host too, or leave out its port, login and TLS")
    buttons = tuple(get_door(store, door).id for door in fields["unlock_doors"])
    settings = HomeAssistant(
        on=True, broker=broker, prefix=fields["prefix"], pictures=fields["pictures"], unlock_doors=buttons
    )
    if not broker_for(store, settings).username and buttons:
        raise Refusal("an unlock button needs a broker with a login: anyone could press it on this one")
    return checked(settings)


def _in_words(store: Store, settings: HomeAssistant) -> dict[str, object]:
    fields, doors = home_assistant_fields(settings), door_names(store)
    fields["unlock_doors"] = [doors.get(door) for door in fields["unlock_doors"]]
    named = {_LABELS.get(name, name): value for name, value in fields.items()}
    return named | {"password": audit.Private(settings.broker.password)}
