"""Lists the reviews that staff made."""

from shared.store.database import Store
from shared.store.log.reviews import Review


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
