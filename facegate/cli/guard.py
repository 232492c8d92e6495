"""What a guard does, from the command line."""

import click

from facegate.cli.output import COMMAND_LINE, current_home, current_store, emit, json_option


@click.command()
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False))
@click.option("--door", help="Only this door. Default: all of them.")
@json_option
def lockdown(state: str, door: str | None, as_json: bool) -> None:
    """Stop all unlocks, or allow them again. The way out stays free."""
    from shared.store.doors import all_doors
    from shared.store.lockdown import begin_lockdown, end_lockdown
    from shared.store.names import pick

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
    from shared.messages.desk import Desk
    from shared.messages.staff import Decided, UnlockDoor
    from shared.store.doors import all_doors
    from shared.store.names import pick
    from shared.unlocking import expect_grant

    chosen = pick(all_doors(current_store()), door, "door")
    with Desk(current_home()) as desk:
        decided = desk.ask(UnlockDoor(chosen.id, COMMAND_LINE), Decided)
    expect_grant(decided, chosen.name)
    emit(as_json, {"door": chosen.name, "event": decided.event}, f"The unlock was sent to {chosen.name}.")


@click.command()
@click.option(
    "--last", type=click.IntRange(1, 100_000), default=20, show_default=True, help="How many to show."
)
@json_option
def events(last: int, as_json: bool) -> None:
    """Show the newest events of the log."""
    from facegate.event_lines import event_line
    from shared.store.events import events_after, newest_event_id

    store = current_store()
    for event in events_after(store, newest_event_id(store) - last, last):
        emit(as_json, *event_line(store, event, with_names=True))
