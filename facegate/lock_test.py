"""Pulses a door's lock through the recognizer, and follows what comes of it in the log."""

import time

from shared.errors import Refusal
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import Decided, GetStatus, Status, UnlockDoor
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import events
from shared.store.log.events import UnlockOutcome
from shared.store.site.doors import Door
from shared.unlocking import expect_grant

ANSWER_SECONDS = 12.0  # by then the recognizer has given up on a silent node
CONTACT_SECONDS = 4.0  # after the door is secure again


def pulse_lock(store: Store, door: Door, actor: str) -> UnlockOutcome:
    """The outcome of a pulse that the relay confirmed. Anything else is a refusal with its cause."""
    with RecognizerClient(store.home) as recognizer_client:
        if door.wiring.travel and _is_open(recognizer_client.ask(GetStatus(), Status), door):
            raise Refusal(f"{door.name} is still moving, so it would get no pulse: try again in a moment")
        decided = recognizer_client.ask(UnlockDoor(door.id, actor, test=True), Decided)
    expect_grant(decided, door.name)

    began = time.monotonic()
    while True:
        outcome, waited = events.unlock_outcome(store, decided.event), time.monotonic() - began
        assert outcome is not None
        if outcome.lock == "unlocked":
            silent = waited > door.wiring.open_seconds + CONTACT_SECONDS
            if not door.wiring.contact or outcome.opened is not None or silent:
                return outcome
        elif outcome.lock == "failed" or waited > ANSWER_SECONDS:
            raise Refusal(f"the lock of {door.name} failed: {_cause(store, decided.event)}")
        time.sleep(0.05)


def _is_open(status: Status, door: Door) -> bool:
    health = status.nodes.get(door.lock_node or "")
    return bool(health and health.door and health.door.lock == "unlocked")


def _cause(store: Store, grant: int) -> str:
    alarms = (event for event in events.events_after(store, grant) if event.reason is Reason.LOCK_SILENT)
    return next((alarm.rule for alarm in alarms if alarm.follows == grant), "no answer came")
