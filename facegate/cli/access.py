"""Who may use which door when."""

import sys
from datetime import datetime

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.access.schedules import format_hours, week_in_words
from shared.dates import parse_moment
from shared.operations import groups, schedules
from shared.operations.edits import Edit
from shared.operations.removals import removal_question, removal_report
from shared.operations.rulings import explain_access
from shared.store.names import folded, pick
from shared.store.people.people import pick_person
from shared.store.site.access import all_groups, all_rules, all_schedules
from shared.store.site.doors import all_doors, door_names, pick_door
from shared.store.site.settings import read_site


@click.group()
def group() -> None:
    """Groups of people. Rules give access to groups."""


@group.command("list")
@json_option
def list_groups(as_json: bool) -> None:
    """List the groups."""
    emit_table(as_json, [{"id": one.id, "name": one.name} for one in all_groups(current_store())])


@group.command("add")
@click.argument("name")
def add_group(name: str) -> None:
    """Add a group. It may use no door until a rule says so."""
    click.echo(f'Added the group "{groups.add_group(current_store(), name, COMMAND_LINE).name}".')


@group.command("rename")
@click.argument("name")
@click.argument("new_name")
def rename_group(name: str, new_name: str) -> None:
    """Give a group another name."""
    store = current_store()
    chosen = pick(all_groups(store), name, "group")
    renamed = groups.rename_group(store, chosen.id, Edit({"name": new_name}), COMMAND_LINE)
    click.echo(f'"{chosen.name}" is now "{renamed.name}".')


@group.command("remove")
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask. It asks only at a terminal.")
def remove_group(name: str, yes: bool) -> None:
    """Remove a group with its memberships and rules. Its people stay."""
    store = current_store()
    chosen = pick(all_groups(store), name, "group")
    if not yes and sys.stdin.isatty() and (lost := groups.lost_with_group(store, chosen.id)):
        click.confirm(removal_question(chosen.name, lost), abort=True, err=True)
    click.echo(removal_report(chosen.name, groups.remove_group(store, chosen.id, COMMAND_LINE)))


@click.group()
def schedule() -> None:
    """Weekly hours, in the site's time zone."""


@schedule.command("list")
@json_option
def list_schedules(as_json: bool) -> None:
    """List the schedules."""
    rows = [{"id": one.id, **schedules.schedule_fields(one)} for one in all_schedules(current_store())]
    emit_table(as_json, rows)


@schedule.command("set")
@click.argument("name")
@click.argument("hours", nargs=-1, required=True)
@click.option("--on-holidays", is_flag=True, help="Keep these hours on holidays too.")
def set_schedule(name: str, hours: tuple[str, ...], on_holidays: bool) -> None:
    """Add or change a schedule. HOURS are like: mon-fri 08:00-18:00, sat 22:00-06:00"""
    store = current_store()
    known = next((one.id for one in all_schedules(store) if folded(one.name) == folded(name)), 0)
    typed = " ".join(hours)
    if known:
        edit = Edit({"hours": typed, "on_holidays": on_holidays})
        saved = schedules.change_schedule(store, known, edit, COMMAND_LINE)
    else:
        saved = schedules.add_schedule(store, name, typed, COMMAND_LINE, on_holidays=on_holidays)
    click.echo(f"{saved.name}: {format_hours(saved.windows)}")
    for day, open_hours in week_in_words(saved.windows).items():
        click.echo(f"  {day:<10} {open_hours}", err=True)


@schedule.command("rename")
@click.argument("name")
@click.argument("new_name")
def rename_schedule(name: str, new_name: str) -> None:
    """Give a schedule another name."""
    store = current_store()
    chosen = pick(all_schedules(store), name, "schedule")
    renamed = schedules.change_schedule(store, chosen.id, Edit({"name": new_name}), COMMAND_LINE)
    click.echo(f'"{chosen.name}" is now "{renamed.name}".')


@schedule.command("remove")
@click.argument("name")
def remove_schedule(name: str) -> None:
    """Remove a schedule that no rule or door uses."""
    store = current_store()
    schedules.remove_schedule(store, pick(all_schedules(store), name, "schedule").id, COMMAND_LINE)
    click.echo("Removed.")


@click.group()
def rule() -> None:
    """Rules, each of which lets a group use a door."""


@rule.command("list")
@json_option
def list_rules(as_json: bool) -> None:
    """List the rules."""
    store = current_store()
    doors = door_names(store)
    rows = [
        {
            "id": one.id,
            "group": one.group.name,
            "door": doors[one.door],
            "schedule": one.schedule.name if one.schedule else "any time",
        }
        for one in all_rules(store)
    ]
    emit_table(as_json, rows, "None, so nobody gets in.")


@rule.command("add")
@click.argument("group_name", metavar="GROUP")
@click.argument("typed_doors", metavar="DOOR...", nargs=-1, required=True)
@click.option("--schedule", "hours", help="Only during this schedule. Default: at any time, holidays too.")
def add_rule(group_name: str, typed_doors: tuple[str, ...], hours: str | None) -> None:
    """Let GROUP use each DOOR."""
    store = current_store()
    who = pick(all_groups(store), group_name, "group")
    doors = {door.id: door.name for door in (pick_door(store, name) for name in typed_doors)}
    when = pick(all_schedules(store), hours, "schedule").id if hours is not None else None
    groups.add_rule(store, who.id, doors, when, COMMAND_LINE)
    # Rules add up, so show them all: an older "any time" would make a new schedule pointless.
    for one in all_rules(store):
        if one.group.id == who.id and one.door in doors:
            click.echo(f"Rule {one.id} at {doors[one.door]} admits {one}")


@rule.command("remove")
@click.argument("number", type=click.IntRange(1, 2**53))
def remove_rule(number: int) -> None:
    """Remove the rule with this id."""
    store = current_store()
    removed = groups.remove_rule(store, number, COMMAND_LINE)
    click.echo(f'Removed the rule "{removed}" at {door_names(store)[removed.door]}.')


@click.command()
@click.argument("person")
@click.argument("door", required=False)
@click.argument("when", nargs=-1, metavar="[TIME]")
@json_option
def why(person: str, door: str | None, when: tuple[str, ...], as_json: bool) -> None:
    """Say whether PERSON would get in at DOOR, now or at TIME, and why.

    With no DOOR, it answers for each.
    """
    store = current_store()
    who, doors = pick_person(store, person, partly=True), all_doors(store)
    now = datetime.now(read_site(store).zone)
    moment = parse_moment(" ".join(when), now) if when else now
    for where in doors if door is None else [pick(doors, door, "door")]:
        ruling = explain_access(store, who, where, moment.timestamp())
        record = {"person": who.name, "door": where.name, "time": moment.isoformat(timespec="seconds")}
        text = f"{who.name} at {where.name}, {moment:%a %Y-%m-%d %H:%M %Z}: {ruling.result}, {ruling.reason}"
        emit(as_json, record | ruling._asdict(), f"{text} ({ruling.rule})" if ruling.rule else text)
