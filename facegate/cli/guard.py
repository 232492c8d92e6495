"""What a guard does, from the command line."""

import click

from facegate.cli.output import COMMAND_LINE, current_home, current_store, emit, json_option
from facegate.event_lines import event_line
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import Decided, UnlockDoor
from shared.store.log.events import events_after, newest_event_id
from shared.store.names import pick
from shared.store.site.doors import all_doors
from shared.store.site.lockdown import begin_lockdown, end_lockdown
from shared.unlocking import expect_grant


@click.command()
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False))
@click.option("--door", help="Only this door. Default: all of them.")
@json_option
def lockdown(state: str, door: str | None, as_json: bool) -> None:
    """Stop all unlocks, or allow them again. The way out stays free."""
    chosen = pick(all_doors(current_store()), door, "door") if door is not None else None
    if state == "on":
        begin_lockdown(current_home(), chosen.id if chosen else None, COMMAND_LINE)
    else:
        end_lockdown(current_store(), chosen.id if chosen else None, COMMAND_LINE)
    name = chosen.name if chosen else None
    emit(as_json, {"lockdown": state == "on", "door": name}, f"Lockdown is {state} at {name or 'all doors'}.")


@click.command()
@click.argument("door")
@json_option
def unlock(door: str, as_json: bool) -> None:
    """Unlock a door once."""
    chosen = pick(all_doors(current_store()), door, "door")
    with RecognizerClient(current_home()) as recognizer_client:
        decided = recognizer_client.ask(UnlockDoor(chosen.id, COMMAND_LINE), Decided)
    expect_grant(decided, chosen.name)
    emit(as_json, {"door": chosen.name, "event": decided.event}, f"The unlock was sent to {chosen.name}.")


@click.command()
@click.option(
    "--last", type=click.IntRange(1, 100_000), default=20, show_default=True, help="How many to show."
)
@json_option
def events(last: int, as_json: bool) -> None:
    """Show the newest events of the log."""
    store = current_store()
    for event in events_after(store, newest_event_id(store) - last, last):
        emit(as_json, *event_line(store, event, with_names=True))
