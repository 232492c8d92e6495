"""Doors, and the nodes that watch them."""

import secrets
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from shared.errors import Refusal
from shared.store.database import Store, checked, columns_of
from shared.store.log import audit
from shared.store.names import unused_name
from shared.wiring import Camera, Wiring

Mode = Literal["normal", "face-and-code", "guard", "watch"]
MODES: tuple[Mode, ...] = get_args(Mode)


class Door(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str
    mode: Mode = "normal"
    unlocked_during: int | None = None  # a schedule
    liveness_waived: bool = False
    lock_node: str | None = None
    wiring: Wiring = Wiring()


class Node(msgspec.Struct, frozen=True, kw_only=True):
    id: str = ""  # random, since its key follows from it and a revoked key must never come back
    door: int
    name: str
    remote: bool = False  # runs on another machine, from a join file
    camera: Camera = Camera()


def all_doors(store: Store) -> list[Door]:
    return store.all(Door, "SELECT * FROM doors WHERE NOT removed ORDER BY id")


def door_names(store: Store) -> dict[int, str]:
    """With those of removed doors, which the log still names."""
    return dict(store.execute("SELECT id, name FROM doors"))


def get_door(store: Store, door: int) -> Door:
    found = store.first(Door, "SELECT * FROM doors WHERE id = ? AND NOT removed", [door])
    if found is None:
        raise Refusal("there is no such door")
    return found


def save_door(store: Store, door: Door, actor: str) -> Door:
    """Adds a door that has no id, and changes one that has."""
    with store.write():
        door = checked(replace(door, name=unused_name(door, all_doors(store), "door")))
        if door.lock_node and door.lock_node not in [node.id for node in all_nodes(store, door.id)]:
            raise Refusal("the lock's node must be one of this door's own")
        before = get_door(store, door.id) if door.id else None
        if before:
            store.update("doors", door.id, columns_of(door, "id"))
        else:
            door = replace(door, id=store.insert("doors", columns_of(door, "id")))
        detail = audit.changed_fields(before, door, "mode", "liveness_waived", "unlocked_during")
        audit.record(store, actor, "changed" if before else "added", "door", door.id, detail)
    return door


def remove_door(store: Store, door: int, actor: str) -> None:
    with store.write():
        store.execute("DELETE FROM nodes WHERE door = ?", [door])
        store.execute("DELETE FROM rules WHERE door = ?", [door])
        gone = {"removed": True, "lock_node": None, "unlocked_during": None, "wiring": Wiring()}
        store.update("doors", door, gone)
        audit.record(store, actor, "removed", "door", door)


def all_nodes(store: Store, door: int | None = None) -> list[Node]:
    return store.all(Node, "SELECT * FROM nodes WHERE ?1 IS NULL OR door = ?1 ORDER BY rowid", [door])


def find_node(store: Store, node: str) -> Node | None:
    return store.first(Node, "SELECT * FROM nodes WHERE id = ?", [node])


def save_node(store: Store, node: Node, actor: str) -> Node:
    """Adds a node that has no id, and changes one that has. A door's first node owns its lock."""
    with store.write():
        node = checked(replace(node, name=unused_name(node, all_nodes(store), "camera")))
        door, before = get_door(store, node.door), find_node(store, node.id)
        if before and before.door != node.door:
            raise Refusal("a camera stays with its door: remove it, and add one to the other door")
        if node.id:
            store.update("nodes", node.id, columns_of(node, "id"))
        else:
            node = replace(node, id=secrets.token_hex(6))
            store.insert("nodes", columns_of(node))
        if not before and door.lock_node is None:
            store.update("doors", door.id, {"lock_node": node.id})
        detail = audit.changed_fields(before, node, "door", "remote")
        audit.record(store, actor, "changed" if before else "added", "node", node.id, detail)
    return node


def revoke_node(store: Store, node: str, actor: str) -> None:
    """Its key stops working. No other node takes over the lock: it may not be wired to it."""
    with store.write():
        if not store.execute("DELETE FROM nodes WHERE id = ?", [node]).rowcount:
            raise Refusal("there is no such camera")
        store.execute("UPDATE doors SET lock_node = NULL WHERE lock_node = ?", [node])
        audit.record(store, actor, "revoked", "node", node)
