"""What a guard does, from the command line."""

import sqlite3
from contextlib import suppress

import click
import msgspec

from facegate.cli.output import COMMAND_LINE, current_home, current_store, emit, json_option, printable
from shared.errors import Refusal
from shared.messages.recognizer_client import RecognizerClient
from shared.operations import holds, unlocking
from shared.operations.door_copies import decides_offline
from shared.operations.lockdown import begin_lockdown, end_lockdown
from shared.store.site.doors import Door, all_doors, all_nodes, pick_door


@click.command()
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False))
@click.option("--door", help="Only this door. Default: all of them.")
@json_option
def lockdown(state: str, door: str | None, as_json: bool) -> None:
    """Stop all unlocks, or allow them again. The way out stays free."""
    chosen = pick_door(current_store(), door) if door is not None else None
    if state == "on":
        begin_lockdown(current_home(), chosen.id if chosen else None, COMMAND_LINE)
    else:
        end_lockdown(current_store(), chosen.id if chosen else None, COMMAND_LINE)
    name = chosen.name if chosen else None
    emit(as_json, {"lockdown": state == "on", "door": name}, f"Lockdown is {state} at {name or 'all doors'}.")
    if state == "on":
        with suppress(sqlite3.Error, Refusal):  # a lockdown must work without the database
            _warn_of_remote_copies(chosen)


def _warn_of_remote_copies(chosen: Door | None) -> None:
    store = current_store()
    remote = {node.id for node in all_nodes(store) if node.remote}
    for door in [chosen] if chosen else all_doors(store):
        if door.lock_node in remote and decides_offline(store, door):
            warning = f"If {door.name} is cut off, it still takes badges and PINs: see `facegate door list`."
            click.echo(printable(warning), err=True)


@click.command()
@click.argument("door")
@json_option
def unlock(door: str, as_json: bool) -> None:
    """Unlock a door once, and wait until its relay confirms."""
    store = current_store()
    chosen = pick_door(store, door)
    with RecognizerClient(store.home) as recognizer:
        grant = unlocking.unlock_door(store, recognizer, chosen, COMMAND_LINE)
    emit(as_json, {"door": chosen.name, "event": grant}, unlocking.unlocked_in_words(chosen))


@click.command()
@click.argument("door")
@click.option("--until", metavar="TIME", help="Such as 14:30, within the next 12 hours.")
@click.option("--end", is_flag=True, help="End the hold now.")
@json_option
def hold(door: str, until: str | None, end: bool, as_json: bool) -> None:
    """Hold a door unlocked until a set time, as for a delivery."""
    if (until is not None) == end:
        raise click.UsageError("give either --until TIME or --end")
    store = current_store()
    chosen = pick_door(store, door)
    if until is None:
        text = (
            "The hold is ended."
            if holds.end_hold(store, chosen, COMMAND_LINE)
            else "Staff were not holding it."
        )
        emit(as_json, {"door": chosen.name, "until": None}, text)
        return
    with RecognizerClient(store.home) as recognizer:
        ends = holds.hold_open(store, recognizer, chosen, until, COMMAND_LINE)
    record = {"door": chosen.name, "until": ends.isoformat(timespec="seconds")}
    emit(as_json, record, f"{chosen.name} is held open until {ends:%a %H:%M %Z}.")


@click.command()
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False))
@json_option
def evacuation(state: str, as_json: bool) -> None:
    """Release the doors that are marked for evacuation, or end that.

    It exits with 1 if a marked door is not released.
    """
    store = current_store()
    if state == "off":
        text = (
            "The evacuation is ended."
            if holds.end_evacuation(store, COMMAND_LINE)
            else "No evacuation was on."
        )
        emit(as_json, {"evacuation": False, "doors": []}, text)
        return
    with RecognizerClient(store.home) as recognizer:
        releases = holds.begin_evacuation(store, recognizer, COMMAND_LINE)
    emit(
        as_json,
        {"evacuation": True, "doors": msgspec.to_builtins(releases)},
        holds.releases_in_words(releases),
    )
    if not all(release.released for release in releases):
        raise SystemExit(1)


@click.command()
@click.argument("door")
def unblock(door: str) -> None:
    """Lift the limit that wrong PINs or badges have put on a door."""
    store = current_store()
    chosen = pick_door(store, door)
    unlocking.lift_guess_limit(store, chosen, COMMAND_LINE)
    click.echo(f"PINs and badges are not limited at {chosen.name}.")
