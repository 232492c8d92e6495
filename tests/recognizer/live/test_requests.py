import sys
from datetime import datetime

import pytest
from enrolled import change
from msgspec.structs import replace
from sites import KNOWN, STRANGER, wait_for

from recognizer.live import visits
from recognizer.live.roster import Roster
from shared.access import entries
from shared.access.entries import GUARD_SECONDS, State
from shared.errors import Refusal
from shared.messages.node import Signal, Unlock
from shared.messages.staff import Answer, Call, Decided, EnterCode, Retrain, TrainingStarted, UnlockDoor
from shared.operations.cameras import revoke_node
from shared.operations.doors import add_door
from shared.operations.lockdown import begin_lockdown
from shared.operations.people import add_person
from shared.reasons import Reason, Result
from shared.store.log import events
from shared.store.log.entries import entry_states, open_entries
from shared.store.log.reviews import unconfirmed_grants
from shared.store.maintenance import clock
from shared.store.people import people
from shared.store.people.credentials import digests_for
from shared.store.site import models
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
    begin_lockdown(site.home, None, "test")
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


def test_a_grant_after_a_code_or_an_approval_has_the_picture_and_score_of_the_face(site, anne):
    site.change_door(mode="face-and-code")
    first = site.visit(KNOWN)
    enter(site, "pin", "000111"), enter(site, "pin", PIN)
    site.change_door(mode="guard")
    second = site.visit(KNOWN)
    site.ask(Answer(second.id, True, "gina"), Decided)
    assert [event.reason for event in site.events()] == [
        Reason.CODE_NEEDED, Reason.WRONG_PIN, Reason.FACE_AND_CODE, Reason.GUARD_NEEDED, Reason.APPROVED,
    ]  # fmt: skip
    grants = unconfirmed_grants(site.store)[::-1]
    assert [(one.score, one.follows) for one in grants] == [(one.score, one.id) for one in (first, second)]
    assert events.find_capture(site.store, grants[0].id) == events.find_capture(site.store, first.id)


def test_an_unanswered_call_is_logged_as_missed_once_and_its_caller_is_not_refused_meanwhile(
    site, monkeypatch
):
    call = site.ask(Call(site.door.id), Decided).event
    site.enrol(KNOWN), site.visit(STRANGER), site.status()
    assert site.node.told(Signal) == [Signal("waiting")]
    monkeypatch.setattr(entries, "GUARD_SECONDS", 0.0)
    wait_for(lambda: site.events(Reason.MISSED))
    monkeypatch.undo()
    assert site.ask(Call(site.door.id), Decided).event != call
    assert [event.follows for event in site.events(Reason.MISSED)] == [call]
    assert entry_states(site.store, [call]) == {call: State.MISSED}


def test_a_step_that_the_lock_cannot_serve_can_be_tried_again(site):
    call = site.ask(Call(site.door.id), Decided).event
    lock_node = site.door.lock_node
    site.change_door(lock_node=None)
    assert site.ask(Answer(call, True, "gina"), Decided).reason is Reason.LOCK_OFFLINE
    site.change_door(lock_node=lock_node)
    assert site.ask(Answer(call, True, "gina"), Decided).reason is Reason.APPROVED


def test_a_face_from_a_camera_that_was_just_revoked_opens_nothing(site, anne, monkeypatch):
    second = site.add_node(site.door.id)
    monkeypatch.setattr(Roster, "follow_changes", lambda *_: None)  # the service has not heard of it yet
    revoke_node(site.store, second.id, "test")
    second.show(KNOWN)
    assert [event.reason for event in wait_for(site.events)] == [Reason.REVOKED]
    assert unlocks(site) == 0


def test_no_face_is_kept_from_the_entry_of_someone_who_declines_recognition(site, anne, decliner):
    other = site.add_node(add_door(site.store, "Back", "test").id)
    other.show(STRANGER)
    [elsewhere] = wait_for(site.events)
    before, known = site.visit(STRANGER), site.visit(KNOWN)
    assert enter(site, "badge", BADGE) is Reason.BADGE
    assert events.find_capture(site.store, before.id)

    assert enter(site, "badge", OTHER_BADGE) is Reason.BADGE
    after = site.visit(STRANGER)
    assert after.reason in (Reason.UNKNOWN, Reason.UNKNOWN_DURING_UNLOCK)
    assert site.store.column("SELECT event FROM captures") == [elsewhere.id, known.id]


def test_a_decliner_who_stood_in_view_for_long_before_their_badge_leaves_no_face(
    site, anne, decliner, monkeypatch
):
    monkeypatch.setattr(visits, "DECLINER_SECONDS", 0.0)
    track = site.node.show(STRANGER, leave=False)
    wait_for(lambda: site.node.show(STRANGER, 1, track, leave=False) and site.events())
    assert site.store.column("SELECT event FROM captures")
    enter(site, "pin", OTHER_PIN)
    assert site.store.column("SELECT event FROM captures") == []


def test_a_doubted_clock_admits_only_those_whose_access_does_not_depend_on_it(
    site, anne, decliner, monkeypatch
):
    change(site.store, decliner, ends=datetime(2999, 1, 1))  # noqa: DTZ001
    true = clock.read_clock
    clock.trust_clock(site.home)
    monkeypatch.setattr(
        clock, "read_clock", lambda: replace(true(), at=true().at - 86_400, synchronised=False)
    )
    assert [enter(site, "badge", OTHER_BADGE), enter(site, "badge", BADGE)] == [
        Reason.CLOCK_DOUBTED,
        Reason.BADGE,
    ]
