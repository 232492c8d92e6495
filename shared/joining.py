"""Join files: all that a camera on another machine needs, made by its site and kept in its own home."""

import ssl
from pathlib import Path

import msgspec
import tomlkit
from msgspec.structs import replace

from shared.errors import Refusal
from shared.home import JOIN_FILE, Home, write_private
from shared.messages.sealing import Identity
from shared.settings import Broker, read_settings

LARGEST_JOIN_FILE = 1_000_000  # room for a system's whole bundle of authorities
_HEADING = (
    "# A Facegate camera's key. On its machine run `facegate join THIS-FILE`, then delete every copy.\n"
)


class Join(Identity, frozen=True):
    authority: str = ""  # the certificate that vouches for the broker, as PEM

    def to_bytes(self) -> bytes:
        content = msgspec.to_builtins(self)
        content["broker"] = {name: value for name, value in content["broker"].items() if value}
        return (_HEADING + tomlkit.dumps(content)).encode()


def node_login(node: str) -> str:
    return f"node-{node}"


def join_file_name(node: str) -> str:
    return f"camera-{node}.join"


def broker_for_nodes(home: Home) -> Broker:
    broker = read_settings(home).broker
    if broker.embedded:
        raise Refusal(
            "other machines cannot reach Facegate's own broker: first run `facegate mosquitto --host NAME`,"
            " or name your broker under [broker] in facegate.toml"
        )
    return replace(broker, host=broker.host_for_nodes or broker.host, host_for_nodes="")


def read_join_file(file: Path) -> Join:
    with file.open("rb") as stream:
        content = stream.read(LARGEST_JOIN_FILE + 1)
    try:
        if len(content) > LARGEST_JOIN_FILE:
            raise ValueError("it is too large")
        join = msgspec.toml.decode(content.decode("utf-8-sig"), type=Join)
        if join.broker.embedded or not join.broker.port:
            raise ValueError("it names no broker")
        if join.authority:
            ssl.create_default_context(cadata=join.authority)
    except (ValueError, TypeError, msgspec.DecodeError, ssl.SSLError) as error:
        raise Refusal(
            f"{file} is not a whole join file ({error}): copy it again, or make a new one"
        ) from error
    return join


def is_join_file(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_HEADING)) == _HEADING.encode()


def keep_join(home: Home, join: Join) -> None:
    """Makes the home a camera's. It may hold several, and joining again replaces what it had."""
    if home.key_file.exists() or home.database_file.exists():
        raise Refusal(f"{home.path} holds a site: give the camera a folder of its own with --home")
    folder = home.nodes_folder / join.device
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_private(folder / "ca.pem", join.authority.encode())
    write_private(folder / JOIN_FILE, join.to_bytes())


def joined_cameras(home: Home) -> list[Identity]:
    return [_identity_in(file.parent) for file in sorted(home.nodes_folder.glob(f"*/{JOIN_FILE}"))]


def _identity_in(folder: Path) -> Identity:
    join = read_join_file(folder / JOIN_FILE)
    return replace(join, broker=replace(join.broker, ca_file=join.authority and str(folder / "ca.pem")))
