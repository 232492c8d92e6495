import time

import msgspec
import pytest
from other_systems import log_event, status_of

from dashboard.screen.prompt import prompt_at
from shared.access.entries import CODE_SECONDS, GUARD_SECONDS
from shared.operations.doors import save_door
from shared.reasons import Reason, Result
from shared.store.log import events
from shared.store.site import doors

NOW = time.time()


def prompt(store, after=0.0, mode="normal", **status):
    door = msgspec.structs.replace(doors.get_door(store, 1), mode=mode)
    return prompt_at(store, door, status_of(store, **status), NOW + after)


def test_every_refusal_is_the_same_word_for_the_same_time(store):
    for number, reason in enumerate(sorted(set(Reason) - {Reason.MISSED, Reason.TOO_MANY_GUESSES})):
        log_event(store, Result.DENIED, reason, at=NOW + 10 * number)
        asked_nothing = reason in (Reason.TOO_BRIEF, Reason.UNKNOWN_DURING_UNLOCK)
        assert prompt(store, 10 * number + 2.9) == ("look" if asked_nothing else "refused")
        assert prompt(store, 10 * number + 3.1) == "look"


def test_a_refusal_merged_into_an_earlier_row_is_shown_again(store):
    first = log_event(store, Result.DENIED, Reason.UNKNOWN, at=NOW - 60)
    log_event(store, at=NOW - 1)
    events.add_repeat(store, first.id, NOW)
    assert prompt(store) == "refused"


@pytest.mark.parametrize(
    ("reason", "shown", "seconds"),
    [
        (Reason.CODE_NEEDED, "pin", CODE_SECONDS),
        (Reason.PIN_NEEDED, "pin-only", CODE_SECONDS),
        (Reason.LIVENESS_UNKNOWN, "pin", CODE_SECONDS),
        (Reason.FACE_NEEDED, "face", CODE_SECONDS),
        (Reason.GUARD_NEEDED, "guard", GUARD_SECONDS),
        (Reason.CALL, "guard", GUARD_SECONDS),
    ],
)
def test_a_request_stands_as_long_as_it_can_be_answered(store, reason, shown, seconds):
    log_event(store, Result.WAITING, reason, at=NOW)
    assert [prompt(store, after) for after in (0, seconds - 1, seconds + 1)] == [shown, shown, "look"]


def test_after_a_wrong_pin_or_another_persons_grant_it_asks_again(store):
    asked = log_event(store, Result.WAITING, Reason.CODE_NEEDED, at=NOW)
    log_event(store, Result.DENIED, Reason.WRONG_PIN, at=NOW + 1, follows=asked.id)
    assert [prompt(store, 2), prompt(store, 5)] == ["refused", "pin"]
    log_event(store, Result.GRANTED, Reason.MANUAL, at=NOW + 6)
    assert [prompt(store, 7), prompt(store, 10)] == ["welcome", "pin"]


def test_nobody_is_welcomed_through_a_lock_that_failed(store):
    events.note_lock_answer(store, log_event(store, at=NOW).id, "failed")
    assert prompt(store) == "down"


def test_a_door_that_only_watches_does_not_tell_who_is_enrolled(store):
    for result, reason in (Result.DENIED, Reason.UNKNOWN), (Result.RECOGNIZED, Reason.WATCH_ONLY):
        log_event(store, result, reason, at=NOW)
        assert prompt(store, mode="watch") == "look"


def test_another_door_shows_nothing_here(store):
    other = save_door(store, doors.Door(name="Back door"), "test")
    log_event(store, door=other.id, at=NOW)
    log_event(store, Result.WAITING, Reason.CALL, door=other.id, at=NOW)
    assert prompt(store) == "look"


def test_it_says_what_is_not_working(store):
    door, nodes_gone = doors.get_door(store, 1), msgspec.structs.replace(status_of(store), nodes={})
    assert [prompt_at(store, door, status, NOW) for status in (None, nodes_gone)] == ["down", "down"]
    assert prompt(store, fault="the log cannot be written") == "down"
    without_faces = msgspec.structs.replace(status_of(store), face_fault="a model is damaged")
    assert prompt_at(store, door, without_faces, NOW) == "no-camera"
    assert [prompt(store, camera=state) for state in ("frozen", "none", "moved")] == [
        "no-camera",
        "code",
        "look",
    ]
    assert prompt(store, lock="held") == "open"


def test_a_caller_in_view_is_not_refused_and_is_told_when_nobody_answers(store):
    call = log_event(store, Result.WAITING, Reason.CALL, at=NOW)
    log_event(store, Result.DENIED, Reason.UNKNOWN, at=NOW + 2)
    log_event(store, at=NOW + 10)
    assert [prompt(store, after) for after in (11, 14)] == ["welcome", "guard"]
    log_event(store, Result.DENIED, Reason.SLOWED, at=NOW + 20)
    assert prompt(store, 21) == "guard"
    log_event(store, Result.DENIED, Reason.MISSED, at=NOW + 91, follows=call.id)
    log_event(store, Result.DENIED, Reason.UNKNOWN, at=NOW + 92)
    assert [prompt(store, after) for after in (93, 100, 102)] == ["missed", "missed", "look"]
