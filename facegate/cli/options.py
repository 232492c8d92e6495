"""Options that several commands share, and the reading of what was typed into them."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from facegate.cli.prompts import ask_secret
from shared.dates import parse_end, parse_start
from shared.store.database import Store
from shared.store.names import pick
from shared.store.site.access import all_groups
from shared.store.site.settings import read_site

_Command = Callable[..., None]


def with_options(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


period_options = with_options(
    click.option(
        "--starts", metavar="WHEN|none", help='The first day, or a time such as "2030-01-07 14:00".'
    ),
    click.option("--ends", metavar="WHEN|none", help="The last day, or a day and a time."),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the options that were not typed."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def given_values(store: Store, options: dict[str, Any]) -> dict[str, Any]:
    """Reads the options about a person, as operations take them. "none" clears a value."""
    zone = read_site(store).zone
    readers: dict[str, Callable[[Any], object]] = {
        "starts": lambda typed: parse_start(typed, zone),
        "ends": lambda typed: parse_end(typed, zone),
        "staff_id": str,
        "badge": str,
        "pin": lambda _: ask_secret("PIN"),
    }
    values = given(options)
    for name in readers.keys() & values.keys():
        cleared = values[name] is False or str(values[name]).lower() == "none"
        values[name] = None if cleared else readers[name](values[name])
    for name in values.keys() & {"groups", "join", "leave"}:
        cleared = [group.lower() for group in values[name]] == ["none"]
        values[name] = [] if cleared else chosen_groups(store, values[name])
    return values


def chosen_groups(store: Store, typed: Sequence[str]) -> list[int] | None:
    return [pick(all_groups(store), name, "group").id for name in typed] or None
