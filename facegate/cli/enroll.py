"""Enrolling people from photos."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from facegate.cli.options import chosen_groups
from facegate.cli.output import (
    COMMAND_LINE,
    current_store,
    emit,
    give_way_to_doors,
    json_option,
    progress,
)
from recognizer.people.enrol import Enroller, Enrolment, mostly_one_person
from recognizer.people.photos import Photo, RefusedPhoto, read_albums
from shared.counting import counted
from shared.errors import Refusal
from shared.operations.people import check_person, require_consent
from shared.store.people.people import Person, people_named, pick_person
from shared.vision.read import files_under, is_system_file

group_option = click.option(
    "--group", "groups", multiple=True, help="A group to join; may be repeated. Default: the site's first."
)


@click.command()
@click.argument("paths", metavar="FOLDER | PHOTO...", nargs=-1, required=True, type=Path)
@click.option("--name", help="Enrol one person from these photos, or add them to person '#7'.")
@click.option("--consent", required=True, metavar="NOTE", help="How they agreed, such as 'signed form'.")
@click.option("--staff-id", help="With --name. Distinguishes people with the same name.")
@group_option
@click.option(
    "--same-person", is_flag=True, help="With --name: the photos that were held do show this person."
)
@json_option
def enroll(
    paths: Sequence[Path],
    name: str | None,
    consent: str,
    staff_id: str | None,
    groups: Sequence[str],
    same_person: bool,
    as_json: bool,
) -> None:
    """Enrol people from photos.

    FOLDER holds one sub-folder per person, named after them. Each photo that cannot be used is named with
    its cause, and the rest are kept. Photos that are enrolled already are skipped.
    """
    if staff_id and name is None:
        raise Refusal("--staff-id needs --name; for many people with staff ids, use `facegate import`")
    if same_person and name is None:
        raise Refusal("--same-person needs --name: confirm the photos of one person at a time")
    folders, loose = ([], []) if name is not None else _folders_of_people(paths)
    albums = [(folder.name, [folder]) for folder in folders] or [(name or "", list(paths))]
    store = current_store()
    require_consent(check_person(store, Person(name="anyone" if name is None else name, consent=consent)))
    numbered = pick_person(store, name) if name and re.fullmatch(r"#\d+", name) else None
    joining = chosen_groups(store, groups)
    give_way_to_doors(store.home)
    enroller = Enroller(store, COMMAND_LINE)
    for file in loose:
        _report_refusal(as_json, None, RefusedPhoto(str(file), "it is not in a person's sub-folder"))

    enrolled = 0
    read = read_albums(enroller.models, (files_under(sources) for _, sources in albums))
    for (called, sources), album in zip(albums, progress(read, "Enrolling", len(albums)), strict=True):
        given = Person(name=called, consent=consent, staff_id=(staff_id or "").strip() or None)
        given = replace(given, id=numbered.id, name=numbered.name) if numbered else given
        try:
            if not album.photos and not album.refused:
                raise Refusal("there are no photos in it")
            if name is None and _holds_several_people(sources[0], album.photos):
                raise Refusal(
                    "its sub-folders may show different people: enrol it as a FOLDER of its own,"
                    " or with --name if they are one person"
                )
            check_person(store, Person(name=called, consent=consent))
            enrolment = enroller.enrol_by_name(
                given, album.photos, joining, same_person=same_person, in_bulk=name is None
            )
        except Refusal as refusal:
            enrolment = Enrolment(None, refused=[RefusedPhoto(str(sources[0]), str(refusal))])
        for refused in album.refused + enrolment.refused:
            _report_refusal(as_json, called, refused)
        _report_person(
            as_json, called, enrolment, len(people_named(store, called)) if enrolment.is_new else 1
        )
        enrolled += enrolment.person is not None
    if not enrolled:
        raise Refusal("nobody was enrolled")
    if name is None and not as_json:
        click.echo(f"Enrolled {enrolled:,} of {counted(len(albums), 'person', 'people')}.")


def _folders_of_people(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The sub-folders, and the files that lie beside them."""
    for path in paths:
        if not path.is_dir():
            hint = "to enrol one person from photos, add --name" if path.exists() else "it does not exist"
            raise Refusal(f"{path} is not a folder: {hint}")
    entries = [entry for path in paths for entry in sorted(path.iterdir()) if not is_system_file(entry.name)]
    folders = [entry for entry in entries if entry.is_dir()]
    if not folders:
        raise Refusal(f"{paths[0]} has no sub-folders: make one per person, or add --name for one person")
    return folders, [entry for entry in entries if not entry.is_dir()]


def _holds_several_people(folder: Path, photos: Sequence["Photo"]) -> bool:
    """Tells Sales/Ann and Sales/Bob, who must not get in as "Sales", from Ann/2029 and Ann/2030."""
    by_subfolder = defaultdict[tuple[str, ...], list["Photo"]](list)
    for photo in photos:
        by_subfolder[Path(photo.label).parent.relative_to(folder).parts].append(photo)
    return (
        len(by_subfolder) > 1 and () not in by_subfolder and not mostly_one_person([*by_subfolder.values()])
    )


def _report_refusal(as_json: bool, name: str | None, refused: RefusedPhoto) -> None:
    record: dict[str, object] = {"name": name, "file": refused.label, "refused": refused.cause}
    if refused.held:
        hint = "Look at them, and if it is them, enrol it with --name and --same-person"
        emit(as_json, record | {"held": True}, f"Held {refused.label}: {refused.cause}. {hint}")
    else:
        emit(as_json, record, f"Refused {refused.label}: {refused.cause}")


def _report_person(as_json: bool, name: str, enrolment: Enrolment, namesakes: int) -> None:
    person = enrolment.person
    if person is None:
        text = "not enrolled"
    elif enrolment.is_new:
        text = f"enrolled with {counted(enrolment.added, 'photo')}"
        if namesakes > 1:
            text += f", as #{person.id}, beside others of this name"
    else:
        text = f"{counted(enrolment.added, 'photo')} added, {enrolment.already} there already"
    record = {"name": person.name if person else name, "enrolled": bool(person), "id": person and person.id}
    record |= {"new": enrolment.is_new, "added": enrolment.added, "already": enrolment.already}
    emit(as_json, record, f"{name}: {text}")
