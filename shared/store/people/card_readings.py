"""Cards that staff wait for at a door's reader."""

import msgspec

from shared.store.database import Store, columns_of


class CardReading(msgspec.Struct, frozen=True):
    person: int
    door: int
    asked_at: float
    read_at: float | None = None
    card: str | None = None


def reading_for(store: Store, person: int) -> CardReading | None:
    return store.first(CardReading, "SELECT * FROM card_readings WHERE person = ?", [person])


def reading_at(store: Store, door: int) -> CardReading | None:
    return store.first(CardReading, "SELECT * FROM card_readings WHERE door = ?", [door])


def write_reading(store: Store, reading: CardReading) -> None:
    """Replaces the person's earlier one, and the door's."""
    store.execute("DELETE FROM card_readings WHERE person = ? OR door = ?", [reading.person, reading.door])
    store.insert("card_readings", columns_of(reading))


def delete_reading(store: Store, person: int) -> None:
    store.execute("DELETE FROM card_readings WHERE person = ?", [person])
