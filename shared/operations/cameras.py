"""Adds, changes and removes cameras, and makes the join files of those on other machines."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import asdict, astuple, replace

from shared.errors import Refusal
from shared.joining import Join, broker_for_nodes, node_login
from shared.messages.sealing import identity_of
from shared.operations.edits import Edit
from shared.settings import broker_password
from shared.sources import checked_source, hide_password, is_live, is_url
from shared.store.database import Store, checked
from shared.store.log import audit
from shared.store.names import unused_name
from shared.store.site import doors
from shared.store.site.doors import Node


def camera_fields(node: Node) -> dict[str, Any]:
    """Returns the fields that staff edit, with the source's password hidden."""
    source = hide_password(node.camera.source)
    fields = {"name": node.name, "remote": node.remote, **asdict(node.camera), "source": source}
    del fields["view_accepted"]  # only `accept_view` sets it
    return fields


def add_camera(store: Store, door: int, fields: Mapping[str, Any], actor: str) -> Node:
    return save_node(store, _edited(store, Node(door=door, name=""), dict(fields)), actor)


def change_camera(store: Store, node: str, edit: Edit, actor: str) -> Node:
    with store.write():
        before = doors.get_node(store, node)
        return save_node(store, _edited(store, before, edit.changes(camera_fields(before))), actor)


def save_node(store: Store, node: Node, actor: str) -> Node:
    """Saves a whole record, which is new if it has no id. A new camera drives the lock if no other does."""
    with store.write():
        node = checked(replace(node, name=unused_name(node, doors.all_nodes(store), "camera")))
        door = doors.get_door(store, node.door)
        if node.id:
            before = doors.get_node(store, node.id)
            if before.door != node.door:
                raise Refusal("a camera stays with its door: remove it, and add one to the other door")
            audit.record_change(store, actor, "node", node.id, _in_words(before), _in_words(node), node.name)
            return doors.write_node(store, node)
        added = doors.write_node(store, node)
        if door.lock_node is None:
            doors.write_door(store, replace(door, lock_node=added.id))
        given = {name: _in_words(node)[name] for name in ("source", "on another machine")}
        given = {"door": door.name, "drives the lock": door.lock_node is None, **given}
        audit.record(store, actor, "added", "node", added.id, audit.differences(None, given), name=node.name)
    return added


def accept_view(store: Store, node: str, actor: str) -> Node:
    """Tells the camera to learn its scene anew, which it does once the doorway is empty and still."""
    with store.write():
        found = doors.get_node(store, node)
        # The camera acts only on a later time than the last, so a clock that was set back must not matter.
        accepted = max(time.time(), found.camera.view_accepted + 1)
        audit.record(store, actor, "accepted the view of", "node", node, name=found.name)
        return doors.write_node(store, replace(found, camera=replace(found.camera, view_accepted=accepted)))


def lost_with_camera(store: Store, node: Node) -> str:
    """Returns what staff must know if the camera drives its door's lock, and else an empty text."""
    door = doors.get_door(store, node.door)
    if door.lock_node != node.id:
        return ""
    cure = "choose another camera to drive it" if doors.all_nodes(store, door.id)[1:] else "add a camera"
    return f'Without it, nothing drives the lock: "{door.name}" cannot be unlocked until you {cure}.'


def revoke_node(store: Store, node: str, actor: str) -> None:
    """Its key stops working. No other camera takes over the lock, since it may not be wired to it."""
    with store.write():
        found = doors.get_node(store, node)
        door = doors.get_door(store, found.door)
        doors.delete_node(store, node)
        detail = audit.differences(None, {"door": door.name, "drove the lock": door.lock_node == node})
        audit.record(store, actor, "removed", "node", node, detail, name=found.name)


def make_join_file(store: Store, node: str, actor: str) -> bytes:
    """The file holds the camera's own key and login, and nothing that serves for any other device."""
    home, found = store.home, doors.get_node(store, node)
    broker = broker_for_nodes(home)
    if not found.remote:
        raise Refusal("only a camera that is set to run on another machine has a join file")
    login = node_login(node) if broker.username else ""
    own = replace(broker, username=login, password=login and broker_password(home, login), ca_file="")
    authority = _certificates_in(broker.ca_file) if broker.tls and broker.ca_file else ""
    join = Join(*astuple(identity_of(home, own, node)), authority)  # type: ignore[call-arg]
    audit.record(store, actor, "made a join file for", "node", node, name=found.name)
    return join.to_bytes()


def _edited(store: Store, node: Node, changes: dict[str, Any]) -> Node:
    name, remote = changes.pop("name", node.name), changes.pop("remote", node.remote)
    if remote and not node.remote:
        broker_for_nodes(store.home)  # refuses if the camera could never join
    if "source" in changes:
        changes["source"] = checked_source(changes["source"], node.camera.source, remote)
    try:
        return replace(node, name=name, remote=remote, camera=replace(node.camera, **changes))
    except ValueError as error:
        raise Refusal(str(error)) from error


def _in_words(node: Node) -> dict[str, object]:
    """A URL's path can hold a token and a file's name can be a person's, so the trail gets neither."""
    source = node.camera.source
    if is_url(source):
        url = urlsplit(hide_password(source))
        place = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
    else:
        place = f"webcam {source}" if is_live(source) else source and "a recording"
    fields: dict[str, object] = camera_fields(node)
    fields["on another machine"] = fields.pop("remote")
    hidden = "" if source in place else source
    return fields | {"source": place, "source's path or login": audit.Private(hidden)}


def _certificates_in(file: str) -> str:
    """Returns only the certificates, since a PEM file may hold a private key as well."""
    from cryptography import x509  # slow to load, and few commands need it
    from cryptography.hazmat.primitives.serialization import Encoding

    try:
        certificates = x509.load_pem_x509_certificates(Path(file).read_bytes())
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot read a certificate from the broker's CA file {file}") from error
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in certificates)
