"""Join files: all that a camera on another machine needs, made by its site and kept in its own home."""

import ssl
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import tomlkit
from msgspec.structs import replace

from shared.errors import Refusal
from shared.home import JOIN_FILE, Home, write_private
from shared.messages.sealing import Identity, identity_of
from shared.settings import Broker, broker_password, read_settings

if TYPE_CHECKING:
    from shared.store.database import Store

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


def make_join_file(store: "Store", node: str, actor: str) -> bytes:
    """It holds the camera's own key and login, and nothing that serves for any other device."""
    from shared.store.log import audit
    from shared.store.site import doors  # a camera's machine loads no database

    home, found = store.home, doors.find_node(store, node)
    broker = broker_for_nodes(home)
    if found is None or not found.remote:
        raise Refusal("only a camera that is set to run on another machine has a join file")
    login = node_login(node) if broker.username else ""
    own = replace(broker, username=login, password=login and broker_password(home, login), ca_file="")
    authority = _certificates_in(broker.ca_file) if broker.tls and broker.ca_file else ""
    join = Join(*msgspec.structs.astuple(identity_of(home, own, node)), authority)  # type: ignore[call-arg]
    audit.record(store, actor, "made a join file for", "node", node)
    return join.to_bytes()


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


def _certificates_in(file: str) -> str:
    """Only these, since a PEM file may hold a private key as well."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    try:
        certificates = x509.load_pem_x509_certificates(Path(file).read_bytes())
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot read a certificate from the broker's CA file {file}") from error
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in certificates)
