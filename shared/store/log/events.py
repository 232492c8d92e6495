"""The event log, and what the recognizer needs to know of its last minutes."""

from collections.abc import Collection
from typing import Literal

import msgspec

from shared.reasons import Reason, Result
from shared.store.database import Store, columns_of
from shared.store.log import chain
from shared.store.site.settings import read_site

LockAnswer = Literal["sent", "unlocked", "failed"]


class Evidence(msgspec.Struct, frozen=True):
    """Why a face got its score."""

    inputs: dict[str, float]
    strongest_rule: str
    runner_up: int | None
    runner_up_score: float | None
    liveness: float | None  # the score of its look
    frames: int
    cues: dict[str, str] = {}  # what each cue to liveness said


class Event(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    at: float
    door: int | None
    node: str | None = None
    result: Result
    reason: Reason
    rule: str = ""  # the rule that decided, or the fault, in words
    alarm: bool = False
    assured: bool = False  # a grant that was, or would have been, enough for a real lock
    person: int | None = None  # only once identified
    candidate: int | None = None  # the best match, even below ω
    score: float | None = None
    omega: float | None = None
    model: int | None = None
    evidence: Evidence | None = None
    actor: str | None = None
    follows: int | None = None  # the waiting event that this answers, or the grant that it is about
    report: str | None = None
    offline: bool = False  # the door's node decided it while it was cut off


class Capture(msgspec.Struct, frozen=True):
    description: bytes
    crop: bytes


class UnlockOutcome(msgspec.Struct, frozen=True):
    lock: LockAnswer
    opened: bool | None  # None with no contact, or not yet known


def add_event(store: Store, event: Event, capture: Capture | None = None) -> Event:
    with store.write():
        added = chain.append(store, "events", columns_of(event, "id"))
        if capture and _may_be_pictured(store, event):
            shown = {"event": added, "at": event.at, "person": event.person, "candidate": event.candidate}
            store.insert("captures", {**shown, **columns_of(capture)})
        if event.alarm:
            store.insert("alarms", {"event": added})
        if event.result is Result.GRANTED:
            store.insert("unlocks", {"event": added, "lock": "sent"})
    return msgspec.structs.replace(event, id=added)


def _may_be_pictured(store: Store, event: Event) -> bool:
    """A site may keep no pictures of enrolled people. Nor is one kept of someone who was erased just now."""
    if (event.person or event.reason is Reason.TIE) and not read_site(store).keep_pictures_days:
        return False
    sql = "SELECT 1 FROM people WHERE id = ? AND NOT declines_face"
    return event.candidate is None or bool(store.value(sql, [event.candidate]))


def add_repeat(store: Store, event: int, at: float) -> None:
    store.execute(
        "INSERT INTO repeats SELECT id, 1, ? FROM events WHERE id = ?"
        " ON CONFLICT DO UPDATE SET times = times + 1, last_at = excluded.last_at",
        [at, event],
    )


def find_event(store: Store, event: int | None) -> Event | None:
    return store.first(Event, "SELECT * FROM events WHERE id = ?", [event])


def find_capture(store: Store, event: int) -> Capture | None:
    return store.first(Capture, "SELECT description, crop FROM captures WHERE event = ?", [event])


def newest_event_id(store: Store) -> int:
    return int(store.value("SELECT max(id) FROM events") or 0)


def events_after(store: Store, event: int, limit: int = 500) -> list[Event]:
    return store.all(Event, "SELECT * FROM events WHERE id > ? ORDER BY id LIMIT ?", [event, limit])


def events_at_door(store: Store, door: int, since: float, reasons: Collection[Reason] = ()) -> list[Event]:
    """Returns them oldest first. If no reasons are given, every reason counts."""
    wanted = f"AND reason IN ({', '.join('?' * len(reasons))})" if reasons else ""
    sql = f"SELECT * FROM events INDEXED BY events_by_door WHERE door = ? AND at >= ? {wanted} ORDER BY at"
    return store.all(Event, sql, [door, since, *reasons])


def grants_at_door(store: Store, door: int, since: float, until: float) -> list[Event]:
    sql = (
        "SELECT * FROM events INDEXED BY events_by_door WHERE door = ? AND at BETWEEN ? AND ? AND result = ?"
    )
    return store.all(Event, sql, [door, since, until, Result.GRANTED])


def is_reported(store: Store, report: str) -> bool:
    return bool(store.value("SELECT 1 FROM events WHERE report = ?", [report]))


def open_alarm_like(store: Store, alarm: Event, since: float) -> int | None:
    """Returns the newest open alarm of this kind, if it was raised or repeated since then."""
    found: int | None = store.value(
        "SELECT max(id) FROM alarms INDEXED BY alarms_open CROSS JOIN events ON id = alarms.event"
        " LEFT JOIN repeats ON repeats.event = id WHERE acknowledged_at IS NULL"
        " AND door IS ? AND node IS ? AND person IS ? AND reason = ? AND coalesce(last_at, at) >= ?",
        [alarm.door, alarm.node, alarm.person, alarm.reason, since],
    )
    return found


def unlock_outcome(store: Store, grant: int) -> UnlockOutcome | None:
    return store.first(UnlockOutcome, "SELECT lock, opened FROM unlocks WHERE event = ?", [grant])


def note_lock_answer(store: Store, grant: int, answer: LockAnswer) -> None:
    store.execute("UPDATE unlocks SET lock = ? WHERE event = ?", [answer, grant])


def note_opening(store: Store, grant: int, opened: bool) -> None:
    store.execute("UPDATE unlocks SET opened = ? WHERE event = ?", [opened, grant])


def unanswered_grants(store: Store, before: float) -> list[Event]:
    return store.all(
        Event,
        "SELECT events.* FROM unlocks INDEXED BY unlocks_unanswered CROSS JOIN events ON id = event"
        " WHERE lock = 'sent' AND at < ?",
        [before],
    )
