"""What is kept from one import of a staff list to the next."""

from datetime import datetime

import msgspec
from msgspec import UNSET, UnsetType

from shared.store.database import Store, storable

# For "column", each heading's column. For a column, what each of its values means.
ListMapping = dict[str, dict[str, str]]


class ImportedRow(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What the last list said of a person. A field that it did not give is unset."""

    name: str | UnsetType = UNSET
    starts: datetime | UnsetType | None = UNSET
    ends: datetime | UnsetType | None = UNSET
    suspended: bool | UnsetType = UNSET
    consent: str | UnsetType = UNSET
    declines_face: bool | UnsetType = UNSET
    groups: dict[str, int] | UnsetType = UNSET  # by folded name, which a group can lose
    department: dict[str, int] | UnsetType = UNSET
    badges: list[str] | UnsetType = UNSET  # digests of their numbers
    badge_ids: list[int] = []
    missing: bool = False  # they were suspended because a list lacked them
    awaits_wording: str = ""  # their face was stopped only because this wording was not yet confirmed


def imported_row(store: Store, person: int) -> ImportedRow:
    cells = store.value("SELECT cells FROM imported_rows WHERE person = ?", [person])
    return msgspec.convert(cells or {}, ImportedRow)


def write_imported_row(store: Store, person: int, row: ImportedRow) -> None:
    store.execute("REPLACE INTO imported_rows VALUES (?, ?)", [person, storable(row)])


def read_list_mapping(store: Store) -> ListMapping:
    mapping: ListMapping = {}
    for subject, source, meaning in store.execute("SELECT * FROM list_mapping ORDER BY subject, source"):
        mapping.setdefault(subject, {})[source] = meaning
    return mapping


def write_list_mapping(store: Store, mapping: ListMapping) -> None:
    rows = {(subject, *answer) for subject, meanings in mapping.items() for answer in meanings.items()}
    stored = set(store.execute("SELECT * FROM list_mapping"))
    for row in stored - rows:
        store.execute("DELETE FROM list_mapping WHERE subject = ? AND source = ?", row[:2])
    for row in rows - stored:
        store.execute("INSERT INTO list_mapping VALUES (?, ?, ?)", row)


def changed_since(store: Store, person: int, revision: int) -> bool:
    sql = "SELECT 1 FROM audit WHERE subject = 'person' AND subject_id = ? AND id > ?"
    return bool(store.value(sql, [str(person), revision]))
