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

# Z below ω and this part of the way from ω to 1. The index that finds such visits repeats the number.
_DOUBTFUL = "(result = 'denied' OR score < omega + 0.2 * (1 - omega))"
_NO_EVENT = 2**62


class Review(msgspec.Struct, frozen=True):
    event: int
    verdict: Verdict
    person: int | None  # who it is, or for "rejected" who it is not
    actor: str
    at: float


def doubtful_visits(store: Store, before: int | None, limit: int, since: float) -> list[Event]:
    """Denied and borderline visits that have a picture and no review, newest first."""
    return _unreviewed(store, "INDEXED BY events_doubtful", _DOUBTFUL, before, limit, since)


def unconfirmed_grants(
    store: Store, before: int | None = None, limit: int = 48, since: float = -math.inf
) -> list[Event]:
    """Visits that were recognized, have a picture and have no review, newest first."""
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
    """The samples that reviewing made of this visit: their id, person and origin."""
    sql = "SELECT id, person, origin FROM samples WHERE event = ? AND origin != 'enrolment'"
    return store.execute(sql, [event]).fetchall()
