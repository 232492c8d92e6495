"""Reads what a row's cells say. It changes nothing, and knows nothing of the people on the site."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from recognizer.importing.report import ValueQuestion
from recognizer.importing.sheet import Row
from shared.access.cards import CARD_LENGTHS, NoCardNumber, card_number, check_not_spoiled, typed_card_number
from shared.consent import is_consent_note, plain_answer, reading_of
from shared.dates import parse_day, parse_end, parse_start, puts_day_first
from shared.errors import Refusal
from shared.operations.list_mapping import MEANINGS, source_key
from shared.store.names import clean_name, folded, unaccented
from shared.store.people.imports import ListMapping

UNCONFIRMED = "not confirmed: "  # stands before a wording in a person's note, so that it reads as no consent

_NOTHING = ("none", "-")  # clears a value; an empty cell changes nothing
_ACTIVE = re.compile("active?|aktiv|actif|activ[oa]|ativ[oa]|attiv[oa]|actief|employed|current")
_INACTIVE = re.compile(
    "in(active?|aktiv|actif|activ[oa])|terminated|left|leaver|resigned|retired|dismissed|former|deceased"
    "|suspended|disabled|ausgetreten|ausgeschieden"
)
_FIRST_CONSENT_YEAR = 2000  # systems write 1900-01-01 or 1970-01-01 for no date


@dataclass
class Listing:
    """What one row says of a person."""

    row: Row
    values: dict[str, Any] = field(default_factory=dict)  # by the fields of ImportedRow that have a cell
    badges: list[str] | None = None  # as typed
    no_card: str = ""  # the badge cell, if it is a placeholder
    has_left: bool = False
    errors: list[str] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)  # questions that the administrator has to answer first
    problems: list[str] = field(default_factory=list)  # these keep only one cell out
    is_identified: bool = False  # its staff id and name can be trusted

    @property
    def allows_face(self) -> bool:
        refused = self.has_left or self.values.get("declines_face")
        return not refused and is_consent_note(self.values.get("consent", "yes"))


def items_in(cell: str, is_known: Callable[[str], bool]) -> list[str]:
    """Splits a cell at semicolons. Commas split it only if every item is known, unlike "Sales, Export"."""
    if is_known(cell):
        return [cell]
    items = [item.strip() for item in re.split(r"[;|\n]", cell)]
    if len(items) == 1 and all(map(is_known, by_commas := [item.strip() for item in cell.split(",")])):
        items = by_commas
    return [item for item in items if item and folded(item) not in _NOTHING]


class CellReader:
    """Reads the rows of one list, which it compares with each other."""

    def __init__(
        self, rows: Sequence[Row], mapping: ListMapping, groups: Collection[str], now: datetime
    ) -> None:
        self._mapping, self._groups, self._now = mapping, groups, now
        self._staff_ids = Counter(folded(row.staff_id) for row in rows)
        self._cards = Counter(card for row in rows for card in set(map(card_number, _badges_in(row))))
        self._day_first = puts_day_first(row.cells.get(key, "") for row in rows for key in ("starts", "ends"))
        self._asked: Counter[tuple[str, str]] = Counter()

    @property
    def questions(self) -> list[ValueQuestion]:
        """Returns the values so far whose meaning is not built in, the most common first."""
        return [
            ValueQuestion(column, value, rows, self._mapping.get(column, {}).get(value))
            for (column, value), rows in self._asked.most_common()
        ]

    def read(self, row: Row) -> Listing:
        """A bad cell does not keep the others from being read, because one of those may take access away."""
        listing = Listing(row)
        if row.is_cut:
            listing.holds.append("the file stops in the middle of this row: it may have been cut short")
            return listing
        steps = [
            self._identity,
            self._period,
            self._suspension,
            self._consent,
            self._memberships,
            self._badges,
        ]
        for step in steps:
            try:
                step(listing)
            except Refusal as refusal:
                listing.errors.append(str(refusal))
            if not listing.is_identified:
                return listing
        listing.holds += [
            f'the column "{title}" says "{cell[:40]}", which may concern their access: map that column'
            for title, cell in row.unmapped.items()
            if not _ACTIVE.fullmatch(unaccented(cell)) and folded(cell) not in _NOTHING
        ]
        return listing

    def _identity(self, listing: Listing) -> None:
        row = listing.row
        if row.fault or not row.staff_id or row.staff_id.startswith("#"):
            raise Refusal(row.fault or "the staff id is missing")
        check_not_spoiled(row.staff_id)
        if self._staff_ids[folded(row.staff_id)] > 1:
            raise Refusal("another row has the same staff id")
        listing.values["name"], listing.is_identified = clean_name(row.name), bool(clean_name(row.staff_id))

    def _period(self, listing: Listing) -> None:
        assert self._now.tzinfo
        for column, parse in (("ends", parse_end), ("starts", parse_start)):
            if text := listing.row.cells.get(column):
                # Databases and workbooks write a whole day with the time of its midnight.
                text = re.sub(r"[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$", "", text, flags=re.IGNORECASE)
                bound = None if folded(text) in _NOTHING else parse(text, self._now.tzinfo, self._day_first)
                listing.values[column] = None if bound and bound.year == datetime.max.year else bound  # noqa: DTZ901

    def _suspension(self, listing: Listing) -> None:
        status, suspended = self._meaning(listing, "status"), self._meaning(listing, "suspended")
        listing.has_left = status == "inactive"
        if status or suspended:
            listing.values["suspended"] = listing.has_left or suspended == "yes"

    def _consent(self, listing: Listing) -> None:
        if declines := self._meaning(listing, "declines face"):
            listing.values["declines_face"] = declines == "yes"
        if not (note := listing.row.cells.get("consent")):
            return
        reading: str | None = self._consent_date(note) or reading_of(note)
        if reading == "other":
            reading = self._mapped("consent", note)
        if reading == "no":
            listing.values["declines_face"] = True
        is_misleading = reading != "yes" and is_consent_note(note)
        listing.values["consent"] = (
            f"{'no: ' if reading == 'no' else UNCONFIRMED}{note}" if is_misleading else note
        )

    def _consent_date(self, note: str) -> str | None:
        """Returns None unless the note is only a date. Day and month may be in either order."""
        days = []
        for day_first in (True, False):
            with suppress(Refusal):
                days.append(parse_day(note, day_first))
        if not days:
            return None
        return (
            "yes" if min(days).year >= _FIRST_CONSENT_YEAR and min(days) <= self._now.date() else "undecided"
        )

    def _memberships(self, listing: Listing) -> None:
        for column in listing.row.cells.keys() & {"groups", "department"}:
            cell, renamed = listing.row.cells[column], self._mapping.get(column, {})
            is_whole = column == "department" and folded(cell) not in _NOTHING
            names = [cell] if is_whole else items_in(cell, lambda name: folded(name) in self._groups)
            meant = (renamed.get(source_key(name), name) for name in names)
            listing.values[column] = [clean_name(name) for name in meant if folded(name) not in _NOTHING]

    def _badges(self, listing: Listing) -> None:
        if "badge" not in listing.row.cells:
            return
        typed = _badges_in(listing.row)
        try:
            cards = {typed_card_number(text): text for text in typed}
        except NoCardNumber as refusal:
            listing.problems.append(f"badge left out: {refusal}")
            listing.no_card = listing.row.cells["badge"][: CARD_LENGTHS[-1]]
            return
        if any(self._cards[card] > 1 for card in cards):
            raise Refusal("another row has the same badge")
        listing.badges = list(cards.values())

    def _meaning(self, listing: Listing, column: str) -> str | None:
        if not (cell := listing.row.cells.get(column)):
            return None
        if column == "status":
            text = unaccented(cell).strip(" .")
            known = "active" if _ACTIVE.fullmatch(text) else "inactive" if _INACTIVE.fullmatch(text) else None
        else:
            known = "yes" if folded(cell) == "x" else plain_answer(cell)
        meaning = self._mapping.get(column, {}).get(source_key(cell)) if known else self._mapped(column, cell)
        if meaning:
            return meaning
        if known is None:
            listing.holds.append(
                f'say whether "{cell[:40]}" under {column} means {" or ".join(MEANINGS[column])}'
            )
        return known

    def _mapped(self, column: str, cell: str) -> str | None:
        self._asked[column, source_key(cell)] += 1
        return self._mapping.get(column, {}).get(source_key(cell))


def _badges_in(row: Row) -> list[str]:
    return items_in(row.cells.get("badge", ""), lambda _: False)
