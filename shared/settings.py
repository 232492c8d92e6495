"""facegate.toml: what belongs to this machine. What belongs to the site is in the database."""

import ipaddress
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from shared.errors import Refusal
from shared.home import Home, write_private

Port = Annotated[int, msgspec.Meta(ge=0, le=65535)]

SITE_LOGIN = "facegate"

TEMPLATE = """\
# What belongs to this machine. Restart Facegate after a change.
# People, doors and the site's other settings are in the dashboard and under `facegate set`.
# A relative path starts at this folder.

[broker]
# With no host, the recognizer runs a broker of its own that only this machine can reach.
# For cameras on other machines, name yours here or let `facegate mosquitto` set one up.
# host = "mosquitto.example.org"
# port = 8883
# username = "facegate"
# password = ""
# tls = true
# ca_file = "/etc/facegate/ca.pem"
# host_for_nodes = "door.example.org"  # if other machines know the broker by another name

[dashboard]
# host = "127.0.0.1"
# port = 8080
# certificate = "/etc/facegate/dashboard.pem"
# private_key = "/etc/facegate/dashboard.key"
# behind_proxy = false
"""


class Broker(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    host: str = ""
    port: Port = 0
    username: str = ""
    password: str = ""
    tls: bool = False
    ca_file: str = ""
    host_for_nodes: str = ""

    @property
    def embedded(self) -> bool:
        return not self.host


class Dashboard(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    host: str = "127.0.0.1"
    port: Port = 8080
    certificate: str = ""
    private_key: str = ""
    behind_proxy: bool = False


class Mosquitto(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A broker whose logins Facegate keeps up to date."""

    folder: str = ""
    devices: dict[str, list[str]] = {}  # further logins, each with the topics that it may use


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    broker: Broker = Broker()
    dashboard: Dashboard = Dashboard()
    mosquitto: Mosquitto = Mosquitto()


def read_settings(home: Home) -> Settings:
    """Returns the file's settings, with absolute paths, and with the broker's port and login filled in."""
    if not home.settings_file.exists():
        write_private(home.settings_file, TEMPLATE.encode())
    try:
        settings = msgspec.convert(tomllib.loads(home.settings_file.read_text("utf-8-sig")), Settings)
    except (ValueError, msgspec.ValidationError) as error:
        raise Refusal(f"{home.settings_file}: {error}") from error

    def whole(path: str) -> str:
        return path and str(home.path / Path(path).expanduser())

    dashboard, mosquitto = settings.dashboard, settings.mosquitto
    return Settings(
        replace(_completed(settings, home), ca_file=whole(settings.broker.ca_file)),
        replace(
            dashboard, certificate=whole(dashboard.certificate), private_key=whole(dashboard.private_key)
        ),
        replace(mosquitto, folder=whole(mosquitto.folder)),
    )


def broker_password(home: Home, login: str) -> str:
    """Derives a password from the keys, so it is stored nowhere. It fits a relay's settings page."""
    return home.device_secret(f"broker login {login}").hex()[:32]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _completed(settings: Settings, home: Home) -> Broker:
    broker = settings.broker
    if broker.embedded or (settings.mosquitto.folder and not broker.username):
        broker = replace(broker, username=SITE_LOGIN, password=broker_password(home, SITE_LOGIN))
    if not broker.embedded:
        return replace(broker, port=broker.port or (8883 if broker.tls else 1883))
    # Every process of a site works out the same port, below the range that the system hands out.
    site_port = 20_000 + int.from_bytes(home.secret("broker port")) % 12_000
    return replace(broker, port=broker.port or site_port, tls=False)
