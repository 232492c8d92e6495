"""What staff did, newest first: the audit trail, and their reviews."""

from shared.store.database import Store
from shared.store.log.audit import Change, Subject, revision
from shared.store.log.reviews import Review


def changes_before(store: Store, before: int | None, subject: Subject | None, limit: int) -> list[Change]:
    rows = "audit INDEXED BY audit_by_subject_age WHERE subject = :subject AND" if subject else "audit WHERE"
    return store.all(
        Change,
        f"SELECT * FROM {rows} id < :before ORDER BY id DESC LIMIT :limit",
        {"before": before or revision(store) + 1, "subject": subject, "limit": limit},
    )


def reviews_behind(store: Store, samples: list[int]) -> list[Review]:
    """The reviews that made these samples, as far as they still stand."""
    return store.all(
        Review,
        "SELECT reviews.* FROM samples JOIN reviews USING (event)"
        " WHERE id IN (SELECT value FROM json_each(?)) LIMIT 50",
        [str(samples)],
    )


def latest_reviews(store: Store, limit: int) -> list[Review]:
    return store.all(Review, "SELECT * FROM reviews ORDER BY at DESC LIMIT ?", [limit])
