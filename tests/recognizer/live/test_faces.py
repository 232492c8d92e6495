import sqlite3
import time

from dashboards import signed_in
from enrolled import change
from msgspec.structs import replace
from other_systems import app_for
from sites import KNOWN, STRANGER, orl_face, wait_for

from recognizer.live import reports, visits
from recognizer.site import Recognition
from shared.messages.node import Face, Signal, Unlock, Verdict
from shared.operations.cameras import revoke_node
from shared.operations.credentials import add_badge
from shared.operations.doors import save_door
from shared.operations.lockdown import begin_lockdown, end_lockdown
from shared.operations.settings import change_site
from shared.operations.unlocking import present_code
from shared.reasons import Reason, Result
from shared.store.log import chain, events
from shared.store.people import samples
from shared.store.site import doors


def test_a_known_face_is_logged_with_its_evidence_and_then_unlocks(site, anne):
    event = site.visit(KNOWN)
    assert (event.result, event.reason, event.person) == (
        Result.GRANTED,
        Reason.FACE_WITHOUT_LIVENESS,
        anne.id,
    )
    assert event.score >= event.omega
    assert event.evidence.frames > 1
    assert event.evidence.strongest_rule
    assert not event.assured
    assert events.find_capture(site.store, event.id)
    wait_for(lambda: events.unlock_outcome(site.store, event.id).lock == "unlocked")
    assert site.node.told(Unlock) == [Unlock(event.id, assured=False)]
    assert list(chain.breaks(site.store, "events")) == []


def test_a_stranger_is_denied_and_their_repeats_are_merged_slowed_and_reported(site, anne):
    event = site.visit(STRANGER)
    assert (event.result, event.reason, event.person) == (Result.DENIED, Reason.UNKNOWN, None)
    for _ in range(12):
        site.node.show(STRANGER)
    assert [one.reason for one in site.events()] == [Reason.UNKNOWN, Reason.SLOWED, Reason.REPEATED_FAILURES]
    assert site.events(Reason.REPEATED_FAILURES)[0].alarm
    assert site.node.told(Signal)
    assert not site.node.told(Unlock)

    track = site.node.show(KNOWN, leave=False)
    wait_for(lambda: site.node.show(KNOWN, 1, track, leave=False) and site.node.told(Unlock))


def test_one_frame_opens_nothing(site, anne):
    site.node.show(KNOWN, frames=1)
    assert wait_for(site.events)[0].reason is Reason.TOO_BRIEF
    assert not site.node.told(Unlock)


def test_stale_and_unusable_faces_are_counted_and_decide_nothing(site, anne):
    crop = orl_face(*KNOWN).crop
    for track in range(4):
        site.node.channel.send(Face(track, crop, waited=5.0))
    site.node.channel.send(Face(9, replace(crop, grey=b"cut short")))
    wait_for(lambda: [site.status().counts.get(cause) for cause in ("stale", "unusable")] == [4, 1])
    assert not site.node.told(Verdict)
    assert site.visit(KNOWN).result is Result.GRANTED


def test_a_suspension_takes_effect_in_the_middle_of_a_visit(site, anne):
    track = site.node.show(KNOWN, frames=2, leave=False)
    change(site.store, anne, suspended=True)
    site.node.show(KNOWN, track=track)
    assert [event.reason for event in wait_for(site.events)] == [Reason.SUSPENDED]
    assert not site.node.told(Unlock)


def test_faces_that_could_not_be_judged_leave_a_reason(site, monkeypatch):
    monkeypatch.setattr(visits, "UNJUDGED_SECONDS", 0.1)
    site.node.channel.send(Face(1, orl_face(*KNOWN).crop, waited=5.0))
    [event] = wait_for(site.events)
    assert (event.result, event.reason, event.node) == (Result.DENIED, Reason.TOO_LATE, site.node.id)


def test_removed_photos_open_nothing_while_the_gallery_lags(site, anne, monkeypatch):
    monkeypatch.setattr(Recognition, "refreshed", lambda recognition, _store: recognition)
    for sample in samples.samples_of(site.store, anne.id):
        samples.remove_sample(site.store, sample.id, "test")
    event = site.visit(KNOWN)
    assert (event.result, event.reason, event.person) == (Result.DENIED, Reason.UNKNOWN, None)


