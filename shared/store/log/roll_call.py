"""Reads who came in from the log, and stores the ticks of the roll call."""

from datetime import datetime

import msgspec

from shared.reasons import Reason
from shared.store.database import Store, storable

# A door that only watches lets people in by other means, so whoever it recognized counts too.
_WAY_IN = "result IN ('granted', 'recognized') AND events.at >= :since"

_ATTENDEES = f"""
WITH seen (person, at, door) AS (
    SELECT person, at, door FROM events INDEXED BY events_by_result WHERE {_WAY_IN} AND person IS NOT NULL
    UNION ALL
    SELECT reviews.person, events.at, door
    FROM reviews INDEXED BY reviews_by_time CROSS JOIN events ON id = event
    WHERE reviews.at >= :since AND verdict IN ('confirmed', 'enrolled') AND {_WAY_IN}
    UNION ALL
    SELECT id, NULL, NULL FROM people INDEXED BY people_by_end CROSS JOIN passes ON person = id
    WHERE ends >= :now AND starts <= :now AND NOT suspended
    UNION ALL
    SELECT person, NULL, NULL FROM roll_call_ticks WHERE at >= :ticks_since
), last_seen AS (SELECT person, max(at) AS at, door FROM seen GROUP BY person)
SELECT people.id AS person, people.name, people.staff_id, passes.person IS NOT NULL AS is_visitor,
    host.name AS host, last_seen.at AS entered_at, doors.name AS door,
    ticks.at AS ticked_at, ticks.actor AS ticked_by
FROM last_seen CROSS JOIN people ON people.id = last_seen.person
LEFT JOIN doors ON doors.id = last_seen.door
LEFT JOIN passes ON passes.person = people.id
LEFT JOIN people AS host ON host.id = passes.host
LEFT JOIN roll_call_ticks AS ticks
    ON ticks.person = people.id AND ticks.at >= max(:ticks_since, coalesce(last_seen.at, 0))
ORDER BY people.folded_name, people.id
"""


class Attendee(msgspec.Struct, frozen=True):
    person: int
    name: str
    staff_id: str | None
    is_visitor: int
    host: str | None
    entered_at: float | None  # None for someone whom no door has logged
    door: str | None
    ticked_at: float | None
    ticked_by: str | None


def attendees(store: Store, since: float, ticks_since: float, now: datetime) -> list[Attendee]:
    """Returns who came in, who has a valid pass, and who was ticked off. A later entry cancels a tick."""
    values = {"since": since, "ticks_since": ticks_since, "now": storable(now.replace(tzinfo=None))}
    return store.all(Attendee, _ATTENDEES, values)


def count_unnamed_entries(store: Store, since: float) -> int:
    sql = f"SELECT count(*) FROM events INDEXED BY events_by_result WHERE {_WAY_IN}"
    failed = "SELECT 1 FROM unlocks WHERE event = id AND lock = 'failed'"
    unnamed = f"person IS NULL AND reason != :test AND NOT EXISTS ({failed})"
    return int(store.value(f"{sql} AND {unnamed}", {"since": since, "test": Reason.LOCK_TEST}))


def last_emergency(store: Store, since: float) -> float | None:
    """Returns when an evacuation last began, or a fire contact last signalled."""
    sql = "SELECT max(at) FROM events INDEXED BY events_by_alarm WHERE alarm AND at >= ? AND reason IN (?, ?)"
    began: float | None = store.value(sql, [since, Reason.EVACUATION_BEGAN, Reason.FIRE_CONTACT])
    return began


def write_tick(store: Store, person: int, at: float, actor: str) -> None:
    store.execute("REPLACE INTO roll_call_ticks VALUES (?, ?, ?)", [person, at, actor])


def delete_ticks(store: Store, person: int | None) -> int:
    """With no person, it deletes all. Returns how many it deleted."""
    return store.execute("DELETE FROM roll_call_ticks WHERE person = coalesce(?, person)", [person]).rowcount
