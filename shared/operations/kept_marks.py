"""Carries "Not this person" marks through a restore, so that a look-alike whom staff stopped stays out."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from shared.reasons import Reason
from shared.store.database import Store
from shared.store.journal.file import JournalEntry, latest
from shared.store.log import reviews
from shared.store.log.events import Capture, add_event, find_capture, find_event
from shared.store.log.notices import notice
from shared.store.people import samples
from shared.store.people.people import find_person


@dataclass(frozen=True)
class Mark:
    sample: samples.StoredSample
    capture: Capture
    review: reviews.Review | None  # None once its visit has expired


def marks_in(store: Store) -> list[Mark]:
    rejected = samples.rejected_samples(store)
    by_event = reviews.reviews_of(store, [sample.event for sample in rejected if sample.event])
    return [
        Mark(sample, Capture(sample.description, crop), by_event.get(sample.event or 0))
        for sample in rejected
        if sample.description and (crop := samples.crop_of(store, sample.id))
    ]


def keep_marks(copy: Store, marks: Iterable[Mark], undoes: Callable[[str], bool], actor: str) -> None:
    """Adds the marks that the backup lacks, unless `undoes` says that a person wants them dropped."""
    known = {(sample.person, sample.taken_at) for sample in samples.rejected_samples(copy)}
    lacking = defaultdict(list)
    for mark in marks:
        if (mark.sample.person, mark.sample.taken_at) not in known:
            lacking[mark.sample.person].append(mark)
    for number, own in lacking.items():
        if (name := _name_if_recognized(copy, number)) and not undoes(f'faces were marked as not "{name}"'):
            with copy.write():
                for mark in own:
                    _add(copy, mark, actor)


def people_with_lost_marks(copy: Store, entries: Iterable[JournalEntry]) -> list[str]:
    """The journal holds no faces. So if the database is lost, it can only say whose marks are missing."""
    known = {sample.id for sample in samples.rejected_samples(copy)}
    people = {
        entry.person
        for entry in latest(entries).values()
        if entry.table == "samples" and entry.key and entry.row
        if msgspec.json.decode(entry.row)["origin"] == "rejected"
        if msgspec.json.decode(entry.key)[0] not in known
    }
    return sorted(name for person in people if (name := _name_if_recognized(copy, person)))


def _name_if_recognized(copy: Store, number: int | None) -> str | None:
    person = find_person(copy, number)
    return person.name if person and not person.declines_face else None


def _add(copy: Store, mark: Mark, actor: str) -> None:
    event = _event_for(copy, mark, actor)
    reviewer, at = (mark.review.actor, mark.review.at) if mark.review else (actor, time.time())
    reviews.write_review(copy, reviews.Review(event, "rejected", mark.sample.person, reviewer, at))
    samples.add_sample(copy, replace(mark.sample, event=event), mark.capture.crop, actor)


def _event_for(copy: Store, mark: Mark, actor: str) -> int:
    """Returns the marked visit. If the backup lacks it, a notice takes its place, for staff to see."""
    visit = find_event(copy, mark.sample.event or 0)
    # After an earlier restore, the same id may belong to another visit.
    if visit and visit.at == mark.sample.taken_at and find_capture(copy, visit.id):
        return visit.id
    kept = notice(None, Reason.MARKED_AS_ANOTHER, "This mark was kept through a restore", actor=actor)
    return add_event(copy, replace(kept, candidate=mark.sample.person), mark.capture).id
