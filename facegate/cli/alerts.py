"""Alerts to mail and chat services."""

import sys

import click

from dashboard.integrations.alerts import send_test_alert
from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.alarm_kinds import ALARM_KINDS, AlarmKind
from shared.operations.webhooks import add_alert_channel, remove_alert_channel
from shared.store.integrations.webhooks import Webhook, alert_channels, waiting_deliveries
from shared.store.names import pick


@click.group()
def alert() -> None:
    """Send alarms by email, Teams, Slack, ntfy and the like."""


@alert.command()
@click.argument("name")
@click.argument("url")
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(list(ALARM_KINDS), case_sensitive=False),
    multiple=True,
    help="Only this kind of alarm. It can be repeated. Default: every kind.",
)
@click.option("--unanswered", is_flag=True, help="Only alarms that nobody acknowledged in time.")
@click.option("--pictures", is_flag=True, help="Attach the picture of the visit, which shows a face.")
@json_option
def add(
    name: str, url: str, kinds: tuple[AlarmKind, ...], unanswered: bool, pictures: bool, as_json: bool
) -> None:
    """Add an alert channel. URL is an Apprise address, or - to read it from standard input."""
    wanted = Webhook(
        name=name,
        url=sys.stdin.readline() if url == "-" else url,
        sends="escalations" if unanswered else "alarms",
        pictures=pictures,
        alarm_kinds=tuple(kind for kind in ALARM_KINDS if kind in kinds or not kinds),
    )
    added = add_alert_channel(current_store(), wanted, COMMAND_LINE)
    text = f"Added {added.name} ({added.service}). `facegate alert test` shows whether its alerts arrive."
    emit(as_json, {"name": added.name, "service": added.service}, text)


@alert.command("list")
@json_option
def list_channels(as_json: bool) -> None:
    """Show each alert channel, and how its deliveries are going."""
    store = current_store()
    shown = ("name", "service", "alarm_kinds", "sends", "pictures", "given_up", "fault")
    rows = [
        {**{name: getattr(one, name) for name in shown}, "waiting": waiting_deliveries(store, one.id)}
        for one in alert_channels(store)
    ]
    emit_table(as_json, rows, "No alert channels.")


@alert.command()
@click.argument("name")
def test(name: str) -> None:
    """Send a test alert now."""
    chosen = pick(alert_channels(current_store()), name, "alert channel")
    send_test_alert(chosen)
    click.echo(f"{chosen.service} accepted the test alert. Check that it arrived.")


@alert.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an alert channel, with its unsent messages."""
    store = current_store()
    remove_alert_channel(store, pick(alert_channels(store), name, "alert channel").id, COMMAND_LINE)
    click.echo("Removed.")
