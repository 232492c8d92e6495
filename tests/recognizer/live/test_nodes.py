import sqlite3
import time

from msgspec.structs import replace
from sites import STRANGER, RunningSite, wait_for

from recognizer.live import holds, reports, roster
from shared.messages.health import DoorState
from shared.messages.node import Hold, Receipt, Report
from shared.messages.staff import Decided, UnlockDoor
from shared.operations.cameras import save_node
from shared.operations.doors import remove_door, save_door
from shared.operations.lockdown import begin_lockdown
from shared.operations.schedules import add_schedule
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import events
from shared.store.site import doors
from shared.wiring import Camera, Wiring


def report(node, *fields):
    before = len(node.told(Receipt))
    node.channel.send(Report(*fields))
    wait_for(lambda: len(node.told(Receipt)) > before)


def hold_unlocked(site):
    site.change_door(unlocked_during=add_schedule(site.store, "Always", "daily 00:00-24:00", "test").id)
    return wait_for(lambda: site.node.told(Hold))[0]


def test_a_report_is_logged_once_at_the_time_it_happened(site):
    earlier = time.time() - 600
    for _ in range(2):
        report(site.node, "a", "forced open", earlier)
    report(site.node, "b", "exit request", time.time() + 9999)
    forced, left = site.events()
    assert (forced.reason, forced.alarm, forced.at) == (Reason.FORCED_OPEN, True, earlier)
    assert (left.reason, left.alarm, left.at <= time.time()) == (Reason.EXIT_REQUEST, False, True)


def test_a_chattering_contact_is_logged_at_a_limited_rate_and_ends_on_its_true_state(site, monkeypatch):
    monkeypatch.setattr(reports, "REPORTS_AT_ONCE", 3)
    monkeypatch.setattr(reports, "SECONDS_PER_REPORT", 1000.0)
    for number in range(3):
        report(site.node, str(number), ["forced open", "shut"][number % 2], None)
    site.node.channel.send(Report("3", "shut", None))
    report(site.node, "outcome", "opened", None)
    assert Receipt("3") not in site.node.told(Receipt)
    monkeypatch.setattr(reports, "REPORTS_AT_ONCE", 4)
    report(site.node, "3", "shut", None)
    assert [event.reason for event in site.events()] == [Reason.FORCED_OPEN, Reason.SHUT] * 2


def test_reports_that_meet_a_locked_database_hold_up_nothing_and_get_no_receipt(site):
    other = sqlite3.connect(site.home.database_file, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    for number in range(100):  # a second's wait for each would outlast the patience of `status`
        site.node.channel.send(Report(str(number), "shut", None))
    site.node.camera = "grey"
    wait_for(lambda: site.status().nodes[site.node.id].camera == "grey")
    assert not site.node.told(Receipt)
    other.close()
    assert [event.reason for event in wait_for(site.events)] == [Reason.CAMERA_GREY]


def test_only_its_own_node_can_say_what_came_of_a_doors_grant(site):
    other = site.add_node(save_door(site.store, doors.Door(name="Back"), "test").id)
    grant = site.ask(UnlockDoor(site.door.id, "gina"), Decided).event
    report(other, "a", "opened", None, grant)
    assert events.unlock_outcome(site.store, grant).opened is None
    report(site.node, "a", "not opened", None, grant)
    assert events.unlock_outcome(site.store, grant).opened is False


def test_a_schedule_holds_a_door_by_a_logged_lease_that_lockdown_ends(site):
    assert 0 < hold_unlocked(site).seconds < 10
    assert [(event.reason, event.rule) for event in site.events()] == [(Reason.HELD_UNLOCKED, "Always")]
    begin_lockdown(site.home, None, "test")
    wait_for(lambda: site.node.told(Hold)[-1] == Hold(0) and site.events(Reason.HOLD_ENDED))


def test_a_hold_is_logged_as_ended_when_its_door_is_removed(site):
    hold_unlocked(site)
    remove_door(site.store, site.door.id, "test")
    assert wait_for(lambda: site.events(Reason.HOLD_ENDED))[0].door == site.door.id


def test_stopping_logs_the_end_of_holds_and_the_visits_under_way(tmp_path):
    with RunningSite(tmp_path) as site:
        hold_unlocked(site)
        site.node.show(STRANGER, frames=1, leave=False)
    with Store(site.home) as store:
        reasons = {event.reason for event in events.events_after(store, 0)}
    assert reasons == {Reason.HELD_UNLOCKED, Reason.HOLD_ENDED, Reason.TOO_BRIEF}


def test_each_change_of_a_cameras_state_has_its_own_row(site):
    for state in ["frozen", "working", "frozen", "working", "grey"]:
        site.node.camera = state
        wait_for(lambda state=state: site.status().nodes[site.node.id].camera == state)
    assert [(event.reason, event.alarm) for event in site.events()] == [
        *[(Reason.CAMERA_FROZEN, True), (Reason.CAMERA_WORKING, False)] * 2, (Reason.CAMERA_GREY, False),
    ]  # fmt: skip


def test_a_silent_node_with_a_camera_raises_an_alarm(site, monkeypatch):
    silent = save_node(site.store, doors.Node(door=site.door.id, name="x", camera=Camera("0")), "test")
    monkeypatch.setattr(roster, "MISSED_SECONDS", 0.1)
    assert [(event.reason, event.node) for event in wait_for(site.events)] == [
        (Reason.NODE_OFFLINE, silent.id)
    ]


def test_a_wired_fire_contact_releases_the_marked_doors_even_in_a_lockdown(site):
    site.change_door(evacuation=True)
    hall = save_door(site.store, doors.Door(name="Hall"), "test")
    panel = site.add_node(hall.id)
    begin_lockdown(site.home, None, "test")
    panel.door = DoorState(fire=True)
    wait_for(lambda: site.status().nodes[panel.id].door.fire)
    time.sleep(0.5)  # two of the service's ticks
    assert not site.node.told(Hold)  # no contact is wired there, so that node is not believed

    save_door(
        site.store, replace(doors.get_door(site.store, hall.id), wiring=Wiring(fire_contact="5")), "test"
    )
    assert wait_for(lambda: site.node.told(Hold))[0].fire
    assert [(row.door, row.rule) for row in site.events(Reason.FIRE_RELEASE)] == [(site.door.id, "At Hall")]
    panel.door = DoorState()
    wait_for(lambda: site.node.told(Hold)[-1] == Hold(0))
    assert not panel.told(Hold)


def test_a_doubted_clock_ends_a_hold_by_schedule(site, monkeypatch):
    hold_unlocked(site)
    monkeypatch.setattr(holds, "doubted_since", lambda _: time.time())
    wait_for(lambda: site.node.told(Hold)[-1] == Hold(0))
