"""What a door's screen shows. It is one word, so that a refusal cannot give its cause away."""

from typing import Literal

from shared.access.entries import Entry, State
from shared.access.hints import Hint
from shared.messages.staff import Status
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.integrations.screens import lately_at_door
from shared.store.log import events
from shared.store.log.entries import open_entries
from shared.store.log.events import Event
from shared.store.site.doors import Door, all_nodes

Prompt = (
    Literal[
        "look", "code", "no-camera", "pin", "pin-only", "face", "guard", "missed", "welcome", "refused",
        "wait", "open", "down",
    ]
    | Hint
)  # fmt: skip

SHOWN_SECONDS = 3.0
MISSED_SECONDS = 10.0

_ASKS_FOR: dict[State, Prompt] = {
    State.NEEDS_CODE: "pin",
    State.NEEDS_PIN: "pin-only",
    State.IN_DOUBT: "pin",
    State.NEEDS_FACE: "face",
    State.NEEDS_GUARD: "guard",
    State.CALLING: "guard",
}
# A passer-by, or someone behind a person who was let in: neither has asked for anything.
_ASKED_NOTHING = (Reason.TOO_BRIEF, Reason.UNKNOWN_DURING_UNLOCK)
_GUESSES = (Reason.WRONG_PIN, Reason.WRONG_BADGE, Reason.TOO_MANY_GUESSES)


def prompt_at(store: Store, door: Door, status: Status | None, now: float) -> Prompt:
    health = status.nodes.get(door.lock_node or "") if status else None
    if status is None or status.fault or health is None:
        return "down"
    if health.door and health.door.lock == "held":
        return "open"
    if prompt := _about_people(store, door, now):
        return prompt
    nodes = all_nodes(store, door.id)
    cameras = {status.nodes[node.id].camera if node.id in status.nodes else "offline" for node in nodes}
    if cameras & {"starting", "working", "grey", "moved"} and not status.face_fault:
        return "look"
    return "code" if cameras == {"none"} else "no-camera"


def refusal_prompt(reason: Reason) -> Prompt:
    return "wait" if reason is Reason.TOO_MANY_GUESSES else "refused"


def _about_people(store: Store, door: Door, now: float) -> Prompt | None:
    """An answer is shown for a moment. Then the screen goes back to whoever is still waiting."""
    waiting = [one for one in open_entries(store, now) if one.door == door.id and one.state in _ASKS_FOR]
    lately = lately_at_door(store, door.id, now - MISSED_SECONDS)
    missed = any(event.reason is Reason.MISSED for event, _ in lately)
    # A door that only watches answers no face, or its silence would tell who is enrolled.
    for event, seen in lately if door.mode != "watch" else []:
        if event.result is Result.WAITING or now - seen > SHOWN_SECONDS:
            break
        if answer := _answer(store, event, someone_waits=bool(waiting) or missed):
            return answer
    return _request(waiting[-1]) if waiting else "missed" if missed else None


def _answer(store: Store, event: Event, someone_waits: bool) -> Prompt | None:
    if event.result is Result.GRANTED:
        outcome = events.unlock_outcome(store, event.id)
        return "down" if outcome and outcome.lock == "failed" else "welcome"
    if event.result is not Result.DENIED or event.reason in (*_ASKED_NOTHING, Reason.MISSED):
        return None
    # Whoever waits stands in view. A refusal of their face, or of another's, is no answer to them.
    if someone_waits and not event.follows and event.reason not in _GUESSES:
        return None
    return refusal_prompt(event.reason)


def _request(entry: Entry) -> Prompt:
    return entry.hint or _ASKS_FOR[entry.state]
