"""How many alarms wait for someone."""

from shared.store.database import Store


def open_alarms_by_door(store: Store) -> dict[int | None, int]:
    return dict(
        store.execute(
            "SELECT door, count(*) FROM alarms INDEXED BY alarms_open CROSS JOIN events ON id = event"
            " WHERE acknowledged_at IS NULL GROUP BY door"
        )
    )
