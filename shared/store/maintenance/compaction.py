"""Clears the last traces of erased rows from the database's files, in steps that no grant has to wait for.

SQLite zeroes what it deletes. But when it moves a row between pages, it can leave a piece in the unused part
of the old page. So the small tables about people are written anew. Faces are stored where SQLite never moves
them.
"""

import time

from shared.store.database import Store
from shared.store.journal.file import rewrite_journal
from shared.store.people.personal_rows import personal_tables
from shared.store.tables import NOTES, RESTORED

_WAIT_FOR_READERS_SECONDS = 5.0
_SALT = slice(16, 24)  # the bytes of the write-ahead log's header that change when it starts over


def needs_compacting(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM erasures WHERE NOT compacted"))


def compact(store: Store) -> None:
    """The work is left to a later try if a reader will not let go of the old pages."""
    pending = store.column("SELECT at FROM erasures WHERE NOT compacted")
    rewrite_journal(store.db.conn, store.home)
    with Store(store.home) as own:
        # Without this, emptying a table would delete the rows that refer to it.
        own.db.conn.executescript("PRAGMA foreign_keys = OFF; PRAGMA temp_store = MEMORY;")
        details = set(personal_tables(own)) - set(RESTORED)  # the log's tables hold only a person's number
        for table in sorted({"people", "journal", "barred_names", *details, *(table for table, _ in NOTES)}):
            _rewrite(own, table)
            own.give_way()
    if _restart_write_ahead_log(store):
        with store.write():
            store.execute("UPDATE erasures SET compacted = 1 WHERE at <= ?", [max(pending, default=0)])


def _rewrite(store: Store, table: str) -> None:
    """A table with no triggers is emptied by freeing all its pages, which zeroes them."""
    with store.write():
        sql = "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ?"
        triggers = dict(store.execute(sql, [table]))
        for statement in (
            *(f"DROP TRIGGER {name}" for name in triggers),
            f"CREATE TEMP TABLE kept AS SELECT * FROM {table}",
            f"DELETE FROM {table}",
            f"INSERT INTO {table} SELECT * FROM kept",
            "DROP TABLE kept",
            *triggers.values(),
        ):
            store.execute(statement)


def _restart_write_ahead_log(store: Store) -> bool:
    """That log holds earlier versions of pages. The first write after a whole checkpoint empties it."""
    before, deadline = _salt(store), time.monotonic() + _WAIT_FOR_READERS_SECONDS
    while _salt(store) == before:
        if time.monotonic() > deadline:
            return False
        store.give_way()
        store.checkpoint()
        with store.write():
            store.execute("PRAGMA user_version = 0")
    return True


def _salt(store: Store) -> bytes:
    with store.write_ahead_log.open("rb") as log:
        return log.read(_SALT.stop)[_SALT]
