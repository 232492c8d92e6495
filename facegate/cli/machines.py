"""A site on several machines: its broker, the logins there, and the cameras that join it."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from facegate.cli.output import COMMAND_LINE, current_home, current_store, emit_table, json_option
from shared.errors import Refusal
from shared.home import write_private
from shared.joining import (
    broker_for_nodes,
    is_join_file,
    join_file_name,
    keep_join,
    make_join_file,
    node_login,
    read_join_file,
)
from shared.settings import is_loopback, read_settings

if TYPE_CHECKING:
    from shared.store.database import Store
    from shared.store.site.doors import Node

PORT = click.IntRange(1, 65535)


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--host", required=True, help="The name or address by which other machines reach this one.")
@click.option("--port", type=PORT, help="Default: 8883, or 1883 without TLS.")
@click.option("--no-tls", is_flag=True, help="Logins and relay commands then cross the network readable.")
@click.option("--plain-port", type=PORT, help="A second port, without TLS, for relays that have none.")
@click.option(
    "--device",
    "devices",
    type=(str, str),
    multiple=True,
    metavar="NAME TOPIC",
    help="A login for a relay, sensor or bridge, and a topic that it may use. Repeat it for more.",
)
def mosquitto(
    folder: Path | None,
    host: str,
    port: int | None,
    no_tls: bool,
    plain_port: int | None,
    devices: tuple[tuple[str, str], ...],
) -> None:
    """Set up Mosquitto, for cameras on other machines.

    Writes its configuration, certificates, passwords and access list into FOLDER (default: mosquitto in the
    home folder), and makes it the site's broker.
    """
    from facegate.mosquitto.folder import set_up_mosquitto
    from facegate.mosquitto.upkeep import CONFIGURATION

    if no_tls and plain_port:
        raise Refusal("with --no-tls there is one port: name it with --port")
    store = current_store()
    folder = folder or store.home.path / "mosquitto"
    running = set_up_mosquitto(
        store,
        folder,
        host,
        tls_port=None if no_tls else port or 8883,
        plain_port=(port or 1883) if no_tls else plain_port,
        devices={name: [topic for owner, topic in devices if owner == name] for name, _ in devices},
        actor=COMMAND_LINE,
    )
    if running:
        click.echo("Mosquitto is reloaded. If a port or TLS changed, restart it and Facegate.")
    else:
        click.echo(
            f"Start the broker with: mosquitto -c {shlex.quote(str(folder.resolve() / CONFIGURATION))}"
        )
        click.echo("Then restart Facegate, and add a camera with `facegate cameras add --remote`.")
    if devices:
        click.echo("`facegate logins` shows each device's password.")


@click.command()
@click.option("--passwords", is_flag=True, help="Print lines for the password_file of your own Mosquitto.")
@click.option("--acl", is_flag=True, help="Print lines for its acl_file.")
@json_option
def logins(passwords: bool, acl: bool, as_json: bool) -> None:
    """Show the broker's logins, with their passwords and topics."""
    from facegate.mosquitto.logins import acl_file, password_file, site_logins
    from shared.store.log import audit

    if passwords + acl + as_json > 1:
        raise Refusal("give only one of --passwords, --acl and --json")
    store = current_store()
    broker = broker_for_nodes(store.home)
    own, *others = site_logins(store)
    if passwords:
        click.echo(password_file(others), nl=False)
    elif acl:
        click.echo(acl_file([own._replace(name=broker.username or own.name), *others]))
    else:
        audit.record(store, COMMAND_LINE, "showed the broker's logins of", "site")
        emit_table(as_json, [login._asdict() for login in others], "Only this machine uses the broker.")


@click.command("join-file")
@click.argument("name", metavar="CAMERA")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def join_file(name: str, file: Path | None) -> None:
    """Write the join file of a camera on another machine."""
    from facegate.cli.cameras import find_camera

    store = current_store()
    hand_out_join_file(store, find_camera(store, name), file)


def hand_out_join_file(store: "Store", node: "Node", file: Path | None) -> None:
    file = file or Path(join_file_name(node.id))
    try:
        if file.exists() and not is_join_file(file):
            raise Refusal(f"{file} exists and is not a join file: choose another name")
        write_private(file, make_join_file(store, node.id, COMMAND_LINE))
    except OSError as error:
        raise Refusal(
            f"cannot write {file} ({error.strerror}): name a place with `facegate join-file {node.id} FILE`"
        ) from error
    click.echo(f"Wrote {file}. It holds the camera's key: move it to that machine, and there run")
    click.echo(f"  facegate join {shlex.quote(file.name)}\n  facegate camera")
    broker = broker_for_nodes(store.home)
    if broker.username and not read_settings(store.home).mosquitto.folder:
        click.echo(f"Your broker needs the login {node_login(node.id)}: see `facegate logins`.")
    if is_loopback(broker.host):
        click.echo(f"No other machine reaches the broker as {broker.host}: join with --host NAME.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--host", help="The broker's name or address, if not the one in the file.")
@click.option("--username", help="A login of your own broker, in place of the file's. Asks for its password.")
def join(file: Path, host: str | None, username: str | None) -> None:
    """Make this machine a camera of a site, from its join file."""
    found = read_join_file(file)
    broker = replace(found.broker, host=(host or "").strip() or found.broker.host)
    if username:
        broker = replace(broker, username=username, password=click.prompt("Password", hide_input=True))
    keep_join(current_home(), replace(found, broker=broker))
    click.echo(f"Joined. Delete {file}, and start or restart `facegate camera`.")
    click.echo("`facegate doctor` checks the way to the site.")
