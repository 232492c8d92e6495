"""Brings the site's people in line with a staff list, by staff id. The preview takes the same steps."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from msgspec.structs import replace

from recognizer.people.enrol import Enroller
from recognizer.people.photos import Album, Photo, read_albums
from recognizer.people.sheet import Row, Sheet, read_sheet
from shared.access.validity import end_text, start_text
from shared.dates import parse_end, parse_start, puts_day_first
from shared.errors import Refusal
from shared.operations.credentials import check_badge
from shared.operations.edits import Edit
from shared.operations.groups import add_group
from shared.operations.people import add_person, change_person, check_person
from shared.store.database import Store
from shared.store.log import audit
from shared.store.names import clean_name, folded
from shared.store.people import credentials, people
from shared.store.people.people import Person
from shared.store.site import access
from shared.store.site.settings import read_site
from shared.vision.read import files_under

_NOTHING = ("none", "-")  # clears a value; an empty cell changes nothing
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(
    ("no", "n", "false", "0"), False
)
_MANGLED_CODE = re.compile(r"\d+[.,]\d+E\+\d+|\d+[.,]0+|\d{1,3}(,\d{3})+", re.IGNORECASE)


@dataclass(frozen=True)
class RowOutcome:
    line: int
    staff_id: str
    name: str
    action: Literal["add", "update", "unchanged", "error"]
    changes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # why the row, or a photo of it, was left out


@dataclass(frozen=True)
class ImportReport:
    rows: list[RowOutcome]
    leavers: list[Person]  # have a staff id that the list lacks; nothing is done to them
    new_groups: list[str]
    ignored_columns: list[str]


def import_people(
    store: Store,
    table: bytes,
    photos: Path | None,
    actor: str,
    consent: str = "",
    commit: bool = False,
    progress: Callable[[Sequence[Row]], Iterable[Row]] = iter,
) -> ImportReport:
    """Each row is saved whole or not at all, so an import that was cut short can be run again."""
    sheet = read_sheet(table)
    run = _Import(store, sheet, _PhotoFolder(photos), actor, consent.strip(), commit)
    albums = read_albums(run.enroller.models, (run.folder.files_for(row)[0] for row in sheet.rows))
    rows = [run.take(row, album) for row, album in zip(progress(sheet.rows), albums, strict=True)]
    if commit:
        counts = Counter(row.action for row in rows)
        audit.record(
            store, actor, "imported", "site", detail=f"{counts['add']} added, {counts['update']} updated"
        )
    leavers = [person for person in run.staff if folded(person.staff_id or "") not in run.staff_ids]
    return ImportReport(rows, leavers, list(run.new_groups.values()), sheet.ignored_columns)


class _PhotoFolder:
    """Cells are looked up among the folder's files, and never opened as paths."""

    def __init__(self, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise Refusal(f"{folder} is not a folder")
        self._given = folder is not None
        self._files: dict[str, list[Path]] = defaultdict(list)
        for file in files_under([folder]) if folder else ():
            inside = file.relative_to(folder or "")
            for key in {inside.as_posix(), file.name, file.stem, inside.parent.name}:
                self._files[folded(key)].append(file)

    def files_for(self, row: Row) -> tuple[list[Path], list[str]]:
        """The row's photos, and what is wrong with those that it names in vain."""
        if "photos" not in row.cells:
            return self._files.get(folded(row.cells.get("staff id", "/")), []), []
        files, problems = [], []
        for name in _parts(row.cells["photos"], self._files.__contains__):
            path = PureWindowsPath(name)  # takes both kinds of slash
            found = self._files.get(folded(path.as_posix())) or self._files.get(folded(path.name), [])
            if len({file.parent for file in found}) == 1:
                files += found
            elif found:
                problems.append(f"{name}: several sub-folders hold that name: say which")
            else:
                problems.append(
                    f"{name}: {'not among the photos' if self._given else 'no photos were given'}"
                )
        return files, problems


class _Import:
    def __init__(
        self, store: Store, sheet: Sheet, folder: _PhotoFolder, actor: str, consent: str, commit: bool
    ) -> None:
        self.store, self.folder, self.actor, self.commit = store, folder, actor, commit
        self._newcomer = Person(name="", consent=consent)
        self.enroller = Enroller(store, actor)
        self.staff = people.people_with_staff_ids(store)
        self.staff_ids = Counter(folded(row.cells.get("staff id", "")) for row in sheet.rows)
        self.new_groups: dict[str, str] = {}
        self._groups = {folded(group.name): group.id for group in access.all_groups(store)}
        self._names = Counter(folded(_name_in(row)) for row in sheet.rows)
        self._badges = Counter(folded(row.cells.get("badge", "")).replace(" ", "") for row in sheet.rows)
        unlisted = (
            one.staff_id or "" for one in self.staff if folded(one.staff_id or "") not in self.staff_ids
        )
        self._unlisted_without_zeros = {staff_id.lstrip("0"): staff_id for staff_id in unlisted}
        self._day_first = puts_day_first(
            row.cells.get(key, "") for row in sheet.rows for key in ("starts", "ends")
        )

    def take(self, row: Row, album: Album) -> RowOutcome:
        who = (row.line, row.cells.get("staff id", ""), _name_in(row))
        try:
            values, groups = self._values_in(row), self._groups_in(row)
            known = self._known(Person(name=values["name"], staff_id=values["staff_id"]), album.photos)
            details = {name: value for name, value in values.items() if name != "badge"}
            person = check_person(self.store, replace(known or self._newcomer, **details))
            vetting = self.enroller.vet(person, album.photos)
            changes = self._changes(known, person, groups) + [f"photos: +{len(vetting.kept)}"] * bool(
                vetting.kept
            )
            if "badge" in values:
                kept = [check_badge(self.store, person.id, values["badge"])] if values["badge"] else []
                changes += ["badge"] * (
                    kept != credentials.active_credentials(self.store, person.id, "badge")
                )
            if not self.commit:
                self.enroller.preview_photos(person, vetting.kept)
            elif changes:
                self._save(person.id, values, groups, vetting.kept)
        except Refusal as refusal:
            return RowOutcome(*who, "error", problems=[str(refusal)])
        self.new_groups |= {folded(name): name for name in groups or () if not self._groups.get(folded(name))}
        problems = [f"{Path(one.label).name}: {one.cause}" for one in album.refused + vetting.refused]
        problems += self.folder.files_for(row)[1]
        return RowOutcome(
            *who, "add" if not known else "update" if changes else "unchanged", changes, problems
        )

    def _values_in(self, row: Row) -> dict[str, Any]:
        cells = row.cells
        if row.fault or "staff id" not in cells:
            raise Refusal(row.fault or "the staff id is missing")
        values: dict[str, Any] = {"name": clean_name(_name_in(row)), "staff_id": _code(cells["staff id"])}
        if self.staff_ids[folded(cells["staff id"])] > 1:
            raise Refusal("another row has the same staff id")
        if "consent" in cells:
            if _ANSWERS.get(folded(cells["consent"])) is False:
                raise Refusal('consent was not given: leave the row out, or set "declines face" to yes')
            values["consent"] = cells["consent"]
        for column in cells.keys() & {"suspended", "declines face"}:
            values[column.replace(" ", "_")] = _answer(column, cells[column])
        for column in sorted(cells.keys() & {"starts", "ends", "badge"}):
            if folded(cells[column]) in _NOTHING:
                values[column] = None
            else:
                text = cells[column]
                parse, zone = parse_start if column == "starts" else parse_end, read_site(self.store).zone
                values[column] = (
                    self._badge(text) if column == "badge" else parse(text, zone, self._day_first)
                )
        return values

    def _badge(self, typed: str) -> str:
        if self._badges[folded(typed).replace(" ", "")] > 1:
            raise Refusal("another row has the same badge")
        return _code(typed)

    def _groups_in(self, row: Row) -> list[str] | None:
        if "groups" not in row.cells:
            return None
        return [clean_name(name) for name in _parts(row.cells["groups"], self._groups.__contains__)]

    def _known(self, given: Person, photos: Sequence[Photo]) -> Person | None:
        staff_id = given.staff_id or ""
        if holder := people.person_with_staff_id(self.store, staff_id):
            return holder
        if similar := self._unlisted_without_zeros.get(staff_id.lstrip("0")):
            raise Refusal(
                f'someone has the staff id "{similar}": format the column as text, to keep its zeros'
            )
        known = self.enroller.known_as(given, photos)
        if known and self._names[folded(given.name)] > 1:
            raise Refusal(
                "several rows have the name of someone with no staff id: give that person theirs first"
            )
        return known

    def _changes(self, known: Person | None, person: Person, groups: list[str] | None) -> list[str]:
        before = known or Person(name=person.name, staff_id=person.staff_id, consent=person.consent)
        changes = [
            name if name == "consent" else f"{name.replace('_', ' ')}: {_shown(person, name)}"
            for name in person.__struct_fields__
            if getattr(before, name) != getattr(person, name)
        ]
        joined = {self._groups.get(folded(name)) for name in groups or ()}
        if groups is not None and (not known or joined != set(people.groups_of(self.store, known.id))):
            changes.append(f"groups: {', '.join(groups) or 'none'}")
        elif not known:
            changes.append("groups: the default")
        return changes

    def _save(
        self, known: int, values: dict[str, Any], groups: list[str] | None, photos: Sequence[Photo]
    ) -> None:
        for name in groups or ():
            if folded(name) not in self._groups:
                self._groups[folded(name)] = add_group(self.store, name, self.actor).id
                self.new_groups[folded(name)] = name
        joined = None if groups is None else [self._groups[folded(name)] for name in groups]
        with self.store.write():
            if known:
                change_person(
                    self.store,
                    known,
                    Edit(values | ({} if joined is None else {"groups": joined})),
                    self.actor,
                )
            else:
                badge = values.pop("badge", None)
                known = add_person(
                    self.store, replace(self._newcomer, **values), joined, self.actor, badge=badge
                ).id
            self.enroller.add_photos(known, photos)


def _name_in(row: Row) -> str:
    parts = [row.cells[column] for column in ("first name", "last name") if column in row.cells]
    return row.cells.get("name") or " ".join(parts)


def _parts(cell: str, is_known: Callable[[str], bool]) -> list[str]:
    """A cell's items. One that is known whole, such as "Sales, north", is not split."""
    if is_known(folded(cell)):
        return [cell]
    parts = [part.strip() for part in re.split(r"[;|\n]" if re.search(r"[;|\n]", cell) else ",", cell)]
    return [part for part in parts if part and folded(part) not in _NOTHING]


def _code(typed: str) -> str:
    if _MANGLED_CODE.fullmatch(typed):
        raise Refusal(f'the spreadsheet has turned "{typed}" into a number: format the column as text')
    return typed


def _answer(column: str, typed: str) -> bool:
    if folded(typed) not in _ANSWERS:
        raise Refusal(f'"{typed}" will not do for {column}: write yes or no')
    return _ANSWERS[folded(typed)]


def _shown(person: Person, name: str) -> object:
    value = {"starts": start_text(person.starts), "ends": end_text(person.ends)}.get(
        name, getattr(person, name)
    )
    return "none" if value is None else "yes" if value is True else "no" if value is False else value
