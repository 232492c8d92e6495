"""Adds, changes and removes doors, and sets what is wired to them."""

from typing import Any

from msgspec.structs import asdict, replace

from shared.access.rules import MODES
from shared.counting import counted
from shared.errors import Refusal
from shared.operations.cameras import add_camera
from shared.operations.edits import Edit
from shared.operations.wiring_check import check_readers_fit, checked_wiring, unused_fields
from shared.relays import PRESETS, RELAY_FIELDS
from shared.settings import read_settings
from shared.sources import HIDDEN, hide_password
from shared.store.database import Store, checked, columns_of
from shared.store.integrations.screens import all_screens
from shared.store.log import audit
from shared.store.names import folded, unused_name
from shared.store.site import access, doors
from shared.store.site.doors import Door
from shared.store.site.readers import all_readers
from shared.wiring import Wiring

_LABELS = {"unlocked_during": "held unlocked during", "lock_node": "lock driven by"}
_COMMANDS = ("on_command", "off_command")  # these can hold a login


def door_fields(door: Door) -> dict[str, Any]:
    """Returns the fields that staff edit, apart from the wiring."""
    return columns_of(door, "id", "wiring")


def wiring_fields(door: Door) -> dict[str, Any]:
    """Returns the wiring as staff see it, which is without its secrets."""
    commands = {name: hide_password(getattr(door.wiring, name)) for name in _COMMANDS}
    return columns_of(door.wiring, "password") | commands | {"lock_node": door.lock_node}


def add_door(store: Store, name: str, actor: str, source: str = "") -> Door:
    """Adds a door together with the camera that will drive its lock."""
    with store.write():
        door = save_door(store, Door(name=name), actor)
        wanted, taken = f"{door.name[:180]} camera", [folded(node.name) for node in doors.all_nodes(store)]
        names = [wanted, *(f"{wanted} {number}" for number in range(2, len(taken) + 2))]
        camera = next(name for name in names if folded(name) not in taken)
        add_camera(store, door.id, {"name": camera, "source": source}, actor)
        return doors.get_door(store, door.id)


def change_door(store: Store, door: int, edit: Edit, actor: str) -> Door:
    with store.write():
        before = doors.get_door(store, door)
        return save_door(store, replace(before, **edit.changes(door_fields(before), _LABELS)), actor)


def wire_door(store: Store, door: int, edit: Edit, actor: str) -> Door:
    """The edit has fields of `Wiring`, and may have `lock_node`."""
    with store.write():
        before = doors.get_door(store, door)
        changes = edit.changes(wiring_fields(before), _LABELS)
        lock_node, wiring = changes.pop("lock_node", before.lock_node), before.wiring
        if (kind := changes.get("lock", wiring.lock)) != wiring.lock:
            # Another device gets nothing of the last one's, but a kind is often guessed wrong for a host.
            kept = {"address"} if PRESETS[kind].transport == wiring.preset.transport == "http" else set()
            wiring = replace(wiring, **{name: getattr(Wiring(), name) for name in RELAY_FIELDS - kept})
            changes |= {name: value for name, value in edit.values.items() if name in RELAY_FIELDS}
        for name in changes.keys() & set(_COMMANDS):
            if changes[name] == hide_password(getattr(wiring, name)):
                del changes[name]
            elif HIDDEN in changes[name]:
                raise Refusal(f"type the password in place of {HIDDEN}")
        wiring = replace(wiring, **changes)
        if strays := sorted(name for name in unused_fields(wiring) if changes.get(name)):
            raise Refusal(f"the lock {wiring.lock} takes no {strays[0].replace('_', ' ')}")
        wiring = checked_wiring(wiring, read_settings(store.home).broker)
        check_readers_fit(wiring, all_readers(store, door))
        return save_door(store, replace(before, wiring=wiring, lock_node=lock_node), actor)


def save_door(store: Store, door: Door, actor: str) -> Door:
    """Saves a whole record, which is new if it has no id. Staff reach this through the functions above."""
    if door.mode not in MODES:
        raise Refusal(f"the mode is one of: {', '.join(MODES)}")
    with store.write():
        door = checked(replace(door, name=unused_name(door, doors.all_doors(store), "door")))
        if door.lock_node and door.lock_node not in [node.id for node in doors.all_nodes(store, door.id)]:
            raise Refusal("the lock must be driven by one of this door's own cameras")
        if door.unlocked_during is not None and not access.find_schedule(store, door.unlocked_during):
            raise Refusal("that schedule no longer exists")
        before = _in_words(store, doors.get_door(store, door.id) if door.id else Door(name=door.name))
        saved, after = doors.write_door(store, door), _in_words(store, door)
        if door.id:
            audit.record_change(store, actor, "door", door.id, before, after, door.name)
        else:
            detail = audit.differences(before, after)
            audit.record(store, actor, "added", "door", saved.id, detail, name=door.name)
    return saved


def lost_with_door(store: Store, door: int) -> list[str]:
    """Lists in words what removing the door takes with it."""
    screens = [screen for screen in all_screens(store) if screen.door == door]
    return [
        *(f'the camera "{node.name}"' for node in doors.all_nodes(store, door)),
        *(f'the reader "{reader.name}"' for reader in all_readers(store, door)),
        *(f'the rule "{rule}"' for rule in access.all_rules(store) if rule.door == door),
        *([counted(len(screens), "door screen")] if screens else []),
    ]


def remove_door(store: Store, door: int, actor: str) -> list[str]:
    """Returns what went with it. Its events stay in the log."""
    with store.write():
        name, lost = doors.get_door(store, door).name, lost_with_door(store, door)
        doors.delete_door(store, door)
        audit.record(store, actor, "removed", "door", door, "; ".join(lost), name=name)
    return lost


def _in_words(store: Store, door: Door) -> dict[str, object]:
    schedule = access.find_schedule(store, door.unlocked_during)
    node = doors.find_node(store, door.lock_node or "")
    fields = door_fields(door) | {
        "unlocked_during": schedule.name if schedule else "never",
        "lock_node": node.name if node else "no camera",
    }
    for name, value in asdict(door.wiring).items():
        is_plain = isinstance(value, str | float | int) and name not in ("password", *_COMMANDS)
        fields[name] = value if is_plain else audit.Private(value)
    return {_LABELS.get(name, name): value for name, value in fields.items()}
