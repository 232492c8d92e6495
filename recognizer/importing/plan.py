"""Compares what a row says with the person, and with what the last list said.

A cell that has not changed since the last list changes nothing, so it cannot undo what staff did since.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from msgspec import UNSET
from msgspec.structs import replace

from recognizer.importing.cells import UNCONFIRMED, Listing
from shared.access.validity import end_text, is_earlier_end, is_later_start, start_text
from shared.consent import is_consent_note
from shared.errors import Refusal
from shared.operations.credentials import check_badge
from shared.store.database import Store
from shared.store.names import folded
from shared.store.people import credentials, people, samples, taken_away
from shared.store.people.imports import ImportedRow, imported_row
from shared.store.people.people import Person
from shared.store.site.access import all_groups

Effect = Literal["narrows", "neutral", "widens", "gives back"]
_FACE_CELLS = ("consent", "declines_face", "awaits_wording")


@dataclass(frozen=True)
class ImportStep:
    """One change that a row asks for."""

    words: str
    effect: Effect
    values: Mapping[str, Any] = field(default_factory=dict)  # fields of Person
    join: tuple[str, ...] = ()  # by name, because the group may not exist yet
    leave: tuple[int, ...] = ()
    add_badges: tuple[str, ...] = ()
    return_badges: tuple[int, ...] = ()
    cells: tuple[str, ...] = ()  # the fields of ImportedRow that stay as they were if the step is not taken


class ImportPlan:
    """The steps that bring one person in line with their row. Someone new is a person with no id."""

    def __init__(self, store: Store, person: Person, listing: Listing, groups: Mapping[str, int]) -> None:
        self.steps: list[ImportStep] = []
        self.kept: list[str] = []
        self.errors: list[str] = []
        self.last = imported_row(store, person.id)
        self.cells = dict(listing.values)  # what the list is remembered to have said
        self._store, self._person, self._groups = store, person, groups
        self._badges = listing.badges or []
        self._taken = taken_away.taken_from(store, person.id)
        if self.last.missing:
            self.cells = {"suspended": False, "missing": False} | self.cells
        self._plan_details(listing.row.staff_id)
        self._plan_face()
        for column in ("groups", "department"):
            if column in self.cells:
                self._plan_groups(column, self.cells[column])
        if listing.no_card:
            self._plan_placeholder(listing.no_card)
        if listing.badges is not None:
            try:
                self._plan_badges(listing.badges)
            except Refusal as refusal:
                self.errors.append(str(refusal))

    def remembered(self, person: int, taken: Sequence[ImportStep], is_whole: bool) -> ImportedRow:
        """Returns what to remember once these steps are saved. A cell that was not followed stays new."""
        skipped = [step for step in self.steps if step not in taken]
        names = set(self.cells) if is_whole else {name for step in taken for name in step.cells}
        names -= {name for step in skipped for name in step.cells}
        cells = {name: value for name, value in self.cells.items() if name in names}
        waiting = {name for step in skipped for name in step.join}
        for column in cells.keys() & {"groups", "department"}:
            ids = dict(self._groups) | (getattr(self.last, column) or {})
            keys = [folded(name) for name in cells[column] if name not in waiting]
            cells[column] = {key: ids.get(key, 0) for key in keys}
        if "badges" in cells:
            rows = (row for text in self._badges for row in credentials.badges_numbered(self._store, text))
            is_same = cells["badges"] == self.last.badges
            cells["badge_ids"] = (
                self.last.badge_ids if is_same else [row.id for row in rows if row.person == person]
            )
        return replace(self.last, **cells)

    def _widening(self, what: str) -> Effect:
        return "gives back" if self._taken & {what, taken_away.ANYTHING} else "widens"

    def _is_new(self, name: str) -> bool:
        """Whether the cell differs both from the last list and from the person."""
        if name not in self.cells or self.cells[name] == getattr(self._person, name):
            return False
        if self.cells[name] == getattr(self.last, name):
            self.kept.append(name.replace("_", " "))
            return False
        return True

    def _set(self, name: str, words: str, effect: Effect) -> None:
        self.steps.append(
            ImportStep(
                words,
                effect,
                {name: self.cells[name]},
                cells=(name, "missing") if name == "suspended" else (name,),
            )
        )

    def _plan_details(self, staff_id: str) -> None:
        person, cells = self._person, self.cells
        if self._is_new("name"):
            self._set("name", f"name: {cells['name']}", "neutral")
        if folded(staff_id) != folded(person.staff_id or ""):
            self.steps.append(ImportStep(f"staff id: {staff_id}", "neutral", {"staff_id": staff_id}))
        if self._is_new("suspended"):
            if cells["suspended"]:
                self._set("suspended", "suspended: yes", "narrows")
            else:
                self._set("suspended", "suspension lifted", "gives back")
        bounds = (
            ("starts", start_text, is_later_start, taken_away.START),
            ("ends", end_text, is_earlier_end, taken_away.END),
        )
        for name, text, is_narrower, key in bounds:
            if self._is_new(name):
                bound: datetime | None = cells[name]
                effect = "narrows" if is_narrower(bound, getattr(person, name)) else self._widening(key)
                self._set(name, f"{name}: {text(bound) or 'none'}", effect)

    def _plan_face(self) -> None:
        person, note = self._person, self.cells.get("consent")
        if note == UNCONFIRMED + person.consent:
            note = self.cells["consent"] = person.consent  # staff or version 0.1.0 took this very wording
        is_new_note = note not in (None, self.last.consent)
        agrees = is_new_note and is_consent_note(note or "")
        declines = self.cells.get("declines_face")
        is_new_answer = declines not in (None, self.last.declines_face)
        has_photos = samples.has_photos(self._store, person.id)
        stops = (is_new_answer and declines) or (is_new_note and not agrees and has_photos)
        if stops and not person.declines_face:
            words = "face: stopped" if has_photos else "declines face: yes"
            for pin in credentials.active_credentials(self._store, person.id, "pin"):
                is_shared = credentials.pin_is_taken(self._store, pin)
                words += ", so their PIN is removed" if is_shared else ", so their PIN now works alone"
            self.steps.append(
                ImportStep(
                    words, "narrows" if has_photos else "neutral", {"declines_face": True}, cells=_FACE_CELLS
                )
            )
            is_unconfirmed = not declines and (note or "").startswith(UNCONFIRMED)
            self.cells["awaits_wording"] = note if is_unconfirmed else ""
        elif (
            person.declines_face
            and not declines
            and (agrees or (is_new_answer and is_consent_note(note or person.consent)))
        ):
            unconfirmed = UNCONFIRMED + (note or "")
            is_only_wording = has_photos and self.last.awaits_wording == person.consent == unconfirmed
            values = {"declines_face": False, "consent": note or person.consent}
            effect: Effect = "widens" if is_only_wording else "gives back"
            self.steps.append(ImportStep("face: used again", effect, values, cells=_FACE_CELLS))
            return
        if self._is_new("consent"):
            self._set(
                "consent",
                "consent" if agrees else f'no face: consent is "{(note or "")[:60]}"',
                "neutral" if agrees else "narrows",
            )

    def _plan_groups(self, column: str, names: list[str]) -> None:
        listed = {folded(name): name for name in names}
        current = people.groups_of(self._store, self._person.id)
        last = getattr(self.last, column)
        if last is UNSET:
            # The groups column holds all their groups, but a department is one among others.
            last, dropped = {}, set(current) if column == "groups" else set()
        else:
            dropped = {group for key, group in last.items() if key not in listed}
        dropped -= {self._groups.get(key) for key in listed}
        for key, name in listed.items():
            group = last.get(key) or self._groups.get(key, 0)
            if group not in current and key in last:
                self.kept.append(f"not in {name}")
            elif group not in current:
                effect = self._widening(taken_away.group_key(group)) if group else "neutral"
                self.steps.append(ImportStep(f"joins {name}", effect, join=(name,)))
        names_by_id = {group.id: group.name for group in all_groups(self._store)} if dropped else {}
        self.steps += [
            ImportStep(f"leaves {names_by_id[group]}", "narrows", leave=(group,))
            for group in current
            if group in dropped
        ]

    def _plan_placeholder(self, text: str) -> None:
        """Version 0.1.0 made a working badge of a cell such as "pending"."""
        rows = credentials.badges_numbered(self._store, text)
        if own := tuple(row.id for row in rows if row.person == self._person.id and row.state == "active"):
            self.steps.append(ImportStep("badge: taken away", "narrows", return_badges=own))

    def _plan_badges(self, typed: list[str]) -> None:
        store, person = self._store, self._person.id
        digests = {credentials.badge_digest(store.home, text).hex(): text for text in typed}
        self.cells["badges"] = sorted(digests)
        if self.cells["badges"] == self.last.badges:
            return
        active = {badge.id for badge in credentials.active_credentials(store, person, "badge")}
        added, gives_back = [], False
        for digest, text in digests.items():
            if digest not in (self.last.badges or ()):
                own = check_badge(store, person, text)
                if own is None or own.state != "active":
                    added.append(text)
                    gives_back = gives_back or own is not None
        listed = {row.id for text in typed for row in credentials.badges_numbered(store, text)}
        from_lists = active if self.last.badges is UNSET or not typed else active & set(self.last.badge_ids)
        returned = tuple(from_lists - listed)
        if added:
            effect, words = self._widening("badge"), "badge: replaced" if returned else "badge"
            if gives_back:
                effect, words = "gives back", "badge: one that they had returned"
            self.steps.append(
                ImportStep(words, effect, add_badges=tuple(added), return_badges=returned, cells=("badges",))
            )
        elif returned:
            self.steps.append(ImportStep("badge: taken away", "narrows", return_badges=returned))
