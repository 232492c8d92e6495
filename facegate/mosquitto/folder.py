"""Writes the folder that Mosquitto runs from, and points facegate.toml at that broker."""

import getpass
import ipaddress
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import tomlkit

from facegate.mosquitto.certificates import issue_certificates
from facegate.mosquitto.login_sync import ACL, CONFIGURATION, PASSWORDS, PID, reload_mosquitto, write_logins
from facegate.mosquitto.logins import check_device
from shared.errors import Refusal
from shared.home import Home, write_private
from shared.messages.sealing import LARGEST_MESSAGE
from shared.settings import is_loopback, read_settings
from shared.store.database import Store
from shared.store.log import audit

AUTHORITY = "broker-ca.pem"  # in the home, so that backups hold it
HERE = "127.0.0.1"

_HEADING = (
    "# Written by `facegate mosquitto`, which replaces this file. Put lines of your own in conf.d/*.conf."
)
_CONFIGURATION = """\
{heading}
user {user}
pid_file {pid}
persistence false
set_tcp_nodelay true
max_packet_size {largest}
allow_anonymous false
password_file {passwords}
acl_file {acl}
include_dir {additions}
"""


def set_up_mosquitto(
    store: Store,
    folder: Path,
    host: str,
    *,
    tls_port: int | None,
    plain_port: int | None,
    devices: Mapping[str, Sequence[str]],
    actor: str,
) -> bool:
    """Devices are added to those that the site has. Returns whether that broker is running already."""
    home, folder, host = store.home, folder.resolve(), _checked_host(host)
    _check_place(home, folder)
    if tls_port == plain_port:
        raise Refusal("the ports with and without TLS must differ")
    for name, topics in devices.items():
        check_device(name, topics)

    (folder / "conf.d").mkdir(mode=0o700, parents=True, exist_ok=True)
    configuration = _CONFIGURATION.format(
        heading=_HEADING,
        user=getpass.getuser(),
        pid=folder / PID,
        largest=LARGEST_MESSAGE + 1024,  # with room for the topic
        passwords=folder / PASSWORDS,
        acl=folder / ACL,
        additions=folder / "conf.d",
    )
    only_here = f" {HERE}" if is_loopback(host) else ""
    if tls_port:
        _write_certificates(home, folder, host)
        configuration += f"\nlistener {tls_port}{only_here}\n"
        configuration += f"certfile {folder / 'broker.pem'}\nkeyfile {folder / 'broker.key'}\n"
    if plain_port:
        configuration += f"\nlistener {plain_port}{only_here}\n"
    write_private(folder / CONFIGURATION, configuration.encode())

    broker = {"host": HERE, "port": tls_port or plain_port, "host_for_nodes": host}
    _point_settings(home, folder, broker | ({"tls": True, "ca_file": AUTHORITY} if tls_port else {}), devices)
    write_logins(store, folder)
    audit.record(store, actor, "set up Mosquitto for", "site", detail=host)
    return reload_mosquitto(folder)


def renew_mosquitto(store: Store) -> bool:
    """Writes the certificates and logins again from the present keys. Says whether there is a broker."""
    settings = read_settings(store.home)
    folder = Path(settings.mosquitto.folder)
    if not settings.mosquitto.folder or not (folder / CONFIGURATION).exists():
        return False
    if settings.broker.tls:
        _write_certificates(store.home, folder, settings.broker.host_for_nodes or HERE)
    write_logins(store, folder)
    reload_mosquitto(folder)
    return True


def _write_certificates(home: Home, folder: Path, host: str) -> None:
    certificates = issue_certificates(home, [host, HERE, "localhost"])
    write_private(home.path / AUTHORITY, certificates.authority)
    write_private(folder / "broker.pem", certificates.broker)
    write_private(folder / "broker.key", certificates.broker_key)


def _checked_host(typed: str) -> str:
    host = typed.strip().lower().removesuffix(".")
    try:
        usable = not ipaddress.ip_address(host).is_unspecified
    except ValueError:
        usable = len(host) < 254 and bool(
            re.fullmatch(r"([a-z0-9_-]{1,63}\.)*(?!\d+$)[a-z0-9_-]{1,63}", host)
        )
    if not usable:
        raise Refusal("--host is the name or address by which other machines reach this one, with no port")
    return host


def _check_place(home: Home, folder: Path) -> None:
    read_settings(home)  # a slip in that file is named before anything is written
    if not str(folder).isprintable():
        raise Refusal("the folder's name has control characters in it")
    configuration = folder / CONFIGURATION
    ours = configuration.exists() and configuration.read_bytes().startswith(_HEADING.encode())
    if not ours and any((folder / name).exists() for name in (CONFIGURATION, PASSWORDS, ACL)):
        raise Refusal(
            f"{folder} holds another broker's files: name an empty folder,"
            " or keep that broker and give it the lines of `facegate logins`"
        )


def _point_settings(
    home: Home, folder: Path, broker: Mapping[str, object], devices: Mapping[str, Sequence[str]]
) -> None:
    """Keeps the file's comments. A copy of the old file keeps an earlier broker's password."""
    before = home.settings_file.read_text("utf-8-sig")
    document = tomlkit.parse(before)
    section = document.setdefault("broker", {})
    if "password" in section:
        write_private(home.path / "facegate.toml.before", before.encode())
    for name in section.keys() - broker.keys():
        del section[name]
    section.update(broker)
    ours = document.setdefault("mosquitto", tomlkit.table())
    ours["folder"] = str(folder.relative_to(home.path) if folder.is_relative_to(home.path) else folder)
    for name, topics in devices.items():
        ours.setdefault("devices", tomlkit.table())[name] = list(topics)
    write_private(home.settings_file, tomlkit.dumps(document).encode())
