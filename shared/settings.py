"""facegate.toml: what belongs to this machine. What belongs to the site is in the database."""

import tomllib
from typing import Annotated

import msgspec

from shared.errors import Refusal
from shared.home import Home, write_private

Port = Annotated[int, msgspec.Meta(ge=0, le=65535)]

TEMPLATE = """\
# What belongs to this machine. Restart Facegate after a change.
# People, doors and the site's other settings are in the dashboard and under `facegate set`.

[broker]
# With no host, the recognizer runs a broker of its own that only this machine can reach.
# host = "mosquitto.example.org"
# port = 8883
# username = "facegate"
# password = ""
# tls = true
# ca_file = "/etc/facegate/ca.pem"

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

    @property
    def embedded(self) -> bool:
        return not self.host


class Dashboard(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    host: str = "127.0.0.1"
    port: Port = 8080
    certificate: str = ""
    private_key: str = ""
    behind_proxy: bool = False


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    broker: Broker = Broker()
    dashboard: Dashboard = Dashboard()


def read_settings(home: Home) -> Settings:
    """The file's settings, with the broker's port and login filled in."""
    if not home.settings_file.exists():
        write_private(home.settings_file, TEMPLATE.encode())
    try:
        settings = msgspec.convert(tomllib.loads(home.settings_file.read_text("utf-8-sig")), Settings)
    except (ValueError, msgspec.ValidationError) as error:
        raise Refusal(f"{home.settings_file}: {error}") from error
    return msgspec.structs.replace(settings, broker=_completed(settings.broker, home))


def _completed(broker: Broker, home: Home) -> Broker:
    if not broker.embedded:
        return msgspec.structs.replace(broker, port=broker.port or (8883 if broker.tls else 1883))
    # Every process of a site works out the same port, below the range that the system hands out.
    site_port = 20_000 + int.from_bytes(home.secret("broker port")) % 12_000
    return Broker(port=broker.port or site_port, username="facegate", password=home.secret("broker").hex())
