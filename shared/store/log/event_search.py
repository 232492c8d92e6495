"""Finds events a page at a time, by an index, however long the log is."""

import math
from collections.abc import Collection, Iterator

import msgspec

from shared.reasons import Result
from shared.store.database import Store
from shared.store.log.events import Event
from shared.store.log.reviews import Verdict


class EventFilter(msgspec.Struct, frozen=True, kw_only=True):
    person: int | None = None
    door: int | None = None
    result: Result | None = None
    alarms_only: bool = False
    since: float | None = None  # included
    until: float | None = None  # not included


class Aftermath(msgspec.Struct, frozen=True):
    """What has become known about an event since it was logged."""

    event: int
    has_picture: int
    repeats: int
    last_at: float | None
    lock: str | None
    alarm_open: int
    verdict: Verdict | None
    reviewed_as: int | None  # the person whom the verdict is about


def search_events(
    store: Store, wanted: EventFilter, before: int | None = None, limit: int = 40
) -> list[Event]:
    """Returns them newest first. `before` is the last event of the page before.

    A person's events include those that the door missed or misnamed, and that staff said were theirs.
    """
    start = (math.inf if wanted.until is None else wanted.until, 0)
    if before is not None:
        # If that event has expired, so have all that are older.
        at = store.value("SELECT at FROM events WHERE id = ?", [before])
        start = min(start, (-math.inf if at is None else at, before))
    equal = {name: getattr(wanted, name) for name in ("person", "door", "result")}
    conditions = [f"{name} = :{name}" for name, value in equal.items() if value is not None]
    if wanted.alarms_only:
        conditions.append("alarm")
    conditions += ["at BETWEEN :since AND :at", "(at < :at OR id < :id)"]
    since = -math.inf if wanted.since is None else wanted.since
    values = {**equal, "since": since, "at": start[0], "id": start[1], "limit": limit}
    order = "ORDER BY at DESC, id DESC LIMIT :limit"
    sql = f"SELECT * FROM events INDEXED BY {_index_for(wanted)} WHERE {' AND '.join(conditions)} {order}"
    if wanted.person is not None:
        reviewed = "id IN (SELECT event FROM reviews WHERE person = :person AND verdict != 'rejected')"
        others = " AND ".join([reviewed, "person IS NOT :person", *conditions[1:]])
        sql = f"SELECT * FROM ({sql}) UNION ALL SELECT * FROM events NOT INDEXED WHERE {others} {order}"
    return store.all(Event, sql, values)


def event_pages(store: Store, wanted: EventFilter, size: int = 1000) -> Iterator[list[Event]]:
    """Yields all that match, page by page, so that a slow reader holds no transaction open."""
    page = search_events(store, wanted, None, size)
    while page:
        yield page
        page = search_events(store, wanted, page[-1].id, size)


def _index_for(wanted: EventFilter) -> str:
    named = [name for name in ("person", "door") if getattr(wanted, name) is not None]
    kind = ["alarm"] if wanted.alarms_only else ["result"] if wanted.result else []
    # No index has all three, since one person's events of one kind are few enough to sift by door.
    return f"events_by_{'_'.join(named[:1] + kind if kind else named) or 'time'}"


def events_by_id(store: Store, events: Collection[int]) -> list[Event]:
    sql = "SELECT * FROM events WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC"
    return store.all(Event, sql, [str(list(events))])


def events_following(store: Store, event: int) -> list[Event]:
    return store.all(Event, "SELECT * FROM events WHERE follows = ? ORDER BY id LIMIT 20", [event])


def last_visit(store: Store, door: int) -> Event | None:
    """Returns the last time that someone asked to come in."""
    asked = (EventFilter(door=door, result=result) for result in Result if result is not Result.NOTICE)
    newest = [event for wanted in asked for event in search_events(store, wanted, limit=1)]
    return max(newest, key=lambda event: (event.at, event.id), default=None)


def aftermath_of(store: Store, events: Collection[int]) -> dict[int, Aftermath]:
    found = store.each(
        Aftermath,
        "SELECT value AS event, coalesce(times, 0) AS repeats, last_at, lock, verdict,"
        " reviews.person AS reviewed_as,"
        " EXISTS (SELECT 1 FROM captures WHERE event = value) AS has_picture,"
        " EXISTS (SELECT 1 FROM alarms WHERE event = value AND acknowledged_at IS NULL) AS alarm_open"
        " FROM json_each(?) LEFT JOIN repeats ON repeats.event = value"
        " LEFT JOIN unlocks ON unlocks.event = value LEFT JOIN reviews ON reviews.event = value",
        [str(list(events))],
    )
    return {one.event: one for one in found}
