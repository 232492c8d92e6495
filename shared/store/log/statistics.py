"""Counts what is in the log, for pages and metrics. Each query reads a bounded part of it."""

from collections import Counter

from shared.reasons import Reason
from shared.store.database import Store

RECENT_VISITS = 250
SECOND_TRY_SECONDS = 120
NEAR_MISS = 0.75  # of ω; a stranger who walks in ahead of someone they faintly resemble scores less
OFTEN = 2


def has_recognized_anyone(store: Store) -> bool:
    return bool(
        store.value(
            "SELECT 1 FROM events INDEXED BY events_by_person_result"
            " WHERE person IS NOT NULL AND result IN ('granted', 'recognized') LIMIT 1"
        )
    )


def often_refused(store: Store, limit: int = 10) -> list[tuple[int, int]]:
    """Counts each person's recent misses: unknown faces that staff named, or that got in just after."""
    recent = {"recent": RECENT_VISITS, "unknown": Reason.UNKNOWN, "tie": Reason.TIE}
    got_in = store.execute(
        "SELECT id, candidate FROM (SELECT id, at, door, reason, candidate, score, omega FROM events"
        " WHERE result = 'denied' ORDER BY at DESC LIMIT :recent) AS miss WHERE reason IN (:unknown, :tie)"
        " AND score > :near * omega"
        " AND EXISTS (SELECT 1 FROM events INDEXED BY events_by_person_door WHERE person = miss.candidate"
        " AND door = miss.door AND at BETWEEN miss.at AND miss.at + :soon)",
        {**recent, "soon": SECOND_TRY_SECONDS, "near": NEAR_MISS},
    ).fetchall()
    reviewed = store.execute(
        "SELECT id, CASE verdict WHEN 'confirmed' THEN review.person END"
        " FROM (SELECT * FROM reviews ORDER BY at DESC LIMIT :recent) AS review"
        " CROSS JOIN events ON id = event WHERE reason IN (:unknown, :tie) AND verdict != 'dismissed'",
        recent,
    ).fetchall()
    misses = Counter(filter(None, dict(got_in + reviewed).values()))
    return [(person, count) for person, count in misses.most_common(limit) if count >= OFTEN]


def open_alarms_by_door(store: Store) -> dict[int | None, int]:
    return dict(
        store.execute(
            "SELECT door, count(*) FROM alarms INDEXED BY alarms_open CROSS JOIN events ON id = event"
            " WHERE acknowledged_at IS NULL GROUP BY door"
        )
    )


def events_by_door_and_result(store: Store, after: int, through: int) -> dict[tuple[int | None, str], int]:
    sql = "SELECT door, result, count(*) FROM events NOT INDEXED WHERE id > ? AND id <= ? GROUP BY 1, 2"
    return {(door, result): count for door, result, count in store.execute(sql, [after, through])}
