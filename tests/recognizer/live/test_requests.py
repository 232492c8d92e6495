import sys

import pytest
from enrolled import change
from sites import KNOWN, wait_for

from recognizer.live import visits
from shared.access.entries import GUARD_SECONDS
from shared.errors import Refusal
from shared.messages.node import Unlock
from shared.messages.staff import Answer, Call, Decided, EnterCode, Retrain, TrainingStarted, UnlockDoor
from shared.operations.people import add_person
from shared.reasons import Reason, Result
from shared.store.log import events
from shared.store.log.entries import open_entries
from shared.store.people import people
from shared.store.people.credentials import digests_for
from shared.store.site import lockdown, models
from shared.wiring import Wiring

PIN, BADGE, OTHER_PIN, OTHER_BADGE = "402817", "00A1B2", "991357", "77FF01"


def with_codes(site, person, pin, badge):
    return change(site.store, person, pin=pin, badge=badge)


@pytest.fixture
def anne(site, anne):
    return with_codes(site, anne, PIN, BADGE)


@pytest.fixture
def decliner(site):
    person = add_person(site.store, people.Person(name="Dora", declines_face=True), None, "test")
    return with_codes(site, person, OTHER_PIN, OTHER_BADGE)


def enter(site, kind, typed):
    return site.ask(EnterCode(site.door.id, kind, digests_for(site.home, kind, typed)), Decided).reason


def unlocks(site):
    """Checks that they are exactly the logged grants."""
    grants = [Unlock(event.id) for event in site.events() if event.result is Result.GRANTED]
    wait_for(lambda: site.node.told(Unlock) == grants)
    return len(grants)


def test_a_real_lock_asks_for_a_code_when_liveness_cannot_be_judged(site, anne):
    site.change_door(wiring=Wiring(lock="gpio", address="17"))
    assert site.visit(KNOWN).reason is Reason.LIVENESS_UNKNOWN
    assert [enter(site, "pin", typed) for typed in ("000111", PIN, PIN)] == [
        Reason.WRONG_PIN, Reason.FACE_AND_CODE, Reason.WRONG_PIN,
    ]  # fmt: skip
    assert unlocks(site) == 1


def test_someone_too_slow_to_the_handle_is_asked_for_their_code_again(site, anne, monkeypatch):
    monkeypatch.setattr(visits, "CODE_SECONDS", 600.0)
    site.change_door(mode="face-and-code", wiring=Wiring(pulse=0.2))
    track = site.node.show(KNOWN, leave=False)
    assert enter(site, "pin", PIN) is Reason.FACE_AND_CODE
    wait_for(lambda: site.node.show(KNOWN, 1, track, leave=False) and site.events(Reason.CODE_NEEDED)[1:])


def test_a_two_factor_door_takes_face_and_badge_in_either_order(site, anne, decliner):
    site.change_door(mode="face-and-code")
    assert site.visit(KNOWN).reason is Reason.CODE_NEEDED
    assert enter(site, "pin", OTHER_PIN) is Reason.WRONG_PIN
    assert enter(site, "badge", BADGE.lower()) is Reason.FACE_AND_CODE
    assert enter(site, "badge", BADGE) is Reason.FACE_NEEDED
    assert site.visit(KNOWN).reason is Reason.FACE_AND_CODE
    assert unlocks(site) == 2


def test_someone_who_declines_the_face_gets_in_by_badge_or_pin(site, decliner):
    assert [enter(site, "pin", OTHER_PIN), enter(site, "badge", OTHER_BADGE)] == [Reason.PIN, Reason.BADGE]
    site.change_door(mode="face-and-code")
    assert [enter(site, "badge", OTHER_BADGE), enter(site, "pin", OTHER_PIN)] == [
        Reason.PIN_NEEDED, Reason.BADGE_AND_PIN,
    ]  # fmt: skip
    assert unlocks(site) == 3


