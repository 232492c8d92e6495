"""The roll call, from the command line."""

import click
import msgspec

from facegate.cli.output import COMMAND_LINE, current_store, emit_table, json_option
from shared.counting import counted
from shared.operations import roll_call as operations
from shared.operations.roll_call import AttendeeRecord, attendee_record
from shared.store.people.people import pick_person
from shared.store.site.settings import read_site


@click.command("roll-call")
@click.option("--missing", is_flag=True, help="List only those who are not ticked off.")
@click.option("--tick", multiple=True, metavar="PERSON", help="Mark a person as accounted for.")
@click.option("--untick", multiple=True, metavar="PERSON", help="Remove a person's tick.")
@click.option("--start-again", is_flag=True, help="Remove all ticks first.")
@json_option
def roll_call(
    missing: bool, tick: tuple[str, ...], untick: tuple[str, ...], start_again: bool, as_json: bool
) -> None:
    """List who came in today, and tick them off."""
    store = current_store()
    ticked, unticked = (
        [pick_person(store, one, partly=True).id for one in typed] for typed in (tick, untick)
    )
    if start_again:
        operations.start_again(store, COMMAND_LINE)
    for person in ticked:
        operations.tick_off(store, person, COMMAND_LINE)
    for person in unticked:
        operations.remove_tick(store, person, COMMAND_LINE)

    found, site = operations.read_roll_call(store, COMMAND_LINE), read_site(store)
    records = [attendee_record(one, site) for one in (found.missing if missing else found.people)]
    emit_table(as_json, [msgspec.to_builtins(one) if as_json else _line(one) for one in records], "Nobody.")
    if not as_json:
        click.echo(
            f"\n{len(found.missing)} of {len(found.people)} missing."
            f" Entries since {site.local(found.since):%a %H:%M}."
        )
        if found.unnamed_entries:
            click.echo(
                f"Staff also unlocked a door {counted(found.unnamed_entries, 'time')} for someone unnamed."
            )


def _line(one: AttendeeRecord) -> dict[str, object]:
    return {
        "": "[x]" if one.ticked_at else "[ ]",
        "name": one.name,
        "staff id": one.staff_id,
        "visitor of": one.host,
        "last entry": one.entered_at and f"{one.entered_at:%a %H:%M}, {one.door}",
        "ticked by": one.ticked_by,
    }
