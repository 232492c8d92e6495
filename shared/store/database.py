"""A connection to the site's database: transactions, and rows as typed values."""

import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, Self, TypeVar

import msgspec
import sqlite_utils

from shared.errors import Refusal
from shared.home import Home
from shared.store.journal.file import save_new_entries

Row = TypeVar("Row")
Parameters = Sequence[Any] | Mapping[str, Any]

_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)
_POLL_SECONDS = 0.001
_GAP_SECONDS = 0.03
_CHECKPOINT_BYTES = 4_000_000

sqlite3.register_converter("JSON", json.loads)
sqlite3.register_converter("BOOLEAN", lambda stored: stored != b"0")


class Store:
    """One thread at a time may use it. A process gets its first from `open_store`, which migrates."""

    def __init__(self, home: Home, wait: float = 15.0) -> None:
        self.home, self._uri = home, f"{home.database_file.as_uri()}?mode=rw"
        self.write_ahead_log = home.database_file.with_name(f"{home.database_file.name}-wal")
        connection = sqlite3.connect(
            self._uri,
            uri=True,
            timeout=wait,
            isolation_level=None,
            detect_types=sqlite3.PARSE_DECLTYPES,
            check_same_thread=False,
        )
        self.db = sqlite_utils.Database(connection, execute_plugins=False)
        # A grant's row must outlive a power cut, and an erased face must not linger in a free page
        # or in the write-ahead log. `checkpoint` says why SQLite does not start its own.
        connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            "PRAGMA journal_size_limit = 0; PRAGMA wal_autocheckpoint = 0;"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def write(self) -> Iterator[None]:
        """Holds the write lock from the start, so what the transaction reads stays true. Calls can nest."""
        if self.db.conn.in_transaction:
            with self.db.atomic():
                yield
            return
        self._begin()
        try:
            yield
            save_new_entries(self.db.conn, self.home)
            self.db.commit()
        finally:
            self.db.rollback()
        with suppress(OSError, sqlite3.OperationalError):  # the commit stands, and a later one tries again
            if self.write_ahead_log.stat().st_size > _CHECKPOINT_BYTES:
                self.checkpoint(wait=False)

    def checkpoint(self, wait: bool = True) -> None:
        """Copies the write-ahead log into the database, while holding the write lock.

        SQLite before 3.51.3 can corrupt a database when a commit restarts that log just as a checkpoint
        begins (the "WAL-reset bug"). With the lock held, no commit can.
        """
        self._begin(wait)
        try:
            with closing(sqlite3.connect(self._uri, uri=True)) as second:
                second.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        finally:
            self.db.rollback()

    def give_way(self) -> None:
        """Call it between the steps of long work. SQLite does not queue writers, so they need a gap."""
        if not self.db.conn.in_transaction:
            time.sleep(_GAP_SECONDS)

    @property
    def used_bytes(self) -> int:
        pages = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        return int(pages * self.value("PRAGMA page_size"))

    def _begin(self, wait: bool = True) -> None:
        """SQLite's own wait soon looks only every 100 ms, and so misses the gaps in a bulk enrolment."""
        patience = self.value("PRAGMA busy_timeout")
        deadline = time.monotonic() + (patience / 1000 if wait else 0)
        self.execute("PRAGMA busy_timeout = 0")
        try:
            while not self.db.conn.in_transaction:
                try:
                    self.db.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode not in _BUSY or time.monotonic() >= deadline:
                        raise
                    time.sleep(_POLL_SECONDS)
        finally:
            self.execute(f"PRAGMA busy_timeout = {patience}")

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.db.conn.execute(sql, parameters)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """Returns the first column of the first row, or None."""
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def each(self, kind: type[Row], sql: str, parameters: Parameters = ()) -> Iterator[Row]:
        cursor = self.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return (msgspec.convert(dict(zip(names, row, strict=True)), kind) for row in cursor)

    def all(self, kind: type[Row], sql: str, parameters: Parameters = ()) -> list[Row]:
        return list(self.each(kind, sql, parameters))

    def first(self, kind: type[Row], sql: str, parameters: Parameters = ()) -> Row | None:
        return next(iter(self.all(kind, sql, parameters)), None)

    def insert(self, table: str, row: Mapping[str, Any]) -> int:
        # sqlite-utils' own insert inspects the table each time, which is too slow for a grant.
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self.execute(sql, [storable(value) for value in row.values()]).lastrowid or 0

    def update(self, table: str, row_id: int | str, changes: Mapping[str, Any]) -> None:
        sql = f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in changes)} WHERE id = ?"
        if not self.execute(sql, [*map(storable, changes.values()), row_id]).rowcount:
            raise Refusal("that no longer exists")

    def delete(self, table: str, row_id: int | str) -> None:
        self.execute(f"DELETE FROM {table} WHERE id = ?", [row_id])


def columns_of(record: msgspec.Struct, *without: str) -> dict[str, Any]:
    return {name: value for name, value in msgspec.structs.asdict(record).items() if name not in without}


def storable(value: Any) -> Any:
    plain = msgspec.to_builtins(value, builtin_types=(bytes,))
    return json.dumps(plain) if isinstance(plain, dict | list | tuple) else plain


def checked(record: Row) -> Row:
    """Returns the record if its fields keep to their declared types and limits."""
    try:
        return msgspec.convert(msgspec.to_builtins(record), type(record))
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$.")
        raise Refusal(f"{field.rstrip('`')}: {problem}" if field else problem) from error
