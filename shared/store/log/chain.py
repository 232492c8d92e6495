"""Chains the rows of the event log and the audit trail with a key that is not in the database.

A seal starts with its version, which is the number of columns that its table had when the row was written.
So a migration can add a column and older seals still hold, provided that older rows read NULL, 0 or '' in
it. A sealed column is never renamed or dropped.
"""

import hmac
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

import msgspec
from msgspec.structs import astuple, replace

from shared.store.database import Store

Table = Literal["events", "audit"]
TABLES: tuple[Table, ...] = get_args(Table)

_DIGEST_BYTES = 16
# Facegate 0.1.0 wrote seals with no version, over this many columns.
_UNVERSIONED_COLUMNS = {"events": 18, "audit": 7}


class Ends(msgspec.Struct, frozen=True):
    name: str
    expired_id: int = 0
    expired_seal: bytes = b""
    last_id: int = 0
    last_seal: bytes = b""


def start_chains(store: Store) -> None:
    for table in TABLES:
        _save_ends(store, Ends(table))


def append(store: Store, table: Table, row: Mapping[str, Any]) -> int:
    """Call it inside a write transaction."""
    ends = _trusted_ends(store, table)
    # Tampering must not stop the doors, nor be healed by the next row: the break stays in the chain.
    ends = ends or Ends(table, last_seal=b"broken")
    row_id: int = max(ends.last_id, store.value(f"SELECT max(id) FROM {table}") or 0) + 1
    store.insert(table, {**row, "id": row_id, "seal": b""})
    columns = _sealed_columns(store, table)
    [stored] = store.execute(f"SELECT {_as_stored(columns)} FROM {table} WHERE id = ?", [row_id])
    seal = _seal(store, table, ends.last_seal, columns, stored)
    store.update(table, row_id, {"seal": seal})
    _save_ends(store, replace(ends, last_id=row_id, last_seal=seal))
    return row_id


def expire_through(store: Store, table: Table, row_id: int) -> int:
    """Removes the oldest rows, up to and including this one, and says how many."""
    with store.write():
        ends = _trusted_ends(store, table)
        seal = store.value(f"SELECT seal FROM {table} WHERE id = ?", [row_id])
        if ends and seal:
            _save_ends(store, replace(ends, expired_id=row_id, expired_seal=seal))
        return store.execute(f"DELETE FROM {table} WHERE id <= ?", [row_id]).rowcount


def breaks(store: Store, table: Table, through: int | None = None) -> Iterator[str]:
    """Describes each place where the table, or its start, is not as Facegate wrote it."""
    with store.db.atomic():
        ends = _trusted_ends(store, table)
        if ends is None:
            yield f"{table}: the record of the chain's ends was changed, or the site's key is another"
            return
        last_id, last_seal = ends.expired_id, ends.expired_seal
        columns = _sealed_columns(store, table)
        for *row, seal in store.execute(f"SELECT {_as_stored(columns)}, seal FROM {table} ORDER BY id"):
            if row[0] > last_id + 1:
                yield _removed(table, last_id + 1, row[0] - 1)
            elif not _seal_holds(store, table, last_seal, columns, row, seal):
                yield f"{table}: row {row[0]} was changed or added, or the rows before it were"
            if row[0] == through:
                return
            last_id, last_seal = row[0], seal
        if last_id < ends.last_id:
            yield _removed(table, last_id + 1, ends.last_id)


def _removed(table: Table, first: int, last: int) -> str:
    return (
        f"{table}: row {first} was removed"
        if first == last
        else f"{table}: rows {first} to {last} were removed"
    )


def _sealed_columns(store: Store, table: Table) -> list[str]:
    return store.column("SELECT name FROM pragma_table_info(?) WHERE name != 'seal' ORDER BY cid", [table])


def _as_stored(columns: Sequence[str]) -> str:
    """The plus sign turns off the conversions that a column's declared type brings."""
    return ", ".join(f'+"{column}"' for column in columns)


def _seal(store: Store, table: Table, previous: bytes, columns: Sequence[str], row: Sequence[Any]) -> bytes:
    return bytes([len(row)]) + _digest(store, table, previous, columns, row)


def _seal_holds(
    store: Store, table: Table, previous: bytes, columns: Sequence[str], row: Sequence[Any], seal: object
) -> bool:
    if not isinstance(seal, bytes) or not seal:
        return False
    if len(seal) == _DIGEST_BYTES:
        count = _UNVERSIONED_COLUMNS[table]
        expected = _digest(store, table, previous, row[:count])
    else:
        count = seal[0]
        expected = _seal(store, table, previous, columns[:count], row[:count])
    # A value in a column that was added after the row was sealed can only be an edit.
    return seal == expected and not any(row[count:])


def _digest(store: Store, *parts: Any) -> bytes:
    return hmac.digest(store.home.secret("log"), msgspec.msgpack.encode(parts), "sha256")[:_DIGEST_BYTES]


def _trusted_ends(store: Store, table: Table) -> Ends | None:
    for *fields, proof in store.execute("SELECT * FROM chains WHERE name = ?", [table]).fetchall():
        if proof == _digest(store, "ends", *fields):
            return Ends(*fields)
    return None


def _save_ends(store: Store, ends: Ends) -> None:
    proof = _digest(store, "ends", *astuple(ends))
    store.execute("REPLACE INTO chains VALUES (?, ?, ?, ?, ?, ?)", [*astuple(ends), proof])
