"""Counts from the log."""

from shared.store.database import Store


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
