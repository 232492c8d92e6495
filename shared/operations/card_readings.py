"""Enrols a card by showing it at a reader.

A stranger may show a card at that moment too, so it opens nothing until staff have confirmed it.
"""

import time
from typing import Literal

from msgspec.structs import replace

from shared.access.cards import CARD_LENGTHS, card_number
from shared.access.credentials import Credential
from shared.errors import NotFound, Refusal
from shared.operations.credentials import add_badge
from shared.store.database import Store
from shared.store.people import card_readings
from shared.store.people.card_readings import CardReading
from shared.store.people.people import get_person
from shared.store.site.doors import get_door

WAIT_SECONDS = 120
_CONFIRM_SECONDS = 900

ReadingState = Literal["waiting", "read", "expired"]


def reading_state(reading: CardReading, now: float) -> ReadingState:
    if not 0 <= now - reading.asked_at < (_CONFIRM_SECONDS if reading.card else WAIT_SECONDS):
        return "expired"
    return "read" if reading.card else "waiting"


def get_reading(store: Store, person: int) -> CardReading:
    if (reading := card_readings.reading_for(store, person)) is None:
        raise NotFound("no card is awaited for this person")
    return reading


def await_card(store: Store, person: int, door: int) -> CardReading:
    with store.write():
        reading = CardReading(get_person(store, person).id, get_door(store, door).id, time.time())
        other = card_readings.reading_at(store, door)
        if other and other.person != person and reading.asked_at - other.asked_at < WAIT_SECONDS:
            raise Refusal("a card for someone else is being read at that door: try again in two minutes")
        card_readings.write_reading(store, reading)
    return reading


def note_card(store: Store, door: int, shown: str, now: float) -> bool:
    """Keeps a card that nobody has, if staff are waiting for one at this door."""
    reading = card_readings.reading_at(store, door)
    if reading is None or reading_state(reading, now) != "waiting":
        return False
    card_readings.write_reading(
        store, replace(reading, read_at=now, card=card_number(shown).zfill(CARD_LENGTHS[0]))
    )
    return True


def give_read_card(store: Store, person: int, card: str, actor: str) -> Credential:
    """`card` is the number that staff saw, so that a card which was read since cannot take its place."""
    with store.write():
        reading = get_reading(store, person)
        if reading.card != card or reading_state(reading, time.time()) != "read":
            raise Refusal("that card is no longer waiting: show it at the reader again")
        card_readings.delete_reading(store, person)
        return add_badge(store, person, card, actor)


def cancel_reading(store: Store, person: int) -> None:
    with store.write():
        card_readings.delete_reading(store, person)
