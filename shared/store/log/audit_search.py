"""Searches the audit trail, and finds the names of the things in it."""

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
    rows = "audit INDEXED BY audit_by_subject_age WHERE subject = :subject AND" if subject else "audit WHERE"
    bounds = {"before": before or revision(store) + 1, "since": period[0], "until": period[1]}
    return store.all(
        Change,
        f"SELECT * FROM {rows} id < :before AND at >= coalesce(:since, at) AND at < coalesce(:until, at + 1)"
        " ORDER BY id DESC LIMIT :limit",
        {**bounds, "subject": subject, "limit": limit},
    )


def last_known_name(store: Store, subject: str, number: str) -> str:
    """Names the subject of a row that has no name of its own, as those of Facegate 0.1.0 have not."""
    if subject not in _TABLES:
        return ""
    rows, which = (
        "FROM audit INDEXED BY audit_by_subject WHERE subject = ? AND subject_id = ?",
        [subject, number],
    )
    name = store.value(f"SELECT name FROM {_TABLES[subject]} WHERE id = ?", [number])
    name = name or store.value(f"SELECT name {rows} AND name != '' ORDER BY id DESC LIMIT 1", which)
    if not name and subject == "account":  # the row that added it says "name, role"
        name = (store.value(f"SELECT detail {rows} AND action = 'added' LIMIT 1", which) or "").rpartition(
            ", "
        )[0]
    return str(name or "")
