"""Looking people up, changing them, exporting and erasing them."""

import io
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from facegate.cli.options import chosen_groups, given_values, period_options, with_options
from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from facegate.cli.prompts import agrees
from shared.counting import counted
from shared.errors import Refusal
from shared.home import write_private
from shared.operations.edits import Edit
from shared.operations.people import add_person, change_people, change_person
from shared.store.database import Store
from shared.store.people.directory import count_people, listed, matching_people, person_record, search_people
from shared.store.people.people import Person, pick_person
from shared.store.site.settings import read_site

_LISTED = ("id", "name", "staff_id", "groups", "photos", "suspended", "ends")


_access_options = with_options(
    click.option(
        "--group", "groups", multiple=True, metavar="NAME|none", help="All their groups; repeat it."
    ),
    period_options,
    click.option("--suspend/--resume", "suspended", default=None),
    json_option,
)
_membership_options = with_options(
    click.option("--add-group", "join", multiple=True, metavar="NAME", help="Keeps their other groups."),
    click.option("--remove-group", "leave", multiple=True, metavar="NAME"),
)
_own_options = with_options(
    click.option("--staff-id", metavar="ID|none"),
    click.option("--consent", metavar="NOTE", help="How they agreed to face recognition."),
    click.option(
        "--badge", metavar="NUMBER|none", help="Their one badge. For several, see `facegate badge`."
    ),
    click.option("--pin/--no-pin", default=None, help="Ask for a PIN, or read it from standard input."),
    click.option("--declines-face/--accepts-face", default=None, help="Gets in by badge or PIN alone."),
)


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
    records = [person_record(store, shown, site) for shown in found]
    emit_table(
        as_json, records if as_json else [{key: one[key] for key in _LISTED} for one in records], "Nobody."
    )


@person.command()
@click.argument("typed", metavar="PERSON")
@json_option
def show(typed: str, as_json: bool) -> None:
    """One person's details."""
    store = current_store()
    _show(store, pick_person(store, typed, partly=True), as_json)


@person.command()
@click.argument("name")
@_own_options
@_access_options
def add(name: str, as_json: bool, **options: Any) -> None:
    """Add someone without photos."""
    store = current_store()
    values = given_values(store, options)
    groups, pin, badge = (values.pop(key, None) for key in ("groups", "pin", "badge"))
    added = add_person(store, Person(name=name, **values), groups, COMMAND_LINE, pin=pin, badge=badge)
    _show(store, added, as_json)


@person.command("set")
@click.argument("typed", metavar="PERSON")
@click.option("--name")
@_own_options
@_membership_options
@_access_options
def change(typed: str, as_json: bool, **options: Any) -> None:
    """Change groups, dates, PIN or badge, or suspend someone."""
    store = current_store()
    chosen = pick_person(store, typed).id
    _show(store, change_person(store, chosen, Edit(_changes(store, options)), COMMAND_LINE), as_json)


@person.command("set-many")
@click.argument("typed", metavar="[PERSON]...", nargs=-1)
@click.option("--in-group", metavar="NAME", help="Change all its members.")
@_membership_options
@_access_options
def change_many(typed: Sequence[str], in_group: str | None, as_json: bool, **options: Any) -> None:
    """Change the groups or dates of many people, or suspend them. If one is refused, nobody is changed."""
    store = current_store()
    chosen = {pick_person(store, name).id for name in typed}
    for group in chosen_groups(store, [in_group] if in_group else []) or ():
        chosen.update(matching_people(store, "", group))
    if not typed and not in_group:
        raise Refusal("name the people to change, or give --in-group")
    changed = change_people(store, sorted(chosen), _changes(store, options), COMMAND_LINE)
    text = f"Changed {changed:,} of {counted(len(chosen), 'person', 'people')}."
    emit(as_json, {"chosen": len(chosen), "changed": changed}, text)


@person.command()
@click.argument("typed", metavar="PERSON")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def export(typed: str, file: Path, as_json: bool) -> None:
    """Write all that is held on someone to a zip file."""
    from recognizer.people.export import export_person

    store = current_store()
    chosen = pick_person(store, typed)
    if file.exists():
        raise Refusal(f"cannot write {file}: it exists already, so name a new file")
    if not file.parent.is_dir() or file.resolve().is_relative_to(store.home.path):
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
    """Erase a person permanently, from the nightly backups too.

    NAME may also be a staff id. Their events stay, as anonymous records that a door opened.
    """
    from recognizer.people.erase import erase_person

    store = current_store()
    chosen = pick_person(store, name)
    what = f"the face of {chosen.name}" if face_only else chosen.name
    if not yes and not agrees(f"Erase {what}? This cannot be undone"):
        raise Refusal("nothing was erased: answer y, or add --yes")
    erased = erase_person(store, chosen.id, COMMAND_LINE, face_only)
    counts = [
        counted(erased.photos, "photo"),
        counted(erased.pictures, "picture"),
        counted(erased.models, "model"),
    ]
    lines = [f"Erased {what}: {', '.join(counts)}; {counted(erased.backups, 'backup')} rewritten."]
    lines += [f"Note: {remark}" for remark in erased.remarks]
    emit(as_json, {"name": chosen.name, "face_only": face_only, **asdict(erased)}, "\n".join(lines))


def _changes(store: Store, options: dict[str, Any]) -> dict[str, Any]:
    if not (changes := given_values(store, options)):
        raise Refusal(f"say what to change: see `{click.get_current_context().command_path} --help`")
    return changes


def _show(store: Store, chosen: Person, as_json: bool) -> None:
    record = person_record(store, listed(store, chosen), read_site(store))
    rows = [{"detail": name.replace("_", " "), "value": value} for name, value in record.items()]
    emit_table(as_json, [record] if as_json else rows)
    if chosen.declines_face and record["photos"]:
        erase = f"facegate erase '#{chosen.id}' --face-only"
        click.echo(f"Their face is stored, but no longer used. To erase it: {erase}", err=True)
