"""A site on several machines: its broker, and the logins there."""

import shlex
from pathlib import Path

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit_table, json_option
from facegate.mosquitto.folder import set_up_mosquitto
from facegate.mosquitto.login_sync import CONFIGURATION
from facegate.mosquitto.logins import acl_file, password_file, site_logins
from shared.errors import Refusal
from shared.joining import (
    broker_for_nodes,
)
from shared.store.log import audit

PORT = click.IntRange(1, 65535)


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--host", required=True, help="The name or address by which other machines reach this one.")
@click.option("--port", type=PORT, help="Default: 8883, or 1883 without TLS.")
@click.option("--no-tls", is_flag=True, help="Logins and relay commands then cross the network unencrypted.")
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
