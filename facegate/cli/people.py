"""Looking people up, changing them, exporting and erasing them."""

import io
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from facegate.cli.enroll import chosen_groups
from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option, printable
from shared.counting import counted
from shared.dates import parse_day
from shared.errors import Refusal
from shared.home import write_private
from shared.store.database import Store
from shared.store.people.directory import count_people, listed, person_record, search_people
from shared.store.people.people import (
    Person,
    add_person,
    get_person,
    new_code,
    people_named,
    pick_person,
    save_person,
    set_groups,
)
from shared.store.site.settings import read_site

_LISTED = ("id", "name", "staff_id", "groups", "photos", "suspended", "ends")
_DETAILS = [
    click.option("--staff-id", metavar="ID|none"),
    click.option("--consent", metavar="NOTE", help="How they agreed to face recognition."),
    click.option(
        "--group", "groups", multiple=True, metavar="NAME|none", help="All their groups; repeat it."
    ),
    click.option("--starts", metavar="DATE|none", help="The first day with access."),
    click.option("--ends", metavar="DATE|none", help="The last day with access."),
    click.option("--suspend/--resume", "suspended", default=None),
    click.option("--badge", metavar="NUMBER|none"),
    click.option("--pin/--no-pin", default=None, help="Ask for a PIN, or read it from standard input."),
    click.option("--declines-face/--accepts-face", default=None, help="Gets in by badge or PIN alone."),
    json_option,
]


def _with_details(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_DETAILS):
        command = option(command)
    return command


@click.group()
def person() -> None:
    """List, show, add, change and export people.

    PERSON is a name, a staff id, or '#' and the number that `list` shows.
    """


@person.command("list")
@click.argument("words", nargs=-1)
@click.option("--group", help="Only its members.")
@json_option
def list_people(words: Sequence[str], group: str | None, as_json: bool) -> None:
    """Everyone, or those with these words in their name."""
    store = current_store()
    members_of = chosen_groups(store, [group] if group else [])
    found = search_people(
        store, " ".join(words), members_of[0] if members_of else None, per_page=count_people(store)
    ).people
    site = read_site(store)
    records = [person_record(shown, site) for shown in found]
    emit_table(
        as_json, records if as_json else [{key: one[key] for key in _LISTED} for one in records], "Nobody."
    )


@person.command()
@click.argument("typed", metavar="PERSON")
@json_option
def show(typed: str, as_json: bool) -> None:
    """One person's details."""
    store = current_store()
    _show(store, pick_person(store, typed), as_json)


@person.command()
@click.argument("name")
@_with_details
def add(name: str, groups: Sequence[str], as_json: bool, **details: Any) -> None:
    """Add someone without photos."""
    store = current_store()
    new = Person(name=name, **_changes(store, details))
    if people_named(store, name) and not new.staff_id:
        raise Refusal(f'someone is named "{name}" already: if this is another person, give a --staff-id')
    _show(store, add_person(store, new, _groups(store, groups), COMMAND_LINE), as_json)


@person.command("set")
@click.argument("typed", metavar="PERSON")
@click.option("--name")
@_with_details
def change(typed: str, groups: Sequence[str], as_json: bool, **details: Any) -> None:
    """Change groups, dates, PIN or badge, or suspend someone."""
    store = current_store()
    chosen = pick_person(store, typed).id
    changes, joining = _changes(store, details), _groups(store, groups)
    if not changes and joining is None:
        raise Refusal("say what to change: see `facegate person set --help`")
    with store.write():
        changed = save_person(store, replace(get_person(store, chosen), **changes), COMMAND_LINE)
        if joining is not None:
            set_groups(store, chosen, joining, COMMAND_LINE)
    _show(store, changed, as_json)


@person.command()
@click.argument("typed", metavar="PERSON")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def export(typed: str, file: Path, as_json: bool) -> None:
    """Write all that is held on someone to a zip file."""
    from recognizer.people.export import export_person

    store = current_store()
    chosen = pick_person(store, typed)
    if file.exists() or not file.parent.is_dir() or file.resolve().is_relative_to(store.home.path):
        raise Refusal(f"cannot write {file}: name a new file in a folder that exists, outside the site's own")
    export_person(store, chosen.id, archive := io.BytesIO(), COMMAND_LINE)
    write_private(file, archive.getvalue())
    emit(as_json, {"name": chosen.name, "file": file}, f"Exported {chosen.name} to {file}")


@click.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--face-only", is_flag=True, help="Keep the person, who then gets in by badge or PIN.")
@json_option
def erase(name: str, yes: bool, face_only: bool, as_json: bool) -> None:
    """Erase a person for good, from the nightly backups too.

    NAME may also be a staff id. Their events stay, as anonymous records that a door opened.
    """
    from recognizer.people.erase import erase_person

    store = current_store()
    chosen = pick_person(store, name)
    what = f"the face of {chosen.name}" if face_only else chosen.name
    if not yes and not _agrees(f"Erase {what}? This cannot be undone"):
        raise Refusal("nothing was erased: answer y, or add --yes")
    erased = erase_person(store, chosen.id, COMMAND_LINE, face_only)
    counts = [
        counted(erased.photos, "photo"),
        counted(erased.pictures, "picture"),
        counted(erased.models, "model"),
    ]
    lines = [f"Erased {what}: {', '.join(counts)}; {counted(erased.backups, 'backup')} rewritten."]
    lines += [f"Note: {warning}" for warning in erased.warnings]
    emit(as_json, {"name": chosen.name, "face_only": face_only, **asdict(erased)}, "\n".join(lines))


def _groups(store: Store, typed: Sequence[str]) -> list[int] | None:
    return [] if [name.lower() for name in typed] == ["none"] else chosen_groups(store, typed)


def _changes(store: Store, options: dict[str, Any]) -> dict[str, Any]:
    readers: dict[str, Callable[[Any], object]] = {
        "starts": parse_day,
        "ends": parse_day,
        "staff_id": str,
        "badge": lambda typed: new_code(store.home, "badge", typed),
        "pin": lambda _: new_code(store.home, "pin", _ask_for_pin()),
    }
    changes = {name: value for name, value in options.items() if value is not None}
    for name in readers.keys() & changes.keys():
        cleared = changes[name] is False or str(changes[name]).lower() == "none"
        changes[name] = None if cleared else readers[name](changes[name])
    return changes


def _agrees(question: str) -> bool:
    if sys.stdin.isatty():
        return click.confirm(printable(question), err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _ask_for_pin() -> str:
    """Never an argument, which other users of the machine and the shell's history would see."""
    if sys.stdin.isatty():
        return str(click.prompt("PIN", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline()


def _show(store: Store, chosen: Person, as_json: bool) -> None:
    record = person_record(listed(store, chosen), read_site(store))
    rows = [{"detail": name.replace("_", " "), "value": value} for name, value in record.items()]
    emit_table(as_json, [record] if as_json else rows)
