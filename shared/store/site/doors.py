"""Doors, and the nodes that watch them."""

import secrets

import msgspec
from msgspec.structs import replace

from shared.access.rules import Mode
from shared.errors import NotFound
from shared.readers import OfflineHours
from shared.store.database import Store, columns_of
from shared.store.names import pick
from shared.wiring import Camera, Wiring


class Door(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str
    mode: Mode = "normal"
    unlocked_during: int | None = None  # a schedule
    liveness_waived: bool = False
    evacuation: bool = False  # an evacuation releases it
    offline_hours: OfflineHours = 0  # while it is cut off, its node decides badges and PINs for this long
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
    """Includes removed doors, which the log still names."""
    return dict(store.execute("SELECT id, name FROM doors"))


def pick_door(store: Store, typed: str) -> Door:
    return pick(all_doors(store), typed, "door")


def get_door(store: Store, door: int) -> Door:
    found = store.first(Door, "SELECT * FROM doors WHERE id = ? AND NOT removed", [door])
    if found is None:
        raise NotFound("there is no such door")
    return found


def write_door(store: Store, door: Door) -> Door:
    if door.id:
        store.update("doors", door.id, columns_of(door, "id"))
    return replace(door, id=door.id or store.insert("doors", columns_of(door, "id")))


def delete_door(store: Store, door: int) -> None:
    """Its row stays, so that the log can still name it."""
    store.execute("DELETE FROM nodes WHERE door = ?", [door])
    store.execute("DELETE FROM readers WHERE door = ?", [door])
    store.execute("DELETE FROM rules WHERE door = ?", [door])
    gone = {"removed": True, "lock_node": None, "unlocked_during": None, "wiring": Wiring()}
    store.update("doors", door, gone)


def all_nodes(store: Store, door: int | None = None) -> list[Node]:
    return store.all(Node, "SELECT * FROM nodes WHERE ?1 IS NULL OR door = ?1 ORDER BY rowid", [door])


def find_node(store: Store, node: str) -> Node | None:
    return store.first(Node, "SELECT * FROM nodes WHERE id = ?", [node])


def get_node(store: Store, node: str) -> Node:
    if found := find_node(store, node):
        return found
    raise NotFound("there is no such camera")


def write_node(store: Store, node: Node) -> Node:
    if node.id:
        store.update("nodes", node.id, columns_of(node, "id"))
    else:
        node = replace(node, id=secrets.token_hex(6))
        store.insert("nodes", columns_of(node))
    return node


def delete_node(store: Store, node: str) -> None:
    store.delete("nodes", node)
    store.execute("UPDATE doors SET lock_node = NULL WHERE lock_node = ?", [node])
