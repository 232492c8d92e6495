"""Checks that the database's file is sound, and that the log is as Facegate wrote it."""

import sqlite3
from collections.abc import Iterator

from shared.store.database import Store
from shared.store.log import chain
from shared.store.maintenance.expiry import expired_faults


def file_faults(store: Store) -> list[str]:
    try:
        return [fault for fault in store.column("PRAGMA integrity_check") if fault != "ok"]
    except sqlite3.DatabaseError as error:
        return [str(error)]


def log_faults(store: Store) -> Iterator[str]:
    for table in chain.TABLES:
        yield from chain.breaks(store, table)
    yield from expired_faults(store)
