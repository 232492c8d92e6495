"""Doors that staff hold unlocked."""

import msgspec

from shared.store.database import Store, columns_of


class StaffHold(msgspec.Struct, frozen=True, kw_only=True):
    door: int
    actor: str
    since: float
    until: float | None  # None in an evacuation, which lasts until staff end it


def staff_holds(store: Store, now: float) -> dict[int, StaffHold]:
    """Returns the holds that have not run out, by door."""
    sql = (
        "SELECT holds.* FROM holds JOIN doors ON id = door"
        " WHERE NOT removed AND (until IS NULL OR ? BETWEEN since - 1 AND until)"
    )
    return {hold.door: hold for hold in store.each(StaffHold, sql, [now])}


def save_hold(store: Store, hold: StaffHold) -> None:
    remove_holds(store, hold.door)
    store.insert("holds", columns_of(hold))


def remove_holds(store: Store, door: int | None) -> None:
    """With no door, it removes those of all doors."""
    store.execute("DELETE FROM holds WHERE door = coalesce(?, door)", [door])
