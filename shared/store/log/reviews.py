"""The reviews of visits, and the visits that have none yet."""

import math
from collections.abc import Collection
from typing import Literal

import msgspec
from msgspec.structs import astuple

from shared.store.database import Store
from shared.store.log.events import Event
from shared.store.people import samples

Label = Literal["confirmed", "rejected"]
Verdict = Literal["confirmed", "rejected", "dismissed", "enrolled"]

# A visit is borderline if Z is below this share of the way from ω to 1. An index repeats the number.
_DOUBTFUL = "(result = 'denied' OR score < omega + 0.2 * (1 - omega))"
_NO_EVENT = 2**62


class Review(msgspec.Struct, frozen=True):
    event: int
    verdict: Verdict
    person: int | None  # who it is, or for "rejected" who it is not
    actor: str
    at: float


def doubtful_visits(store: Store, before: int | None, limit: int, since: float) -> list[Event]:
    """Returns denied and borderline visits that have a picture and no review, newest first."""
    return _unreviewed(store, "INDEXED BY events_doubtful", _DOUBTFUL, before, limit, since)


def unconfirmed_grants(
    store: Store, before: int | None = None, limit: int = 48, since: float = -math.inf
) -> list[Event]:
    """Returns the visits that were recognized, have a picture and have no review, newest first."""
    recognized = "result IN ('granted', 'recognized') AND person IS NOT NULL"
    return _unreviewed(store, "NOT INDEXED", recognized, before, limit, since)


def _unreviewed(
    store: Store, index: str, kind: str, before: int | None, limit: int, since: float
) -> list[Event]:
    # Pictures expire long before events do, so the oldest picture bounds the search.
    return store.all(
        Event,
        f"SELECT * FROM events {index} WHERE {kind} AND id < ? AND id >= (SELECT min(event) FROM captures)"
        " AND EXISTS (SELECT 1 FROM captures WHERE event = id) AND at >= ?"
        " AND NOT EXISTS (SELECT 1 FROM reviews WHERE event = id) ORDER BY id DESC LIMIT ?",
        [min(before or _NO_EVENT, _NO_EVENT), since, limit],
    )


def reviews_of(store: Store, events: Collection[int]) -> dict[int, Review]:
    sql = "SELECT * FROM reviews WHERE event IN (SELECT value FROM json_each(?))"
    return {review.event: review for review in store.each(Review, sql, [str(list(events))])}


def write_review(store: Store, review: Review) -> None:
    store.execute("REPLACE INTO reviews VALUES (?, ?, ?, ?, ?)", astuple(review))


def delete_review(store: Store, event: int) -> None:
    store.execute("DELETE FROM reviews WHERE event = ?", [event])


def rejections_of(store: Store, person: int | None) -> list[Review]:
    """Returns the reviews whose "Not this person" the matcher holds against this person, newest first."""
    return store.all(
        Review,
        "SELECT reviews.* FROM samples JOIN reviews USING (event)"
        " WHERE samples.person = ? AND origin = 'rejected' ORDER BY at DESC",
        [person],
    )


def labels_of(store: Store, event: int) -> list[tuple[int, int, samples.Origin]]:
    """Returns the id, person and origin of each sample that a review made of this visit."""
    sql = "SELECT id, person, origin FROM samples WHERE event = ? AND origin != 'enrolment'"
    return store.execute(sql, [event]).fetchall()


def reviews_behind(store: Store, samples: list[int]) -> list[Review]:
    """Returns the reviews that made these samples, unless they were undone."""
    return store.all(
        Review,
        "SELECT reviews.* FROM samples JOIN reviews USING (event)"
        " WHERE id IN (SELECT value FROM json_each(?)) LIMIT 50",
        [str(samples)],
    )


def latest_reviews(store: Store, limit: int) -> list[Review]:
    return store.all(Review, "SELECT * FROM reviews ORDER BY at DESC LIMIT ?", [limit])
