"""Triggers note each change of a tracked table in the journal, whichever code made it."""

from dataclasses import dataclass
from typing import Any

import msgspec

from shared.store.database import Store
from shared.store.tables import TRACKED, Tracking

_NOW = "(julianday('now') - 2440587.5) * 86400"


@dataclass(frozen=True)
class TrackedTable:
    """Writes one table's rows as JSON in SQL, and reads them back."""

    name: str
    tracking: Tracking
    types: dict[str, str]  # of all its columns

    @property
    def columns(self) -> list[str]:
        left_out = {"id", *self.tracking.key, *self.tracking.restored}
        return [name for name in self.tracking.only or self.types if name not in left_out]

    def key_sql(self, row: str) -> str:
        return f"json_array({', '.join(self._as_json(row, name) for name in self.tracking.key)})"

    def row_sql(self, row: str) -> str:
        pairs = (f"'{name}', {self._as_json(row, name)}" for name in self.columns)
        return f"json_object({', '.join(pairs)})"

    def person_sql(self, row: str) -> str:
        column = "id" if self.name == "people" else "person"
        return f"{row}.{column}" if column in self.types else "NULL"

    def filter_sql(self, row: str) -> str:
        names = ", ".join(f"'{name}'" for name in self.tracking.restored_keys)
        return f'{row}."{self.tracking.key[0]}" NOT IN ({names})'

    def read_key(self, key: str) -> dict[str, Any]:
        values = zip(self.tracking.key, msgspec.json.decode(key), strict=True)
        return {name: self._from_json(name, value) for name, value in values}

    def read_row(self, row: str) -> dict[str, Any]:
        """Another version of Facegate may have written other columns."""
        values, known = msgspec.json.decode(row), self.columns
        return {name: self._from_json(name, value) for name, value in values.items() if name in known}

    def _as_json(self, row: str, name: str) -> str:
        # SQLite's JSON holds no bytes, and rounds a real number to 15 digits.
        column = f'{row}."{name}"'
        text = {"BLOB": f"hex({column})", "REAL": f"printf('%!.17g', {column})"}.get(self.types[name])
        return f"iif({column} IS NULL, NULL, {text})" if text else column

    def _from_json(self, name: str, value: Any) -> Any:
        if value is not None and self.types[name] == "BLOB":
            return bytes.fromhex(value)
        return float(value) if value is not None and self.types[name] == "REAL" else value


def tracked_tables(store: Store) -> list[TrackedTable]:
    sql = "SELECT name, type FROM pragma_table_info(?)"
    return [TrackedTable(name, how, dict(store.execute(sql, [name]))) for name, how in TRACKED.items()]


def install_triggers(store: Store) -> None:
    """Brings the triggers in line with the schema, and enters the rows of a table that was not tracked."""
    tables = tracked_tables(store)
    wanted = {name: sql for table in tables for name, sql in _triggers(table).items()}
    if wanted == _installed(store):
        return
    with store.write():
        remove_triggers(store)
        for sql in wanted.values():
            store.execute(sql)
        for table in tables:
            if not store.value("SELECT 1 FROM journal WHERE table_name = ? AND key = ''", [table.name]):
                _enter_rows(store, table)


def remove_triggers(store: Store) -> None:
    for name in _installed(store):
        store.execute(f"DROP TRIGGER {name}")


def _installed(store: Store) -> dict[str, str]:
    sql = "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND name GLOB 'journal_*'"
    return dict(store.execute(sql))


def _triggers(table: TrackedTable) -> dict[str, str]:
    old_key, new_key = table.key_sql("OLD"), table.key_sql("NEW")
    moved = f"{old_key} != {new_key}"
    changed = f"({moved} OR {table.row_sql('OLD')} != {table.row_sql('NEW')})"
    watched = ", ".join(f'"{name}"' for name in (*table.tracking.key, *table.columns))
    bodies = {
        "insert": ("INSERT", _note(table, "NEW")),
        "update": (f"UPDATE OF {watched}", _note(table, "OLD", moved) + _note(table, "NEW", changed)),
        "delete": ("DELETE", _note(table, "OLD")),
    }
    return {
        (name := f"journal_{table.name}_{kind}"): f"CREATE TRIGGER {name} AFTER {event} ON {table.name}"
        f" BEGIN {body} END"
        for kind, (event, body) in bodies.items()
    }


def _note(table: TrackedTable, row: str, when: str = "1") -> str:
    """A row's entries stay in order even if the clock is set back."""
    values = table.row_sql(row) if row == "NEW" else "NULL"
    return (
        f"INSERT INTO journal SELECT '{table.name}', {table.key_sql(row)}, {table.person_sql(row)}, {values},"
        f" {_NOW}, 0 WHERE {when} AND {table.filter_sql(row)}"
        " ON CONFLICT DO UPDATE SET row = excluded.row, at = max(excluded.at, at + 0.001), saved = 0;"
    )


def _enter_rows(store: Store, table: TrackedTable) -> None:
    """They are dated by the database's last change, so that an older backup's rows count as older."""
    at = store.value("SELECT at FROM audit ORDER BY id DESC LIMIT 1") or 0.0
    store.execute(
        f"REPLACE INTO journal SELECT :table, {table.key_sql('t')}, {table.person_sql('t')},"
        f" {table.row_sql('t')}, :at, 0 FROM {table.name} AS t WHERE {table.filter_sql('t')}"
        " UNION ALL SELECT :table, '', NULL, '{}', :at, 0",
        {"table": table.name, "at": at},
    )
