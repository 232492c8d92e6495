import time

from sites import wait_for

from recognizer.live import roster
from shared.messages.node import Hold, Receipt, Report
from shared.messages.staff import Decided, UnlockDoor
from shared.reasons import Reason
from shared.schedules import Schedule, parse_hours
from shared.store import access, doors, events, lockdown
from shared.wiring import Camera


def report(node, *fields):
    before = len(node.told(Receipt))
    node.line.send(Report(*fields))
    wait_for(lambda: len(node.told(Receipt)) > before)


def test_a_report_is_logged_once_at_the_time_it_happened(site):
    earlier = time.time() - 600
    for _ in range(2):
        report(site.node, "a", "forced open", earlier)
    report(site.node, "b", "exit request", time.time() + 9999)
    forced, left = site.events()
    assert (forced.reason, forced.alarm, forced.at) == (Reason.FORCED_OPEN, True, earlier)
    assert (left.reason, left.alarm, left.at <= time.time()) == (Reason.EXIT_REQUEST, False, True)


def test_only_its_own_node_can_say_what_came_of_a_doors_grant(site):
    other = site.add_node(doors.save_door(site.store, doors.Door(name="Back"), "test").id)
    grant = site.ask(UnlockDoor(site.door.id, "gina"), Decided).event
    report(other, "a", "opened", None, grant)
    assert events.unlock_outcome(site.store, grant).opened is None
    report(site.node, "a", "not opened", None, grant)
    assert events.unlock_outcome(site.store, grant).opened is False


def test_a_schedule_holds_a_door_by_a_logged_lease_that_lockdown_ends(site):
    always = Schedule(name="Always", windows=parse_hours("daily 00:00-24:00"))
    site.change_door(unlocked_during=access.save_schedule(site.store, always, "test").id)
    assert 0 < wait_for(lambda: site.node.told(Hold))[0].seconds < 10
    assert [(event.reason, event.rule) for event in site.events()] == [(Reason.HELD_UNLOCKED, "Always")]
    lockdown.begin_lockdown(site.home, None, "test")
    wait_for(lambda: site.node.told(Hold)[-1] == Hold(0) and site.events(Reason.HOLD_ENDED))


def test_a_camera_that_fails_again_and_again_is_one_alarm(site):
    for state in ["frozen", "working", "frozen", "grey"]:
        site.node.camera = state
        wait_for(lambda state=state: site.status().nodes[site.node.id].camera == state)
    assert [(event.reason, event.alarm) for event in site.events()] == [
        (Reason.CAMERA_FROZEN, True), (Reason.CAMERA_WORKING, False), (Reason.CAMERA_GREY, False),
    ]  # fmt: skip


def test_a_silent_node_with_a_camera_raises_an_alarm(site, monkeypatch):
    silent = doors.save_node(site.store, doors.Node(door=site.door.id, name="x", camera=Camera("0")), "test")
    monkeypatch.setattr(roster, "MISSED_SECONDS", 0.1)
    assert [(event.reason, event.node) for event in wait_for(site.events)] == [
        (Reason.NODE_OFFLINE, silent.id)
    ]
