"""Door screens: each is paired to one door by a code that works once."""

import secrets
import time

import msgspec
from msgspec.structs import replace

from shared.errors import Refusal
from shared.store.database import Store, columns_of
from shared.store.integrations.tokens import digest_of
from shared.store.log import audit
from shared.store.log.event_search import events_by_id
from shared.store.log.events import Event
from shared.store.names import unused_name
from shared.store.site.doors import get_door

PAIRING_SECONDS = 3600
# Sixteen of these, none of which looks like another, are 78 bits that can be typed on a tablet.
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"

_AT_A_DOOR = "SELECT * FROM screens WHERE door IN (SELECT id FROM doors WHERE NOT removed)"


class Screen(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str
    door: int
    pair_by: float | None

    @property
    def state(self) -> str:
        if self.pair_by is None:
            return "paired"
        return "waiting to be paired" if time.time() < self.pair_by else "link expired"


def all_screens(store: Store) -> list[Screen]:
    return store.all(Screen, f"{_AT_A_DOOR} ORDER BY id")


def add_screen(store: Store, door: int, name: str, actor: str) -> tuple[Screen, str]:
    """The screen, and its pairing code. With no name it is named after its door."""
    code = "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(4))
    with store.write():
        door_name, others = get_door(store, door).name, all_screens(store)
        numbered = (f"{door_name[:180]} screen {number}" for number in range(1, len(others) + 2))
        name = name.strip() or next(free for free in numbered if free not in [one.name for one in others])
        screen = Screen(name=name, door=door, pair_by=time.time() + PAIRING_SECONDS)
        screen = replace(screen, name=unused_name(screen, others, "screen"))
        row = {**columns_of(screen, "id"), "digest": _code_digest(code)}
        screen = replace(screen, id=store.insert("screens", row))
        audit.record(store, actor, "added", "screen", screen.id, f"door {door}")
    return screen, code


def pair_screen(store: Store, code: str) -> str:
    """Uses the code up, and gives the secret that the screen keeps as its cookie."""
    unpaired = f"{_AT_A_DOOR} AND digest = ? AND pair_by > ?"
    wanted = [_code_digest(code), time.time()]
    secret = secrets.token_urlsafe(32)
    # Anyone may try a code, so a wrong one must not take the write lock that doors need.
    if store.first(Screen, unpaired, wanted):
        with store.write():
            if screen := store.first(Screen, unpaired, wanted):
                store.update("screens", screen.id, {"pair_by": None, "digest": digest_of(secret)})
                audit.record(store, f"screen {screen.id}", "paired", "screen", screen.id)
                return secret
    raise Refusal("that code is wrong, used or expired: ask the administrator for a new one")


def screen_for(store: Store, secret: str) -> Screen | None:
    return store.first(Screen, f"{_AT_A_DOOR} AND digest = ? AND pair_by IS NULL", [digest_of(secret)])


def revoke_screen(store: Store, screen: int, actor: str) -> None:
    with store.write():
        if not store.execute("DELETE FROM screens WHERE id = ?", [screen]).rowcount:
            raise Refusal("there is no such screen")
        audit.record(store, actor, "revoked", "screen", screen)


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


def _code_digest(typed: str) -> bytes:
    return digest_of("".join(filter(str.isalnum, typed.upper())))
