"""Telling other systems what happens: webhooks and Home Assistant."""

from typing import Any

import click

from dashboard.integrations.webhooks import send_test
from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.operations import webhooks as operations
from shared.operations.edits import Edit
from shared.operations.home_assistant import change_home_assistant
from shared.store import names
from shared.store.integrations import webhooks
from shared.store.integrations.home_assistant import (
    link_state,
    read_home_assistant,
)
from shared.store.site import doors
from shared.store.site.doors import pick_door

pictures_option = click.option("--pictures", is_flag=True, help="Send the picture of each visit too.")


@click.group()
def webhook() -> None:
    """Send signed events and alarms to other systems."""


@webhook.command("add")
@click.argument("name")
@click.argument("url")
@click.option(
    "--sends",
    type=click.Choice(["events", "alarms", "escalations"], case_sensitive=False),
    default="events",
    show_default=True,
    help="Each choice includes the later ones.",
)
@pictures_option
@json_option
def add_webhook(name: str, url: str, sends: Any, pictures: bool, as_json: bool) -> None:
    """Add a webhook, and print its signing secret."""
    store = current_store()
    wanted = webhooks.Webhook(name=name, url=url, sends=sends, pictures=pictures)
    added = operations.add_webhook(store, wanted, COMMAND_LINE)
    secret = webhooks.signing_secret(store.home, added)
    emit(as_json, {"name": added.name, "secret": secret}, f"Added. Its signing secret: {secret}")


@webhook.command("list")
@json_option
def list_webhooks(as_json: bool) -> None:
    """Show each webhook, and how its deliveries are going."""
    store = current_store()
    rows = [
        {
            "name": one.name,
            "host": one.host,
            "sends": one.sends,
            "pictures": one.pictures,
            "waiting": webhooks.waiting_deliveries(store, one.id),
            "given_up": one.given_up,
            "fault": one.fault,
        }
        for one in webhooks.all_webhooks(store)
    ]
    emit_table(as_json, rows, "No webhooks.")


@webhook.command("test")
@click.argument("name")
def test_webhook(name: str) -> None:
    """Send a signed test message now."""
    store = current_store()
    send_test(store.home, names.pick(webhooks.all_webhooks(store), name, "webhook"))
    click.echo("The endpoint took the test message.")


@webhook.command("remove")
@click.argument("name")
def remove_webhook(name: str) -> None:
    """Remove a webhook, with its unsent messages."""
    store = current_store()
    chosen = names.pick(webhooks.all_webhooks(store), name, "webhook")
    operations.remove_webhook(store, chosen.id, COMMAND_LINE)
    click.echo("Removed.")


@webhook.command("escalate-after")
@click.argument("minutes", type=int, required=False)
def escalate_after(minutes: int | None) -> None:
    """Show or set how long an alarm may go unacknowledged."""
    store = current_store()
    if minutes is not None:
        operations.change_escalation(store, Edit({"minutes": minutes}), COMMAND_LINE)
    click.echo(f"Alarms that nobody acknowledges escalate after {webhooks.escalation_minutes(store)} min.")


@click.group("home-assistant")
def home_assistant() -> None:
    """Show doors and events in Home Assistant, over MQTT."""


@home_assistant.command("on")
@click.option("--host", default="", help="Home Assistant's broker. Default: the one in facegate.toml.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: 1883, or 8883 with --tls.")
@click.option("--username", default="")
@click.option(
    "--password", envvar="FACEGATE_MQTT_PASSWORD", help="Or FACEGATE_MQTT_PASSWORD. Asks if neither is given."
)
@click.option("--tls", is_flag=True)
@click.option("--ca-file", type=click.Path(exists=True, dir_okay=False, resolve_path=True))
@click.option("--prefix", default="homeassistant", show_default=True, help="The discovery prefix.")
@pictures_option
@click.option(
    "--unlock-button",
    "unlock_doors",
    metavar="DOOR",
    multiple=True,
    help="Add an unlock button. Whoever can read and publish on the broker can then open DOOR.",
)
def switch_on(
    unlock_doors: tuple[str, ...], password: str | None, ca_file: str | None, **options: Any
) -> None:
    """Switch it on, with exactly these settings."""
    if options["username"] and password is None:
        password = click.prompt("The broker's password", hide_input=True, err=True)
    store = current_store()
    buttons = [pick_door(store, door) for door in unlock_doors]
    options |= {"password": password or "", "ca_file": ca_file or "", "on": True}
    change_home_assistant(store, Edit(options | {"unlock_doors": [one.id for one in buttons]}), COMMAND_LINE)
    click.echo("Switched on. The doors appear in Home Assistant while Facegate's dashboard runs.")
    for door in buttons:
        emit(False, {}, f"Whoever can read and publish on that broker can now unlock {door.name}.")


@home_assistant.command("off")
def switch_off() -> None:
    """Switch it off, and forget the broker's login."""
    change_home_assistant(current_store(), Edit({"on": False}), COMMAND_LINE)
    click.echo("Switched off.")


@home_assistant.command("show")
@json_option
def show_home_assistant(as_json: bool) -> None:
    """Show the settings, and the last state of the connection."""
    store = current_store()
    settings = read_home_assistant(store)
    row = {
        "link": link_state(store),
        "broker": settings.broker.host or "the site's own",
        "prefix": settings.prefix,
        "pictures": settings.pictures,
        "unlock_buttons": [door.name for door in doors.all_doors(store) if door.id in settings.unlock_doors],
    }
    emit_table(as_json, [row])