def test_a_visit_that_waits_for_an_erasure_to_commit_keeps_no_picture(site, anne):
    track = site.node.show(KNOWN, frames=2, leave=False)
    with site.store.write():
        site.store.delete("people", anne.id)
        site.node.channel.send(Face(track, orl_face(*KNOWN).crop))
        time.sleep(0.3)  # a slower machine only makes the test easier
    event = wait_for(site.events)[0]
    assert (event.result, events.find_capture(site.store, event.id)) == (Result.DENIED, None)


def test_lockdown_denies_at_once_and_reaches_the_node(site, anne):
    begin_lockdown(site.home, site.door.id, "test")
    assert site.visit(KNOWN).reason is Reason.LOCKDOWN
    wait_for(lambda: site.node.settings.lockdown)
    end_lockdown(site.store, None, "test")
    assert site.visit(KNOWN).result is Result.GRANTED


def test_a_held_write_lock_denies_and_the_denial_is_logged_afterwards(site, anne):
    other = sqlite3.connect(site.home.database_file, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    site.node.show(KNOWN, frames=3)
    wait_for(lambda: "cannot be written" in site.status().fault)
    assert wait_for(lambda: site.node.told(Signal)) == [Signal("denied")]
    other.close()
    [event] = wait_for(site.events)
    assert (event.result, event.reason, event.person) == (Result.DENIED, Reason.NOT_LOGGED, anne.id)
    assert not site.node.told(Unlock)
    assert site.visit(KNOWN).result is Result.GRANTED


def test_a_lock_that_does_not_answer_raises_an_alarm_of_its_own(site, anne, monkeypatch):
    monkeypatch.setattr(reports, "ANSWER_SECONDS", 0.2)
    site.node.answers_unlocks = False
    grant = site.visit(KNOWN)
    [alarm] = wait_for(lambda: site.events(Reason.LOCK_SILENT))
    assert (alarm.alarm, alarm.follows) == (True, grant.id)


def test_a_second_camera_opens_the_lock_of_the_first_and_only_while_that_is_there(site, anne):
    second = site.add_node(site.door.id)
    assert second.settings.wiring is None
    second.show(KNOWN)
    wait_for(lambda: site.node.told(Unlock))
    revoke_node(site.store, site.node.id, "test")
    second.show(KNOWN)
    wait_for(lambda: site.events(Reason.LOCK_OFFLINE))
    assert not second.told(Unlock)


def test_a_door_added_later_admits_nobody(site, anne):
    node = site.add_node(save_door(site.store, doors.Door(name="Back"), "test").id)
    node.show(KNOWN)
    assert wait_for(site.events)[0].reason is Reason.NO_RULE
    assert not node.told(Unlock) + site.node.told(Unlock)


def test_an_unknown_face_during_an_unlock_is_flagged(site, anne):
    site.change_door(wiring=replace(site.door.wiring, pulse=60.0))
    site.visit(KNOWN)
    assert site.visit(STRANGER).reason is Reason.UNKNOWN_DURING_UNLOCK


def test_a_grant_from_before_the_clock_was_set_back_is_no_present_unlock(site, anne):
    ahead = events.Event(at=time.time() + 3600, door=site.door.id, result=Result.GRANTED, reason=Reason.FACE)
    events.add_event(site.store, ahead)
    assert site.visit(STRANGER).reason is Reason.UNKNOWN


def test_a_watching_door_logs_and_never_unlocks(site, anne):
    site.change_door(mode="watch")
    event = site.visit(KNOWN)
    assert (event.result, event.person, event.at <= time.time()) == (Result.RECOGNIZED, anne.id, True)
    assert not site.node.told(Unlock)


def test_brief_visits_by_different_faces_each_keep_their_picture(site, anne):
    for who in KNOWN, KNOWN, STRANGER:
        site.node.show(who, frames=1)
    wait_for(lambda: len(site.events(Reason.TOO_BRIEF)) == 2)
    assert len(set(site.store.column("SELECT crop FROM captures"))) == 2


def test_while_faces_cannot_be_recognized_a_badge_still_opens_and_staff_are_told_so(site, anne):
    add_badge(site.store, anne.id, "8099455", "test")
    change_site(site.store, "test", features_in_use="learned")  # and the models are not here
    status = wait_for(lambda: (found := site.status()).face_fault and found)
    assert (status.fault, status.has_fault) == ("", True)
    shown = present_code(site.store, site.recognizer_client, site.door, "badge", "8099455", "test")
    assert shown.result is Result.GRANTED
    guard = signed_in(app_for(site.home, status), site.store, "guard")
    assert "Badges and PINs still work" in guard.reads("/")
