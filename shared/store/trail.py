"""What staff did, newest first: the audit trail, and their reviews."""

from shared.store.audit import Change, Subject, revision
from shared.store.database import Store
from shared.store.reviews import Review


def changes_before(store: Store, before: int | None, subject: Subject | None, limit: int) -> list[Change]:
    rows = "audit INDEXED BY audit_by_subject_age WHERE subject = :subject AND" if subject else "audit WHERE"
    return store.all(
        Change,
        f"SELECT * FROM {rows} id < :before ORDER BY id DESC LIMIT :limit",
        {"before": before or revision(store) + 1, "subject": subject, "limit": limit},
    )


def latest_reviews(store: Store, limit: int) -> list[Review]:
    return store.all(Review, "SELECT * FROM reviews ORDER BY at DESC LIMIT ?", [limit])
