"""Readers, and what is known of the copies that nodes keep to decide offline."""

import msgspec
from msgspec.structs import replace

from shared.access.credentials import Credential
from shared.errors import NotFound
from shared.readers import Reader
from shared.store.database import Store, columns_of
from shared.store.people.people import Person

_MEMBERSHIPS = (
    "SELECT person, group_id FROM memberships WHERE group_id IN (SELECT group_id FROM rules WHERE door = ?1)"
    " UNION ALL SELECT person, 0 FROM pass_doors WHERE door = ?1"
)
_ADMITTED = f"SELECT person FROM ({_MEMBERSHIPS})"
_CHANGES_ACCESS = (
    "subject IN ('site', 'person', 'face', 'group', 'schedule', 'holiday', 'rule', 'door', 'node', 'reader')"
    " OR action = 'restored'"
)
_RECORDED_COPIES = f"""
    SELECT door, expires_at, (SELECT name FROM nodes WHERE id = node) AS node_name,
        (SELECT at FROM audit NOT INDEXED WHERE id > revision AND ({_CHANGES_ACCESS})
            ORDER BY id LIMIT 1) AS since
    FROM offline_copies WHERE remote OR node IN (SELECT id FROM nodes)
"""
# A restore drops the records, but not the copies.
_COPIES_FROM_BEFORE_A_RESTORE = """
    SELECT id, restored + offline_hours * 3600, (SELECT name FROM nodes WHERE id = lock_node), restored
    FROM doors, (SELECT max(at) AS restored FROM audit WHERE subject = 'backup' AND action = 'restored')
    WHERE offline_hours AND id IN (SELECT door FROM readers)
        AND lock_node NOT IN (SELECT node FROM offline_copies)
        AND json_extract(wiring, '$.lock') != 'osdp-panel'
"""


class CopyRecord(msgspec.Struct, frozen=True):
    """The copy that a node last said it has."""

    node: str
    door: int
    remote: bool
    digest: str  # empty while another copy is on its way
    revision: int  # of the audit trail, up to which the copy is known to be right
    expires_at: float


class StaleCopy(msgspec.Struct, frozen=True):
    door: int
    since: float  # the first change that it has not heard of
    expires_at: float
    node_name: str | None  # None for a node that was removed, and so will never hear of the change


def all_readers(store: Store, door: int | None = None) -> list[Reader]:
    return store.all(Reader, "SELECT * FROM readers WHERE ?1 IS NULL OR door = ?1 ORDER BY id", [door])


def get_reader(store: Store, reader: int) -> Reader:
    if found := store.first(Reader, "SELECT * FROM readers WHERE id = ?", [reader]):
        return found
    raise NotFound("there is no such reader")


def write_reader(store: Store, reader: Reader) -> Reader:
    if reader.id:
        store.update("readers", reader.id, columns_of(reader, "id"))
    return replace(reader, id=reader.id or store.insert("readers", columns_of(reader, "id")))


def people_admitted(store: Store, door: int) -> list[Person]:
    """Returns everyone who is in a group with a rule at this door, or has a pass for it."""
    return store.all(Person, f"SELECT * FROM people WHERE id IN ({_ADMITTED}) ORDER BY id", [door])


def memberships_at(store: Store, door: int) -> list[tuple[int, int]]:
    """Returns pairs of a person and a group that has a rule at this door. A pass is the group 0."""
    return store.execute(f"{_MEMBERSHIPS} ORDER BY 1, 2", [door]).fetchall()


def credentials_admitted(store: Store, door: int) -> list[Credential]:
    """Leaves out each one's label, which staff typed and may be a name."""
    columns = "id, person, kind, digest, state, starts, ends"
    sql = f"SELECT {columns} FROM credentials WHERE person IN ({_ADMITTED}) ORDER BY id"
    return store.all(Credential, sql, [door])


def find_copy_record(store: Store, node: str) -> CopyRecord | None:
    return store.first(CopyRecord, "SELECT * FROM offline_copies WHERE node = ?", [node])


def write_copy_record(store: Store, record: CopyRecord) -> None:
    with store.write():
        delete_copy_record(store, record.node)
        store.insert("offline_copies", columns_of(record))


def delete_copy_record(store: Store, node: str) -> None:
    store.execute("DELETE FROM offline_copies WHERE node = ?", [node])


def stale_copies(store: Store, now: float, patience: float) -> list[StaleCopy]:
    """Returns the copies that can still open a door, and lack a change that is older than the patience.

    A local node that was removed has lost its folder. One on another machine keeps its copy until it is told.
    """
    copies = f"{_RECORDED_COPIES} UNION ALL {_COPIES_FROM_BEFORE_A_RESTORE}"
    sql = f"SELECT * FROM ({copies}) WHERE expires_at > ?1 AND since < ?1 - ?2 ORDER BY door"
    return store.all(StaleCopy, sql, [now, patience])
