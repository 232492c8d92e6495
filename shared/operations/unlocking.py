"""What staff and readers ask of a door through the recognizer. An unlock counts once the relay confirms."""

import time

from shared.access.credentials import CodeKind
from shared.access.guesses import any_limit_reached
from shared.errors import Refusal
from shared.messages.health import DoorState
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import Answer, Decided, EnterCode, GetStatus, Status, UnlockDoor
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import audit, entries, events
from shared.store.log.event_search import events_following
from shared.store.people.credentials import digests_for
from shared.store.site.doors import Door, get_door

ANSWER_SECONDS = 12.0  # by then the recognizer has given up on a silent node
CONTACT_SECONDS = 4.0  # after the door is secure again
POLL_SECONDS = 0.02


class NotUnlocked(Refusal):
    """The rules denied an unlock, or the lock failed. Pages and the API answer 409."""


def unlock_door(store: Store, recognizer: RecognizerClient, door: Door, actor: str) -> int:
    """Returns the grant's event."""
    return _confirmed(store, door, recognizer.ask(UnlockDoor(door.id, actor), Decided))


def pulse_lock(store: Store, recognizer: RecognizerClient, door: Door, actor: str) -> int:
    """Tests the lock, and returns the grant's event."""
    state = door_state(recognizer.ask(GetStatus(), Status), door) if door.wiring.travel else None
    if state and state.lock == "unlocked":
        raise NotUnlocked(f"{door.name} is still moving, so it would get no pulse: try again in a moment")
    return _confirmed(store, door, recognizer.ask(UnlockDoor(door.id, actor, test=True), Decided))


def answer_call(store: Store, recognizer: RecognizerClient, call: int, approve: bool, actor: str) -> Door:
    """Lets in or refuses whoever waits for a guard. Returns their door."""
    event = events.find_event(store, call)
    if event is None or event.door is None:
        raise Refusal("there is no such call")
    door = get_door(store, event.door)
    decided = recognizer.ask(Answer(call, approve, actor), Decided)
    if approve:
        _confirmed(store, door, decided)
    return door


def present_code(
    store: Store, recognizer: RecognizerClient, door: Door, kind: CodeKind, value: str, actor: str
) -> Decided:
    """Shows a badge or PIN as if at the door's own reader."""
    card = value if kind == "badge" else ""
    code = EnterCode(
        door.id, kind, digests_for(store.home, kind, value), reader=actor, actor=actor, card=card
    )
    return recognizer.ask(code, Decided)


def is_limiting_guesses(store: Store, door: int) -> bool:
    now = time.time()
    return any_limit_reached(entries.guesses_at(store, door, now), now)


def lift_guess_limit(store: Store, door: Door, actor: str) -> None:
    """Forgets the door's wrong PINs and badges, which ends every pause and block there."""
    with store.write():
        if count := entries.clear_guesses(store, door.id):
            detail = f"wrong PINs and badges counted: from {count} to 0"
            audit.record(store, actor, "lifted the guess limit", "door", door.id, detail, name=door.name)


def was_opened(store: Store, door: Door, grant: int) -> bool | None:
    """Waits until the contact says whether the door was opened. Returns None if it has none, or is silent."""
    deadline = time.monotonic() + door.wiring.open_seconds + CONTACT_SECONDS
    while door.wiring.contact and time.monotonic() < deadline:
        if (outcome := events.unlock_outcome(store, grant)) and outcome.opened is not None:
            return outcome.opened
        time.sleep(POLL_SECONDS)
    return None


def unlocked_in_words(door: Door) -> str:
    if door.wiring.real_lock:
        return f"{door.name} was unlocked: the relay confirmed the pulse."
    return f"{door.name} was unlocked, but no lock is wired."


def door_state(status: Status, door: Door) -> DoorState | None:
    """Returns None while the lock's node is offline."""
    health = status.nodes.get(door.lock_node or "")
    return health.door if health else None


def _confirmed(store: Store, door: Door, decided: Decided) -> int:
    if decided.result is not Result.GRANTED:
        raise NotUnlocked(f"{door.name} stays locked: {decided.reason}")
    deadline = time.monotonic() + ANSWER_SECONDS
    while (outcome := events.unlock_outcome(store, decided.event)) and outcome.lock == "sent":
        if time.monotonic() > deadline:
            break
        time.sleep(POLL_SECONDS)
    if outcome and outcome.lock == "unlocked":
        return decided.event
    alarms = (alarm for alarm in events_following(store, decided.event) if alarm.reason is Reason.LOCK_SILENT)
    cause = next((alarm.rule for alarm in alarms), "no answer came")
    raise NotUnlocked(f"the lock of {door.name} failed: {cause}")
