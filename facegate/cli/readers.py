"""Card readers and keypads."""

import contextlib
import shlex
import sys
from typing import Any, get_args

import click

from facegate.cli.options import given, with_options
from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.errors import Refusal
from shared.messages.recognizer_client import RecognizerClient, RecognizerDown
from shared.messages.staff import GetStatus, Status
from shared.operations import readers as operations
from shared.operations.door_copies import decides_offline
from shared.operations.edits import Edit
from shared.readers import USUAL_OFFLINE_HOURS, Baud, Reader
from shared.store.database import Store
from shared.store.names import pick
from shared.store.site.doors import all_doors, get_door, pick_door
from shared.store.site.readers import all_readers

_link_options = with_options(
    click.option("--name", help="Default: based on the door's name."),
    click.option("--osdp", "port", metavar="PORT", help="The serial port, such as /dev/ttyUSB0 or COM3."),
    click.option("--address", type=int, help="Its OSDP address. Default: 0."),
    click.option("--baud", type=click.Choice(get_args(Baud)), help="Default: 9600."),
    click.option("--secure/--plain", default=None, help="With --plain, anyone at the wires can copy cards."),
    click.option("--wiegand", nargs=2, metavar="D0 D1", help="The two pins, such as GPIO23 GPIO24."),
)


def _fields(options: dict[str, Any]) -> dict[str, Any]:
    d0, d1 = options.pop("wiegand") or (None, None)
    return given({**options, "d0": d0, "d1": d1})


@click.group()
def reader() -> None:
    """Card readers and keypads, on OSDP or Wiegand."""


@reader.command("list")
@json_option
def list_readers(as_json: bool) -> None:
    """List the readers, with their state while Facegate runs."""
    store, status = current_store(), None
    with RecognizerClient(store.home) as client, contextlib.suppress(RecognizerDown):
        status = client.ask(GetStatus(), Status, wait=1.0) if all_readers(store) else None
    rows = [
        {
            "id": one.id,
            "name": one.name,
            "door": door.name,
            "kind": one.kind,
            "wired_to": one.wired_to,
            "secure": bool(one.key),
            "offline_hours": door.offline_hours,
            "state": status.reader_state(door.lock_node, one.id) if status else None,
        }
        for door in all_doors(store)
        for one in all_readers(store, door.id)
    ]
    emit_table(as_json, rows)


@reader.command("add")
@click.argument("door")
@_link_options
@click.option(
    "--offline/--no-offline",
    default=None,
    help="Whether the door decides offline while cut off. Asks if not given.",
)
@json_option
def add_reader(door: str, offline: bool | None, as_json: bool, **options: Any) -> None:
    """Add a reader to the node that drives DOOR's lock."""
    store, fields = current_store(), _fields(options)
    chosen = pick_door(store, door)
    if ("port" in fields) == ("d0" in fields):
        raise Refusal("give either --osdp PORT or --wiegand D0 D1")
    if offline is None and sys.stdin.isatty() and not all_readers(store, chosen.id):
        offline = click.confirm(f"{operations.OFFLINE_RISK}\n{operations.OFFLINE_QUESTION}", err=True)
    if offline is not None:
        fields["offline_hours"] = (chosen.offline_hours or USUAL_OFFLINE_HOURS) if offline else 0
    added = operations.add_reader(
        store, chosen.id, {"kind": "osdp" if "port" in fields else "wiegand", **fields}, COMMAND_LINE
    )
    chosen = get_door(store, chosen.id)
    hours = chosen.offline_hours if decides_offline(store, chosen) else 0
    cut_off = f"decides alone for up to {hours} hours" if hours else "stays locked"
    change = f"facegate door set {shlex.quote(chosen.name)} --offline-hours HOURS"
    lines = [f'Added "{added.name}". While it is cut off, the door {cut_off}. To change that: {change}']
    if added.key:
        lines.append(f"It reads no card until it has its key: facegate reader key {shlex.quote(added.name)}")
    emit(as_json, {"id": added.id, "name": added.name, "offline_hours": hours}, "\n".join(lines))


@reader.command("set")
@click.argument("typed", metavar="READER")
@_link_options
def set_reader(typed: str, **options: Any) -> None:
    """Change a reader. The change applies at once."""
    store, fields = current_store(), _fields(options)
    if not fields:
        raise Refusal("name something to change: see `facegate reader set --help`")
    saved = operations.change_reader(store, _find_reader(store, typed).id, Edit(fields), COMMAND_LINE)
    click.echo(f'Changed "{saved.name}".')


@reader.command("key")
@click.argument("typed", metavar="READER")
@click.option("--yes", is_flag=True, help="Do not ask whether the reader is ready.")
def key_reader(typed: str, yes: bool) -> None:
    """Give an OSDP reader its key for the secure channel. Facegate must be running."""
    store = current_store()
    chosen = _find_reader(store, typed)
    node = get_door(store, chosen.door).lock_node
    with RecognizerClient(store.home) as client:
        if node not in client.ask(GetStatus(), Status).nodes:
            raise Refusal("the node that drives this door's lock does not answer: start it first")
        if chosen.key and not yes:
            steps = (f"{number}. {step}\n" for number, step in enumerate(operations.KEYING_STEPS, 1))
            click.confirm("".join(steps) + "Is the reader ready?", abort=True, err=True)
        offered = operations.begin_keying(store, chosen.id, COMMAND_LINE)
        click.echo("Waiting up to two minutes for the reader.", err=True)
        operations.wait_until_keyed(store, client, offered)
    click.echo(f'"{chosen.name}" has its key, and speaks in the secure channel.')


@reader.command("remove")
@click.argument("typed", metavar="READER")
@click.option("--yes", is_flag=True, help="Do not ask.")
def remove_reader(typed: str, yes: bool) -> None:
    """Remove a reader. If it has a key, reset it as its maker describes before you use it again."""
    store = current_store()
    chosen = _find_reader(store, typed)
    if chosen.key and not yes:
        click.confirm(f'Remove "{chosen.name}"? Its key is lost with it.', abort=True, err=True)
    operations.remove_reader(store, chosen.id, COMMAND_LINE)
    click.echo(f'Removed "{chosen.name}".')


def _find_reader(store: Store, typed: str) -> Reader:
    return pick(all_readers(store), typed, "reader")
