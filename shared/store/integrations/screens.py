"""Door screens: each is paired to one door by a code that works once."""

import time

import msgspec

from shared.store.database import Store
from shared.store.integrations.tokens import digest_of
from shared.store.log.event_search import events_by_id
from shared.store.log.events import Event

_AT_A_DOOR = "SELECT * FROM screens WHERE door IN (SELECT id FROM doors WHERE NOT removed)"


class Screen(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str
    door: int
    pair_by: float | None
    language: str = ""  # empty for the tablet's own

    @property
    def state(self) -> str:
        if self.pair_by is None:
            return "paired"
        return "waiting to be paired" if time.time() < self.pair_by else "link expired"


def all_screens(store: Store) -> list[Screen]:
    return store.all(Screen, f"{_AT_A_DOOR} ORDER BY id")


def unpaired_screen(store: Store, digest: bytes) -> Screen | None:
    return store.first(Screen, f"{_AT_A_DOOR} AND digest = ? AND pair_by > ?", [digest, time.time()])


def screen_for(store: Store, secret: str) -> Screen | None:
    return store.first(Screen, f"{_AT_A_DOOR} AND digest = ? AND pair_by IS NULL", [digest_of(secret)])


def lately_at_door(store: Store, door: int, since: float) -> list[tuple[Event, float]]:
    """Returns events with when they were seen, newest first. A merged refusal counts from its last repeat."""
    rows = store.execute(
        "SELECT id, at AS seen FROM events INDEXED BY events_by_door WHERE door = ?1 AND at >= ?2 UNION ALL"
        " SELECT id, last_at FROM repeats INDEXED BY repeats_by_time CROSS JOIN events ON id = event"
        " WHERE door = ?1 AND last_at >= ?2 ORDER BY seen DESC",
        [door, since],
    ).fetchall()
    found = {event.id: event for event in events_by_id(store, [event for event, _ in rows])}
    return [(found[event], seen) for event, seen in rows]
