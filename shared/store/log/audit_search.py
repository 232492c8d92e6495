"""Searches the audit trail, and finds the names of the things in it."""

import math

from shared.store.database import Store
from shared.store.log.audit import Change, Subject, revision

_TABLES = {
    "door": "doors",
    "node": "nodes",
    "group": "groups",
    "schedule": "schedules",
    "account": "accounts",
}


def changes_before(
    store: Store,
    before: int | None,
    subject: Subject | None,
    period: tuple[float | None, float | None],
    limit: int,
) -> list[Change]:
    """Returns the newest first. The period includes its start, but not its end."""
    about = "subject = :subject AND" if subject else ""
    values: dict[str, object] = {"subject": subject, "id": before or revision(store) + 1, "limit": limit}
    if period == (None, None):
        index = "INDEXED BY audit_by_subject_age" if subject else ""
        sql = f"SELECT * FROM audit {index} WHERE {about} id < :id ORDER BY id DESC LIMIT :limit"
        return store.all(Change, sql, values)

    since, until = period
    start = (math.inf if until is None else until, 0)
    if before is not None:  # if that row has expired, so have all that are older
        at = store.value("SELECT at FROM audit WHERE id = ?", [before])
        start = min(start, (-math.inf if at is None else at, before))
    sql = (
        f"SELECT * FROM audit INDEXED BY {'audit_by_subject_time' if subject else 'audit_by_time'}"
        f" WHERE {about} at BETWEEN :since AND :at AND (at < :at OR id < :id)"
        " ORDER BY at DESC, id DESC LIMIT :limit"
    )
    bounds = {"since": -math.inf if since is None else since, "at": start[0], "id": start[1]}
    return store.all(Change, sql, values | bounds)


def last_known_name(store: Store, subject: str, number: str) -> str:
    """Names the subject of a row that has no name of its own, as those of Facegate 0.1.0 have not."""
    if subject not in _TABLES:
        return ""
    rows = "FROM audit INDEXED BY audit_by_subject WHERE subject = ? AND subject_id = ?"
    which = [subject, number]
    name = store.value(f"SELECT name FROM {_TABLES[subject]} WHERE id = ?", [number])
    name = name or store.value(f"SELECT name {rows} AND name != '' ORDER BY id DESC LIMIT 1", which)
    if not name and subject == "account":  # the row that added it says "name, role"
        detail = store.value(f"SELECT detail {rows} AND action = 'added' LIMIT 1", which) or ""
        name = detail.rpartition(", ")[0]
    return str(name or "")
