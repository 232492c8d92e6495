"""A checkpoint never runs beside a commit, which older SQLite versions cannot bear."""

import sqlite3

import pytest

from shared.store.database import Store


def test_the_write_ahead_log_stays_small_although_sqlite_starts_no_checkpoint(store):
    assert store.value("PRAGMA wal_autocheckpoint") == 0
    store.execute("CREATE TABLE filler (content)")
    for _ in range(24):
        with store.write():
            store.execute("INSERT INTO filler VALUES (zeroblob(500000))")
        assert store.write_ahead_log.stat().st_size < 5_000_000


def test_nobody_can_write_while_a_checkpoint_runs(store, monkeypatch):
    connect, tried = sqlite3.connect, []

    def try_to_write(statement):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN IMMEDIATE")
        tried.append(statement)

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(try_to_write)
        return connection

    with Store(store.home, wait=0) as other:
        monkeypatch.setattr(sqlite3, "connect", traced)
        store.checkpoint()
    assert tried == ["PRAGMA wal_checkpoint(PASSIVE)"]
