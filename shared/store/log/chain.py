"""Chains the rows of the event log and the audit trail with a key that is not in the database."""

import hmac
from collections.abc import Iterator, Mapping
from typing import Any, Literal, get_args

import msgspec
from msgspec.structs import astuple, replace

from shared.store.database import Store

Table = Literal["events", "audit"]
TABLES: tuple[Table, ...] = get_args(Table)
_SEALED_COLUMNS = {
    # Read as stored, without the conversions that declared types bring.
    "events": "id, at, door, node, result, reason, rule, +alarm, +assured, person, candidate, score, omega,"
    " model, +evidence, actor, follows, report",
    "audit": "id, at, actor, action, subject, subject_id, detail",
}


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
    stored = store.execute(f"SELECT {_SEALED_COLUMNS[table]} FROM {table} WHERE id = ?", [row_id]).fetchall()
    seal = _seal(store, table, ends.last_seal, stored[0])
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
        for *row, seal in store.execute(f"SELECT {_SEALED_COLUMNS[table]}, seal FROM {table} ORDER BY id"):
            if row[0] > last_id + 1:
                yield _removed(table, last_id + 1, row[0] - 1)
            elif seal != _seal(store, table, last_seal, row):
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


def _seal(store: Store, *parts: Any) -> bytes:
    return hmac.digest(store.home.secret("log"), msgspec.msgpack.encode(parts), "sha256")[:16]


def _trusted_ends(store: Store, table: Table) -> Ends | None:
    for *fields, proof in store.execute("SELECT * FROM chains WHERE name = ?", [table]).fetchall():
        if proof == _seal(store, "ends", *fields):
            return Ends(*fields)
    return None


def _save_ends(store: Store, ends: Ends) -> None:
    proof = _seal(store, "ends", *astuple(ends))
    store.execute("REPLACE INTO chains VALUES (?, ?, ?, ?, ?, ?)", [*astuple(ends), proof])
