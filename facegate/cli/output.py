"""What all commands share: the home folder, results on standard output, progress on standard error."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from shared.home import Home
    from shared.store.database import Store

Item = TypeVar("Item")

COMMAND_LINE = "command line"  # who the audit trail says did it

# Only these may start a new site. For any other command, a home without one was most likely mistyped.
_SETS_A_SITE_UP = re.compile(
    r"run|recognizer|dashboard|camera|doctor|join|restore|enroll|import|models|evaluate|mosquitto"
    r"|\S+ add|(door|cameras|schedule) (set|wire)|door secure|home-assistant on"
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON lines.")


def current_home() -> "Home":
    from shared.home import Home

    context = click.get_current_context()
    chosen: Path | None = context.meta.get("home")
    command = context.command_path.removeprefix(context.find_root().command_path).strip()
    changes_a_setting = command == "set" and context.params["value"] is not None
    return Home(chosen, create=changes_a_setting or bool(_SETS_A_SITE_UP.fullmatch(command)))


def current_store() -> "Store":
    """Open until the command ends."""
    from shared.store.opening import open_store

    return click.get_current_context().with_resource(open_store(current_home()))


def give_way_to_doors(home: "Home") -> None:
    """For long work beside a running recognizer. Call it before starting threads."""
    from shared.exclusive import is_running

    if sys.platform == "linux" and is_running(home, "recognizer"):
        os.nice(10)
        # A low priority alone still lets a frame wait for a busy core, so one is left free.
        allowed = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, allowed[1:] or allowed)


def emit(as_json: bool, record: Mapping[str, Any], text: str) -> None:
    """One result: a JSON line for scripts, or a line for people."""
    line = json.dumps(record, default=str) if as_json else printable(text)
    if "tqdm" in sys.modules:  # steps around a progress bar
        sys.modules["tqdm"].tqdm.write(line, file=sys.stdout)
        sys.stdout.flush()
    else:
        click.echo(line)


def emit_table(as_json: bool, records: Sequence[Mapping[str, Any]], empty: str = "None.") -> None:
    if as_json:
        for record in records:
            emit(True, record, "")
        return
    from tabulate import tabulate

    rows = [{name.replace("_", " "): _cell(value) for name, value in record.items()} for record in records]
    click.echo(tabulate(rows, headers="keys", disable_numparse=True) if rows else empty)


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    """Shows a bar on a terminal, and nothing in a script."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=what, total=total, leave=False, delay=0.5)


def printable(text: str) -> str:
    """File names can hold anything, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return "" if value is None else printable(str(value))
