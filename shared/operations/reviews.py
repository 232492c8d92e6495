"""Records and undoes reviews. What a review teaches is decided with the faces, in the recognizer."""

import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from shared.errors import Refusal
from shared.store.database import Store
from shared.store.log import audit, reviews
from shared.store.log.events import find_event
from shared.store.log.reviews import Review, Verdict
from shared.store.people import samples

VERDICTS: dict[Verdict, str] = {
    "confirmed": "confirmed as",
    "rejected": "marked as not",
    "enrolled": "enrolled as",
    "dismissed": "dismissed",
}


@dataclass
class Answered:
    done: list[int] = field(default_factory=list)
    saved: list[Review] = field(default_factory=list)
    left_out: dict[int, str] = field(default_factory=dict)  # the cause, by event


def answer_each(
    store: Store, events: Iterable[int], seen: Collection[float], answer: Callable[[int], object]
) -> Answered:
    """Gives one answer to several visits, but to none that has a review which the user has not seen.

    `seen` holds the time of each review that the user's page showed.
    """
    answered = Answered()
    for event in dict.fromkeys(events):
        try:
            with store.write():
                if (earlier := _review_of(store, event)) and earlier.at not in seen:
                    raise Refusal(f"{earlier.actor} has reviewed this meanwhile, and that answer stays")
                answer(event)
                answered.saved += filter(None, [_review_of(store, event)])
            answered.done.append(event)
        except Refusal as refusal:
            answered.left_out[event] = str(refusal)
    return answered


def save_review(store: Store, event: int, verdict: Verdict, person: int | None, actor: str) -> None:
    with store.write():
        review = Review(event, verdict, person, actor, time.time())
        reviews.write_review(store, review)
        audit.record(store, actor, "reviewed", "event", event, _in_words(review))


def dismiss(store: Store, event: int, actor: str) -> None:
    """Takes a visit off the queue, and teaches nothing."""
    with store.write():
        if find_event(store, event) is None:
            raise Refusal("this event has expired")
        if earlier := _review_of(store, event):
            raise Refusal(f"{earlier.actor} has already reviewed this")
        save_review(store, event, "dismissed", None, actor)


def undo(store: Store, event: int, actor: str) -> None:
    with store.write():
        refuse_if_enrolled(store, event)
        undone = _review_of(store, event)
        if undone is None:
            raise Refusal("this review has already been undone")
        for sample, _, _ in reviews.labels_of(store, event):
            samples.remove_sample(store, sample, actor)
        reviews.delete_review(store, event)
        audit.record(store, actor, "review undone", "event", event, f"{_in_words(undone)}, by {undone.actor}")


def refuse_if_enrolled(store: Store, event: int) -> None:
    review = _review_of(store, event)
    if review and review.verdict == "enrolled" and review.person:
        raise Refusal("someone was enrolled from this picture: remove the photo or erase them instead")


def _review_of(store: Store, event: int) -> Review | None:
    return reviews.reviews_of(store, [event]).get(event)


def _in_words(review: Review) -> str:
    return VERDICTS[review.verdict] + (f" person {review.person}" if review.person else "")
