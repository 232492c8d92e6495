"""Who may use the broker and for which topics, and the same in Mosquitto's two file formats."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from shared.errors import Refusal
from shared.joining import node_login
from shared.messages.sealing import topic
from shared.settings import SITE_LOGIN, broker_password, read_settings
from shared.store.database import Store
from shared.store.integrations.home_assistant import read_home_assistant
from shared.store.site.doors import all_doors, all_nodes
from shared.wiring import Wiring

HOME_ASSISTANT = "home-assistant"
HASH_ROUNDS = 101  # Mosquitto's own number; more would add nothing to passwords of 128 random bits


class Login(NamedTuple):
    name: str
    password: str
    used_by: str
    reads: Sequence[str]
    writes: Sequence[str]


def site_logins(store: Store) -> list[Login]:
    """Lists the logins, with this machine's first."""
    return [
        Login(name, broker_password(store.home, name), used_by, reads, writes)
        for name, used_by, reads, writes in _needs(store)
    ]


def check_device(name: str, topics: Iterable[str]) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,32}", name):
        raise Refusal(f'the device name "{name}" may hold only up to 32 letters, digits, _, . and -')
    if name in (SITE_LOGIN, HOME_ASSISTANT) or name.startswith(node_login("")):
        raise Refusal(f'the login "{name}" is one of Facegate\'s own: give the device another name')
    for pattern in topics:
        well_formed = (
            re.fullmatch(r"[^#+$/\s][^#+/]*(/(\+|[^#+/]*))*(/#)?", pattern) and pattern.isprintable()
        )
        if not well_formed or pattern.split("/")[0] in ("facegate", "facegate-ha"):
            raise Refusal(
                f'"{pattern}" will not do as a topic of {name}: give one such as zigbee2mqtt/#,'
                " which starts with a word and is outside Facegate's own"
            )


def password_file(logins: Iterable[Login]) -> str:
    return "".join(f"{login.name}:{_hashed(login)}\n" for login in logins)


def acl_file(logins: Iterable[Login]) -> str:
    """Returns the access list. Mosquitto refuses whatever is not on it."""
    lines = []
    for login in logins:
        lines.append(f"user {login.name}")
        for pattern in dict.fromkeys([*login.reads, *login.writes]):
            read, write = "read" if pattern in login.reads else "", "write" if pattern in login.writes else ""
            lines.append(f"topic {read}{write} {pattern}")
        lines.append("")
    return "\n".join(lines)


def _needs(store: Store) -> Iterator[tuple[str, str, list[str], list[str]]]:
    site, nodes, assistant = store.home.site_name, all_nodes(store), read_home_assistant(store)
    wirings = {door.lock_node: door.wiring for door in all_doors(store)}
    local = [wirings[node.id] for node in nodes if node.id in wirings and not node.remote]
    shown = [f"{assistant.prefix}/+/facegate_{site}/#", f"facegate-ha/{site}/#"]
    shown = shown if assistant.on and not assistant.broker.host else []
    own = [f"facegate/{site}/#", *shown]
    yield (
        SITE_LOGIN,
        "this machine",
        own + [read for wiring in local for read in wiring.topics_read],
        own + [written for wiring in local for written in wiring.topics_written],
    )
    for node in (node for node in nodes if node.remote):
        wiring = wirings.get(node.id, Wiring())
        reads = [topic(site, "down", node.id), *wiring.topics_read]
        yield node_login(node.id), node.name, reads, [topic(site, "up", node.id), *wiring.topics_written]
    if shown:
        writes = [f"{assistant.prefix}/status", f"facegate-ha/{site}/+/unlock"]
        yield HOME_ASSISTANT, "Home Assistant", shown, writes
    for name, topics in read_settings(store.home).mosquitto.devices.items():
        check_device(name, topics)
        yield name, "a device", topics, topics


def _hashed(login: Login) -> str:
    # The same each time, so that a file is written, and the broker reloaded, only for a real change.
    salt = hashlib.sha256(f"salt {login.password}".encode()).digest()[:12]
    digest = hashlib.pbkdf2_hmac("sha512", login.password.encode(), salt, HASH_ROUNDS)
    return f"$7${HASH_ROUNDS}${b64encode(salt).decode()}${b64encode(digest).decode()}"
