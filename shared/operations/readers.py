"""Adds, changes, keys and removes a door's readers."""

import secrets
import time
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from shared.errors import Refusal
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import GetStatus, Status
from shared.operations.doors import change_door
from shared.operations.edits import Edit
from shared.operations.wiring_check import check_readers_fit, checked_pin, checked_port
from shared.readers import KEY_BYTES, READER_FAULTS, Reader
from shared.store.database import Store, checked
from shared.store.log import audit
from shared.store.names import unused_name
from shared.store.site import doors, readers

KEYING_SECONDS = 120.0
KEYING_STEPS = (
    "Check that nothing but your own readers is on the cable: the key crosses it once, and can be read then.",
    "Put the reader in install mode, as its maker describes. A reader that never had a key is in it already.",
)
OFFLINE_QUESTION = "Should badges and PINs open this door while it is cut off from the server?"
OFFLINE_RISK = (
    "To decide alone, the door's node keeps a copy of its badges and rules."
    " A badge that you withdraw meanwhile still works there, until the copy expires."
)

_NODE_SECONDS = 5.0  # for the node to hear of a change, and to report what came of it
_POLL_SECONDS = 0.2
_KEYED = ("working", "tampered")
_FIELDS = {"osdp": ("port", "address", "baud", "secure"), "wiegand": ("d0", "d1")}


def reader_fields(reader: Reader) -> dict[str, Any]:
    """Returns the fields that staff edit. The key is never shown."""
    values = {
        name: bool(reader.key) if name == "secure" else getattr(reader, name) for name in _FIELDS[reader.kind]
    }
    return {"name": reader.name, **values}


def add_reader(store: Store, door: int, fields: Mapping[str, Any], actor: str) -> Reader:
    """`fields` has a `kind`, and may have the door's `offline_hours`."""
    changes = dict(fields)
    kind, hours = changes.pop("kind", None), changes.pop("offline_hours", None)
    if kind not in _FIELDS:
        raise Refusal("a reader's kind is osdp or wiegand")
    with store.write():
        door_name = doors.get_door(store, door).name
        number = len(readers.all_readers(store, door)) + 1
        usual_name = f"{door_name[:180]} reader" + (f" {number}" if number > 1 else "")
        blank = Reader(door=door, name=usual_name, kind=kind)
        added = _save(store, blank, ({"secure": True} if kind == "osdp" else {}) | changes)
        detail = audit.differences(None, {"door": door_name, "kind": kind, **reader_fields(added)})
        audit.record(store, actor, "added", "reader", added.id, detail, name=added.name)
        if hours is not None:
            change_door(store, door, Edit({"offline_hours": hours}), actor)
    return added


def change_reader(store: Store, reader: int, edit: Edit, actor: str) -> Reader:
    with store.write():
        before = readers.get_reader(store, reader)
        saved = _save(store, before, edit.changes(reader_fields(before)))
        audit.record_change(
            store, actor, "reader", reader, reader_fields(before), reader_fields(saved), saved.name
        )
    return saved


def begin_keying(store: Store, reader: int, actor: str) -> Reader:
    """For two minutes, the door's node gives the key to a reader in install mode at this address."""
    with store.write():
        found = readers.get_reader(store, reader)
        if not found.key:
            raise Refusal("only an OSDP reader that is set to use the secure channel takes a key")
        audit.record(store, actor, "began keying", "reader", reader, name=found.name)
        return readers.write_reader(store, replace(found, keying_until=time.time() + KEYING_SECONDS))


def wait_until_keyed(store: Store, recognizer: RecognizerClient, reader: Reader) -> None:
    """Takes the reader that `begin_keying` returned. Raises a Refusal if it gets no key."""
    node, began = doors.get_door(store, reader.door).lock_node, reader.keying_until - KEYING_SECONDS
    while (state := recognizer.ask(GetStatus(), Status).reader_state(node, reader.id)) not in _KEYED:
        if state == "no port" and time.time() > began + _NODE_SECONDS:
            raise Refusal(f"the reader got no key: {READER_FAULTS[state]}")
        if time.time() > reader.keying_until + _NODE_SECONDS:
            raise Refusal(
                "the reader got no key: check its wires, address and baud rate, and its install mode"
            )
        time.sleep(_POLL_SECONDS)


def remove_reader(store: Store, reader: int, actor: str) -> None:
    with store.write():
        name = readers.get_reader(store, reader).name
        store.delete("readers", reader)
        audit.record(store, actor, "removed", "reader", reader, name=name)


def _save(store: Store, reader: Reader, changes: dict[str, Any]) -> Reader:
    if strays := sorted(changes.keys() - reader_fields(reader).keys()):
        raise Refusal(f"a reader of the kind {reader.kind} takes no {strays[0]}")
    if (secure := changes.pop("secure", bool(reader.key))) != bool(reader.key):
        changes |= {"key": secrets.token_bytes(KEY_BYTES) if secure else b"", "keying_until": 0.0}
    reader = checked(replace(reader, **changes))
    if reader.kind == "osdp":
        reader = replace(reader, port=checked_port(reader.port))
    else:
        reader = replace(reader, d0=checked_pin(reader.d0, "D0 wire"), d1=checked_pin(reader.d1, "D1 wire"))
    reader = replace(reader, name=unused_name(reader, readers.all_readers(store), "reader"))
    saved = readers.write_reader(store, reader)
    check_readers_fit(doors.get_door(store, reader.door).wiring, readers.all_readers(store, reader.door))
    _refuse_another_doors_port(store, saved)
    return saved


def _refuse_another_doors_port(store: Store, reader: Reader) -> None:
    local = {node.id for node in doors.all_nodes(store) if not node.remote}
    here = {door.id: door.name for door in doors.all_doors(store) if door.lock_node in local}
    for other in readers.all_readers(store):
        if reader.port and other.port == reader.port and len({other.door, reader.door} & here.keys()) == 2:
            raise Refusal(f'{reader.port} is used at "{here[other.door]}": each door needs a port of its own')
