"""Visitors' passes."""

import time
from collections.abc import Sequence
from typing import Any

import click

from facegate.cli.options import given_values
from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.errors import Refusal
from shared.operations import passes as operations
from shared.operations.passes import NewPass
from shared.store.database import Store
from shared.store.names import folded
from shared.store.people import passes
from shared.store.people.passes import VisitorPass
from shared.store.people.people import pick_person
from shared.store.site.doors import all_doors, door_names, pick_door
from shared.store.site.settings import read_site

_visitor_argument = click.argument("typed", metavar="VISITOR")


@click.group("pass")
def visitor_pass() -> None:
    """Issue and end visitors' passes.

    VISITOR is a name, or '#' and the number that `list` shows.
    """


@visitor_pass.command()
@click.argument("name")
@click.option("--host", required=True, metavar="PERSON")
@click.option("--door", "doors", multiple=True, help="May be repeated. Default: the site's only door.")
@click.option("--starts", metavar="WHEN", help='A day, or a time such as "2030-01-07 14:00". Default: now.')
@click.option("--ends", metavar="WHEN", help="Default: the end of the first day.")
@click.option("--card", metavar="NUMBER", help="A card to lend.")
@click.option("--pin/--no-pin", default=None, help="Default: a PIN is made unless a card is lent.")
@json_option
def add(
    name: str,
    host: str,
    doors: Sequence[str],
    card: str | None,
    pin: bool | None,
    as_json: bool,
    **period: Any,
) -> None:
    """Issue a pass. Its PIN is shown only now."""
    store = current_store()
    if not doors and len(all_doors(store)) > 1:
        raise Refusal("say which doors the pass opens, with --door")
    wanted = NewPass(
        name=name,
        host=pick_person(store, host, partly=True).id,
        doors=_picked_doors(store, doors) or [door.id for door in all_doors(store)],
        card=card,
        pin=pin,
        **given_values(store, period),
    )
    issued = operations.issue_pass(store, wanted, COMMAND_LINE, any_door=True)
    emit_table(as_json, [_record(store, issued.visitor_pass) | {"pin": issued.pin}])


@visitor_pass.command("list")
@json_option
def list_passes(as_json: bool) -> None:
    """Every pass that has not been erased, newest first."""
    store = current_store()
    emit_table(as_json, [_record(store, one) for one in passes.latest_passes(store)], "No passes.")


@visitor_pass.command()
@_visitor_argument
@json_option
def end(typed: str, as_json: bool) -> None:
    """End a pass now."""
    store = current_store()
    emit_table(as_json, [_record(store, operations.end_pass(store, _picked(store, typed), COMMAND_LINE))])


@visitor_pass.command("doors")
@click.argument("doors", metavar="[DOOR...|none]", nargs=-1)
@json_option
def choose_doors(doors: Sequence[str], as_json: bool) -> None:
    """Show or choose the doors for which reception and the API may issue passes."""
    store = current_store()
    if doors:
        chosen = [] if list(map(folded, doors)) == ["none"] else _picked_doors(store, doors)
        operations.set_visitor_doors(store, chosen, COMMAND_LINE)
    names = [door_names(store)[door] for door in passes.visitor_doors(store)]
    emit(as_json, {"doors": names}, f"Open to visitors: {', '.join(names) or 'no door'}.")


def _picked_doors(store: Store, typed: Sequence[str]) -> list[int]:
    return [pick_door(store, door).id for door in typed]


def _picked(store: Store, typed: str) -> int:
    """A visitor may have the name of someone on the staff, or of an earlier pass."""
    now = read_site(store).local(time.time())
    named = [one for one in passes.latest_passes(store) if folded(one.visitor.name) == folded(typed)]
    current = [one.visitor.id for one in named if operations.state_of(one, now) != "ended"]
    return current[0] if len(current) == 1 else pick_person(store, typed).id


def _record(store: Store, shown: VisitorPass) -> dict[str, Any]:
    names = door_names(store)
    return operations.pass_record(store, shown) | {
        "host": shown.host and shown.host.name,
        "doors": [names[door] for door in shown.doors],
    }