def test_guessing_ends_in_an_alarm_and_leaves_the_other_ways_in(site, anne, decliner):
    site.change_door(wiring=Wiring(lock="gpio", address="17"))
    guesses = [enter(site, "pin", typed) for typed in ["111222"] * 6 + [OTHER_PIN]]
    assert guesses == [Reason.WRONG_PIN] * 5 + [Reason.TOO_MANY_GUESSES] * 2
    assert [event.alarm for event in site.events(Reason.TOO_MANY_GUESSES)] == [True]
    assert enter(site, "badge", OTHER_BADGE) is Reason.BADGE
    site.visit(KNOWN)
    assert enter(site, "pin", PIN) is Reason.FACE_AND_CODE


def test_a_known_face_gets_five_guesses_at_its_pin(site, anne):
    site.change_door(mode="face-and-code")
    site.visit(KNOWN)
    assert [enter(site, "pin", typed) for typed in ["111222"] * 5 + [PIN]][-1] is Reason.TOO_MANY_GUESSES
    assert unlocks(site) == 0


def test_a_guards_approval_counts_once_and_the_rules_are_checked_again(site, anne):
    site.change_door(mode="guard")
    site.visit(KNOWN)
    wait = site.visit(KNOWN)
    assert [entry.id for entry in open_entries(site.store, wait.at)] == [wait.id]
    assert site.ask(Answer(wait.id, True, "gina"), Decided).reason is Reason.APPROVED
    with pytest.raises(Refusal, match="answered already"):
        site.ask(Answer(wait.id, True, "gina"), Decided)

    wait = site.visit(KNOWN)
    change(site.store, anne, suspended=True)
    assert site.ask(Answer(wait.id, True, "gina"), Decided).reason is Reason.SUSPENDED
    assert unlocks(site) == 1


def test_a_call_is_one_card_that_can_be_refused_or_expire(site):
    call = site.ask(Call(site.door.id), Decided)
    assert site.ask(Call(site.door.id), Decided) == call
    called = events.find_event(site.store, call.event).at
    assert open_entries(site.store, called + GUARD_SECONDS + 1) == []
    assert site.ask(Answer(call.event, False, "gina"), Decided).reason is Reason.REFUSED
    assert open_entries(site.store, called) == []
    assert unlocks(site) == 0


def test_staff_unlock_under_their_name_except_in_lockdown_or_watch_mode(site):
    unlock = UnlockDoor(site.door.id, "gina")
    assert events.find_event(site.store, site.ask(unlock, Decided).event).actor == "gina"
    site.change_door(mode="watch")
    assert site.ask(unlock, Decided).reason is Reason.WATCH_ONLY
    lockdown.begin_lockdown(site.home, None, "test")
    assert site.ask(unlock, Decided).reason is Reason.LOCKDOWN
    with pytest.raises(Refusal, match="no such door"):
        site.ask(UnlockDoor(99, "gina"), Decided)
    assert unlocks(site) == 1


def test_retraining_runs_once_at_a_time_while_the_door_works(site, anne):
    site.ask(Retrain("gina"), TrainingStarted)
    with pytest.raises(Refusal, match="already running"):
        site.ask(Retrain("gina"), TrainingStarted)
    assert site.visit(KNOWN).result is Result.GRANTED
    wait_for(lambda: models.unfinished_run(site.store) is None, seconds=300)
    [run] = models.training_runs(site.store)
    assert (run.state, run.actor, run.progress) == ("kept", "gina", 1.0)


def test_training_that_cannot_start_is_refused_and_stops_no_door(site, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(site.home.path / "removed by an upgrade"))
    with pytest.raises(Refusal, match="cannot be started"):
        site.ask(Retrain("gina"), TrainingStarted)
    assert site.ask(UnlockDoor(site.door.id, "gina"), Decided).result is Result.GRANTED


def test_a_run_whose_process_died_is_marked_failed(site):
    models.add_run(site.store, "anfis", "test")
    wait_for(lambda: models.training_runs(site.store)[0].state == "failed")
