"""Keeps the journal's entries in a text file beside the database, one a line."""

import logging
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

import msgspec

from shared.home import Home, write_private

log = logging.getLogger(__name__)

_COLUMNS = "table_name, key, person, row, at"


class JournalEntry(msgspec.Struct, frozen=True, array_like=True):
    """The last that staff made of one row. Its key and its values are JSON."""

    table: str
    key: str  # empty in the entry that says since when the table is tracked
    person: int | None
    row: str | None  # None once it was removed
    at: float


def journal_file(home: Home) -> Path:
    """Each site has its own, so that restoring another site here does not lose this one's."""
    return home.path / f"journal-{home.site_name}.jsonl"


def stored_entries(connection: sqlite3.Connection, where: str = "1") -> list[JournalEntry]:
    return [JournalEntry(*row) for row in connection.execute(f"SELECT {_COLUMNS} FROM journal WHERE {where}")]


def store_entries(connection: sqlite3.Connection, entries: Iterable[JournalEntry]) -> None:
    sql = f"REPLACE INTO journal ({_COLUMNS}) VALUES (?, ?, ?, ?, ?)"
    connection.executemany(sql, map(msgspec.structs.astuple, entries))


def read_entries(file: Path) -> tuple[list[JournalEntry], int]:
    """Returns the entries and the number of damaged lines. A last line that was cut short is not damage."""
    decoder, entries, damaged = msgspec.json.Decoder(JournalEntry), [], 0
    for line in file.read_bytes().split(b"\n")[:-1] if file.exists() else ():
        try:
            entries.append(decoder.decode(line))
        except (msgspec.DecodeError, UnicodeDecodeError):
            damaged += 1
    return entries, damaged


def latest(entries: Iterable[JournalEntry]) -> dict[tuple[str, str], JournalEntry]:
    """Keeps the newest entry of each row. Of an erased person it keeps only that they are gone."""
    newest = {(entry.table, entry.key): entry for entry in sorted(entries, key=lambda entry: entry.at)}
    erased = {entry.person for entry in newest.values() if entry.table == "people" and entry.row is None}
    return {
        place: entry
        for place, entry in newest.items()
        if entry.person is None or entry.person not in erased or entry.table == "people"
    }


def write_entries(file: Path, entries: Iterable[JournalEntry]) -> None:
    write_private(file, _lines(latest(entries).values()))


def save_new_entries(connection: sqlite3.Connection, home: Home) -> None:
    """Runs just before each commit. If the disk is full, the entries wait for a later one."""
    if not (new := stored_entries(connection, "NOT saved")):
        return
    file = journal_file(home)
    try:
        with home.lock("journal"):
            if _ends_in_a_whole_line(file):
                with file.open("ab") as stream:
                    stream.write(_lines(new))
                    stream.flush()
                    os.fsync(stream.fileno())
            else:
                write_entries(file, read_entries(file)[0] + stored_entries(connection))
    except OSError as error:
        log.warning("A change is saved, but is not yet in %s: %s", file, error)
        return
    connection.execute("UPDATE journal SET saved = 1 WHERE NOT saved")


def rewrite_journal(connection: sqlite3.Connection, home: Home) -> None:
    """Drops the lines that are outdated, damaged or about erased people.

    The lock is held only at the end, because a grant may be waiting behind a writer who needs it.
    """
    file = journal_file(home)
    with home.lock("journal-rewrite"):
        with home.lock("journal"):
            known = file.stat().st_size if _ends_in_a_whole_line(file) else None
        content = _lines(latest(read_entries(file)[0] + stored_entries(connection)).values())
        with home.lock("journal"):
            written_meanwhile = file.read_bytes()[known:] if known else _lines(stored_entries(connection))
            write_private(file, content + written_meanwhile)


def _lines(entries: Iterable[JournalEntry]) -> bytes:
    return msgspec.json.Encoder().encode_lines(entries)


def _ends_in_a_whole_line(file: Path) -> bool:
    if not file.exists() or not file.stat().st_size:
        return False
    with file.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        return stream.read() == b"\n"
