"""Replays the journal on a restored backup, so that what was taken away since stays away."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from shared.store.database import Store
from shared.store.journal.file import JournalEntry, store_entries, stored_entries
from shared.store.journal.triggers import TrackedTable, tracked_tables
from shared.store.tables import EMPTIED

Journal = Mapping[tuple[str, str], JournalEntry]


@dataclass(frozen=True)
class LaterChange:
    """A change that staff made since the backup, and that a restore keeps."""

    table: TrackedTable
    key: str
    in_backup: str | None  # the row, as the journal writes it
    values: dict[str, Any] | None  # the columns to set, or None to remove the row

    @property
    def where(self) -> tuple[str, list[Any]]:
        key = self.table.read_key(self.key)
        tests = [f'"{name}" IS ?' for name in key]
        # Two rows can share a key, as when a badge was returned and then issued again.
        return " AND ".join([*tests, f"{self.table.row_sql(self.table.name)} IS ?"]), [
            *key.values(),
            self.in_backup,
        ]


def date_entries(store: Store, made_at: float) -> float:
    """Returns the time of a backup's newest entry.

    An erasure rewrites old backups, which must not make their rows look newer than the backup itself.
    """
    store.execute("UPDATE journal SET at = :made WHERE at > :made", {"made": made_at})
    return float(store.value("SELECT max(at) FROM journal"))


def replay(store: Store, journal: Journal, undoes: Callable[[LaterChange], bool]) -> list[JournalEntry]:
    """Makes each later change again, unless `undoes` says that a person wants the backup's row instead.

    Returns the entries that are newer than the backup.
    """
    own = {(entry.table, entry.key): entry for entry in stored_entries(store.db.conn)}
    newer = {at: entry for at, entry in journal.items() if at not in own or entry.at > own[at].at}
    merged, undone = own | newer, []
    with store.write():
        for table in tracked_tables(store):
            for change in list(_later_changes(store, table, own, journal, newer)):
                if table.tracking.noun and undoes(change):
                    undone.append(change)
                else:
                    _apply(store, change)
            _retire_ids(store, table, journal)
        store_entries(store.db.conn, newer.values())
        store_entries(store.db.conn, (_undoing(change, merged) for change in undone))
        for name in EMPTIED:
            store.execute(f"DELETE FROM {name}")
        store.execute("UPDATE doors SET lock_node = NULL WHERE lock_node NOT IN (SELECT id FROM nodes)")
    return list(newer.values())


def describe(store: Store, change: LaterChange, with_names: bool = True) -> str:
    """Says in words what changed. Without names it is fit for the audit trail, which outlives erasure."""
    noun, values = change.table.tracking.noun, change.values
    if change.table.name == "credentials":
        noun = "PIN" if change.table.read_key(change.key)["kind"] == "pin" else "badge"
    if values is None or values.get("removed"):
        what = "was removed"
    elif "state" in values:
        what = f"was {values['state']}"
    elif change.in_backup is None:
        what = "was blocked" if values.get("blocked") else "was set"
    else:
        columns = (name.replace("_", " ") for name in values if name != "consent_at")
        what = f"was changed ({', '.join(columns) or 'consent'})"
    return f"{noun} {_label(store, change, with_names)} {what}"


def _later_changes(
    store: Store, table: TrackedTable, own: Journal, journal: Journal, newer: Journal
) -> Iterator[LaterChange]:
    sql = f"SELECT {table.key_sql('t')}, {table.row_sql('t')} FROM {table.name} AS t"
    rows = store.execute(f"{sql} WHERE {table.filter_sql('t')}").fetchall()
    how, began = table.tracking, newer.get((table.name, ""))
    for key, row in rows:
        place = table.name, key
        entry = newer.get(place)
        if entry and entry.row is not None:
            if values := _differences(table, row, entry.row):
                yield LaterChange(table, key, row, values)
        # A row that is older than the journal, and not in it, was removed before the journal began.
        elif (entry or (began and place not in journal and own[place].at < began.at)) and how.stays_removed:
            yield LaterChange(table, key, row, None)
    keys = {key for key, _ in rows}
    for entry in newer.values():
        if entry.table == table.name and entry.key and entry.row is not None and entry.key not in keys:
            values = table.read_row(entry.row)
            if how.is_limit(table.read_key(entry.key) | values) and _can_apply(store, table, entry):
                yield LaterChange(table, entry.key, None, values)


def _can_apply(store: Store, table: TrackedTable, entry: JournalEntry) -> bool:
    """A limit on someone whom the backup lacks has nothing to apply to, but their name stays barred."""
    if entry.person is None or table.name == "barred_names":
        return True
    return bool(store.value("SELECT 1 FROM people WHERE id = ?", [entry.person]))


def _differences(table: TrackedTable, in_backup: str, in_journal: str) -> dict[str, Any]:
    old, stricter = table.read_row(in_backup), table.tracking.stricter
    chosen = {
        name: stricter[name](old[name], new) if name in stricter else new
        for name, new in table.read_row(in_journal).items()
    }
    return {name: value for name, value in chosen.items() if value != old[name]}


def _apply(store: Store, change: LaterChange) -> None:
    table, (where, key) = change.table.name, change.where
    if change.values is not None and change.in_backup is None:
        store.insert(table, change.table.read_key(change.key) | change.values)
        return
    if change.values is not None:
        columns = ", ".join(f'"{name}" = ?' for name in change.values)
        try:
            store.execute(f"UPDATE {table} SET {columns} WHERE {where}", [*change.values.values(), *key])
            return
        except sqlite3.IntegrityError:
            # The new values name something that the backup lacks. A row that gives access can go instead.
            if table == "people" or not change.table.tracking.stays_removed:
                raise
    store.execute(f"DELETE FROM {table} WHERE {where}", key)


def _retire_ids(store: Store, table: TrackedTable, journal: Journal) -> None:
    """An id that was given out since the backup must not be given to something else."""
    if table.tracking.key != ("id",) or table.types["id"] != "INTEGER":
        return
    ids = [table.read_key(key)["id"] for name, key in journal if name == table.name and key]
    used = store.column("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", [table.name])
    store.insert("sqlite_sequence", {"name": table.name, "seq": max([0, *ids, *used])})


def _undoing(change: LaterChange, journal: Journal) -> JournalEntry:
    last = journal[change.table.name, change.key]
    return JournalEntry(
        last.table, last.key, last.person, change.in_backup, max(time.time(), last.at + 0.001)
    )


def _label(store: Store, change: LaterChange, with_names: bool) -> str:
    """A row goes by its own name, or else by the names of what it belongs to."""
    table, (where, key) = change.table, change.where
    rows = list(store.db.query(f"SELECT * FROM {table.name} WHERE {where}", key))
    row = rows[0] if rows else table.read_key(change.key) | (change.values or {})

    def name_of(parent: str, number: object) -> str:
        if parent == "people" and not with_names:
            return f"#{number}"
        name = store.value(f"SELECT name FROM {parent} WHERE id = ?", [number])
        return f'"{name}"'

    if table.name == "people":
        return name_of("people", row["id"])
    if "name" in row and with_names:
        return f'"{row["name"]}"'
    links = store.execute(
        'SELECT "table", "from" FROM pragma_foreign_key_list(?) ORDER BY id DESC', [table.name]
    )
    parents = [name_of(parent, row[column]) for parent, column in links if row.get(column) is not None]
    label = f'"{row["label"]}" ' if row.get("label") and with_names else ""
    return f"{label}of {' and '.join(parents)}" if parents else str(key[0])
