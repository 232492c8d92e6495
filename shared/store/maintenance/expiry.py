"""Removes what is past its period or over its cap, a little at a time so that no grant has to wait."""

import time
from collections.abc import Callable
from itertools import takewhile

import msgspec

from shared.store.database import Store
from shared.store.log import audit, chain
from shared.store.maintenance import clock
from shared.store.people import samples
from shared.store.site.settings import read_site

# For unknown and for known faces each, so that a crowd of strangers pushes out nobody else's pictures.
MOST_PICTURES = 20_000
MOST_LABELS_EACH = 30  # confirmed captures of one person, and rejected ones

EXPIRY = "expiry"
_EXPIRED_ALTERED = "expired altered rows"
_DAY = 86_400
_PICTURES_AT_ONCE = 50
_ROWS_AT_ONCE = 500


class Expired(msgspec.Struct, frozen=True):
    pictures: int = 0
    labels: int = 0
    events: int = 0
    audit_rows: int = 0


def expire(store: Store, now: float | None = None) -> Expired:
    """Removes nothing while the clock is in doubt."""
    if clock.doubted_since(store) is not None:
        return Expired()
    now = time.time() if now is None else now
    site = read_site(store)
    strangers_from, known_from, events_from, audit_from = (
        now - days * _DAY
        for days in (
            site.keep_stranger_pictures_days,
            site.keep_pictures_days,
            site.keep_events_days,
            site.keep_audit_days,
        )
    )
    expired = Expired(
        pictures=_expire_pictures(store, strangers_from, now, unknown=True)
        + _expire_pictures(store, known_from, now, unknown=False)
        + _expire_named_pictures(store, known_from),
        labels=_expire_labels(store, known_from if site.keep_pictures_days else strangers_from),
        events=_in_steps(store, lambda: _expire_oldest_rows(store, "events", events_from, now)),
        audit_rows=_in_steps(store, lambda: _expire_oldest_rows(store, "audit", audit_from, now)),
    )
    # An expired audit row alone is not recorded, or each such record would one day cause the next.
    if expired.labels or expired.events:
        audit.record(
            store, EXPIRY, "expired", "event", detail=f"{expired.events} events, {expired.labels} labels"
        )
    return expired


def _in_steps(store: Store, step: Callable[[], int]) -> int:
    total = 0
    while removed := step():
        total += removed
        store.give_way()
    return total


def _expire_pictures(store: Store, keep_from: float, now: float, unknown: bool) -> int:
    of_kind = "FROM captures INDEXED BY captures_by_age WHERE (person IS NULL) = ?"
    # A picture that was dated by a clock that ran ahead starts its period now.
    for event in store.column(f"SELECT event {of_kind} AND at > ?", [unknown, now + _DAY]):
        with store.write():
            store.execute("UPDATE captures SET at = ? WHERE event = ?", [now, event])
    over_cap = store.column(
        f"SELECT event {of_kind} ORDER BY at DESC LIMIT -1 OFFSET ?", [unknown, MOST_PICTURES]
    )
    too_old = store.column(f"SELECT event {of_kind} AND at < ?", [unknown, keep_from])
    return remove_pictures(store, sorted({*over_cap, *too_old}))


def _expire_named_pictures(store: Store, keep_from: float) -> int:
    """The door named nobody, but staff have since said that these show an enrolled person."""
    sql = (
        "SELECT event FROM captures INDEXED BY captures_by_age CROSS JOIN reviews USING (event)"
        " WHERE (captures.person IS NULL) = 1 AND captures.at < ? AND verdict IN ('confirmed', 'enrolled')"
    )
    return remove_pictures(store, store.column(sql, [keep_from]))


def remove_pictures(store: Store, events: list[int]) -> int:
    for start in range(0, len(events), _PICTURES_AT_ONCE):
        batch = str(events[start : start + _PICTURES_AT_ONCE])
        with store.write():
            store.execute("DELETE FROM captures WHERE event IN (SELECT value FROM json_each(?))", [batch])
        store.give_way()
    return len(events)


def _expire_labels(store: Store, keep_from: float) -> int:
    """A rejected capture may show a stranger, who never agreed to be kept."""
    expired = store.column(
        "SELECT id FROM (SELECT id, origin, taken_at,"
        " row_number() OVER (PARTITION BY origin, person ORDER BY taken_at DESC) AS place"
        " FROM samples INDEXED BY samples_from_visits WHERE origin != 'enrolment')"
        " WHERE place > ? OR (origin = 'rejected' AND taken_at < ?)",
        [MOST_LABELS_EACH, keep_from],
    )
    for sample in expired:
        with store.write():
            if samples.crop_of(store, sample):
                samples.remove_sample(store, sample, EXPIRY)
        store.give_way()
    return len(expired)


def _expire_oldest_rows(store: Store, table: chain.Table, keep_from: float, now: float) -> int:
    """A chain shortens only from its start. A row from a clock that ran ahead must not hold it up."""
    oldest = store.execute(f"SELECT id, at FROM {table} ORDER BY id LIMIT ?", [_ROWS_AT_ONCE]).fetchall()
    not_current = takewhile(lambda row: not keep_from <= row[1] <= now + _DAY, oldest)
    last = max((row_id for row_id, at in not_current if at < keep_from), default=None)
    if last is None:
        return 0
    with store.write():
        # Otherwise making a row look old would be a way to have it removed without a trace.
        if faults := list(chain.breaks(store, table, through=last)):
            audit.record(store, EXPIRY, _EXPIRED_ALTERED, "event", detail=faults[0])
        return chain.expire_through(store, table, last)


def expired_faults(store: Store) -> list[str]:
    """Returns what was wrong with rows that have since expired."""
    sql = "SELECT detail || ' (and has since expired)' FROM audit WHERE subject = 'event' AND action = ?"
    return store.column(sql, [_EXPIRED_ALTERED])
