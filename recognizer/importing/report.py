"""What an import is asked to do, and what it reports."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from recognizer.people.photos import Photo
from shared.store.people.imports import ListMapping
from shared.store.people.people import Person

Action = Literal["add", "update", "unchanged", "held", "error"]
# What someone can confirm about one row.
Confirmation = Literal["give_back", "corrected", "new_person", "same_person"]


@dataclass(frozen=True)
class ImportOptions:
    commit: bool = False
    consent: str = ""  # stands in for new people whose row has no consent
    encoding: str = ""  # of a CSV file that is not Unicode
    mapping: ListMapping = field(default_factory=dict)  # added to the one that is kept
    confirmed: dict[Confirmation, Collection[str]] = field(default_factory=dict)  # staff ids
    suspend_missing: bool = False
    most_missing: int | None = None  # replaces the usual cap


@dataclass
class RowOutcome:
    line: int
    staff_id: str
    name: str
    action: Action = "unchanged"
    changes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # why the row, or a part of it, was left out
    person: int | None = None  # None for someone who is not saved
    face_stopped: bool = False  # their face is no longer used, and can be erased
    widens: bool = False  # a change gives more access
    kept: list[str] = field(default_factory=list)  # what staff changed since, and the list does not undo
    asks: dict[Confirmation, str] = field(default_factory=dict)  # what each confirmation would do
    confirmed: list[Confirmation] = field(default_factory=list)  # those of `asks` that were given


@dataclass(frozen=True)
class Heading:
    title: str
    column: str | None  # None if nothing says what it means
    holds_rows: bool = False  # it looks like a status, a leaving date or consent


@dataclass(frozen=True)
class ValueQuestion:
    """A value that only the administrator can give a meaning."""

    column: str
    value: str
    rows: int
    meaning: str | None


@dataclass
class ImportReport:
    headings: list[Heading]
    values: list[ValueQuestion] = field(default_factory=list)
    rows: list[RowOutcome] = field(default_factory=list)
    leavers: list[Person] = field(default_factory=list)  # have a staff id that the list lacks
    leavers_suspended: int = 0
    why_not_suspended: str = ""  # set whenever suspending the leavers would be refused
    new_groups: list[str] = field(default_factory=list)
    unused_photos: list[str] = field(default_factory=list)
    held_photos: dict[int, list[tuple[Photo, Photo]]] = field(default_factory=dict)  # by line
    notes: list[str] = field(default_factory=list)

    @property
    def counts(self) -> Counter[Action]:
        return Counter(row.action for row in self.rows)

    @property
    def rows_by_urgency(self) -> list[RowOutcome]:
        """Whatever widens access comes first, and people who were here before come before new ones."""
        return sorted(self.rows, key=lambda row: (not row.widens, row.action == "add", not row.problems))
