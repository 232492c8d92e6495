"""Finds the entries of people who decline face recognition, and the pictures that may show them."""

from collections.abc import Collection

from shared.store.database import Store


def decliner_was_at(store: Store, door: int, since: float) -> bool:
    """Says whether such a person showed their badge or PIN there. A lost badge is in other hands."""
    sql = (
        "SELECT 1 FROM events INDEXED BY events_by_door CROSS JOIN people ON people.id = person"
        " WHERE door = ? AND at >= ? AND declines_face AND NOT alarm"
    )
    return bool(store.value(sql, [door, since]))


def drop_unknown_pictures(store: Store, door: int, since: float, events: Collection[int]) -> None:
    """Deletes the pictures of unknown faces that were seen at a door since then, or in these events."""
    store.execute(
        "DELETE FROM captures WHERE +person IS NULL AND event IN ("
        " SELECT id FROM events INDEXED BY events_by_door WHERE door = ?1 AND at >= ?2"
        " UNION SELECT event FROM repeats INDEXED BY repeats_by_time CROSS JOIN events ON id = event"
        " WHERE door = ?1 AND last_at >= ?2 UNION SELECT value FROM json_each(?3))",
        [door, since, str(list(events))],
    )
