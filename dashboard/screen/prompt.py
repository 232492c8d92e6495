"""What a door's screen shows. It is one word, so that a refusal cannot give its cause away."""

from typing import Literal

from shared.messages.staff import Status
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.integrations.screens import lately_at_door
from shared.store.log import events
from shared.store.log.events import Event
from shared.store.site.doors import Door, all_nodes

Prompt = Literal["look", "no-camera", "pin", "face", "guard", "welcome", "refused", "open", "down"]

SHOWN_SECONDS = 3.0

_ASKS_FOR: dict[Reason, Prompt] = {
    Reason.CODE_NEEDED: "pin",
    Reason.PIN_NEEDED: "pin",
    Reason.LIVENESS_UNKNOWN: "pin",
    Reason.FACE_NEEDED: "face",
    Reason.GUARD_NEEDED: "guard",
    Reason.CALL: "guard",
}
# A passer-by, or someone behind a person who was let in: neither has asked for anything.
_UNANSWERED = (Reason.TOO_BRIEF, Reason.UNKNOWN_DURING_UNLOCK)


def prompt_at(store: Store, door: Door, status: Status | None, now: float) -> Prompt:
    health = status.nodes.get(door.lock_node or "") if status else None
    if status is None or status.fault or health is None:
        return "down"
    if health.door and health.door.lock == "held":
        return "open"
    if prompt := _answer(store, door, now) or _request(store, door, now):
        return prompt
    cameras = [status.nodes[node.id].camera for node in all_nodes(store, door.id) if node.id in status.nodes]
    return "look" if {"starting", "working", "grey"}.intersection(cameras) else "no-camera"


def _answer(store: Store, door: Door, now: float) -> Prompt | None:
    """A door that only watches answers nobody, or its silence would tell who is enrolled."""
    if door.mode == "watch":
        return None
    for event in lately_at_door(store, door.id, now - SHOWN_SECONDS):
        if event.result is Result.WAITING:
            return None
        if event.result is Result.GRANTED:
            outcome = events.unlock_outcome(store, event.id)
            return "down" if outcome and outcome.lock == "failed" else "welcome"
        if event.result is Result.DENIED and event.reason not in _UNANSWERED:
            return "refused"
    return None


def _request(store: Store, door: Door, now: float) -> Prompt | None:
    waits = [wait for wait in events.open_waits(store, now) if wait.door == door.id and _current(wait, now)]
    if not waits:
        return None
    # Whoever was asked has no more need to answer once the door has opened.
    if any(later.result is Result.GRANTED for later in events.events_at_door(store, door.id, waits[-1].at)):
        return None
    return _ASKS_FOR[waits[-1].reason]


def _current(wait: Event, now: float) -> bool:
    return _ASKS_FOR[wait.reason] == "guard" or now - wait.at <= events.CODE_SECONDS
