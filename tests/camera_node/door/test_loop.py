"""A whole door on its own thread, with gpiozero's mock pins and no recognizer."""

import sys
import threading
import time

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from msgspec.structs import replace
from relay_stand_ins import HttpRelayStandIn
from sites import wait_for

from camera_node.door import lock
from camera_node.door.fire_alarm import FireAlarm
from camera_node.door.loop import DoorLoop
from camera_node.door.readers.running import RunningReaders
from camera_node.door.relays import http
from shared.messages.bus import Bus
from shared.messages.health import DoorState
from shared.messages.node import Hold, NodeSettings, Signal, Unlock
from shared.settings import Broker
from shared.wiring import Camera, Wiring

WIRING = Wiring(lock="gpio", address="GPIO17", pulse=60, contact="GPIO27", exit_request="GPIO22")


class Door:
    def __init__(self, folder):
        self.notices = []
        readers = RunningReaders(print, self.notices.append, time.time)
        self.door_loop = DoorLoop(
            Bus(Broker()), folder, readers, FireAlarm(), self.notices.append, lambda: None
        )
        self.thread = threading.Thread(target=self.door_loop.run)
        self.thread.start()
        self.post = self.door_loop.post

    def wire(self, wiring, lockdown=False):
        self.post(NodeSettings(Camera(), wiring, lockdown))
        wait_for(lambda: self.door_loop.state)

    def told(self, kind, grant=None):
        return wait_for(lambda: [one for one in self.notices if (one.kind, one.grant) == (kind, grant)])[0]

    def swing(self, is_open):
        (pin(27).drive_high if is_open else pin(27).drive_low)()
        wait_for(lambda: self.door_loop.state.open is is_open)

    def stop(self):
        self.post(None)
        self.thread.join()


def pin(number):
    return Device.pin_factory.pin(number)


def levels(number):
    return [bool(change.state) for change in pin(number).states]


@pytest.fixture
def door(monkeypatch, tmp_path):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    Device.pin_factory.reset()
    running = Door(tmp_path)
    yield running
    running.stop()


def test_a_pulse_is_the_only_time_the_pin_is_high(door):
    door.wire(Wiring(lock="gpio", address="GPIO17", pulse=0.2))
    door.post(Unlock(1))
    wait_for(lambda: levels(17) == [False, True, False])
    assert pin(17).states[2].timestamp >= 0.2
    assert door.told("unlocked", 1)


def test_an_active_low_relay_rests_high_and_is_not_driven_before_its_first_pulse(door):
    door.wire(replace(WIRING, active_low=True))
    wait_for(lambda: pin(17).state)
    assert (pin(17).function, pin(17).pull) == ("input", "up")
    door.post(Unlock(1))
    door.told("unlocked", 1)
    assert not pin(17).state
    door.stop()
    assert levels(17)[-3:] == [True, False, True]


def test_the_door_relocks_once_it_has_opened_and_shut(door):
    door.wire(WIRING)
    door.swing(False)
    door.post(Unlock(1))
    door.told("unlocked", 1)
    door.swing(True)
    assert pin(17).state
    door.swing(False)
    wait_for(lambda: not pin(17).state)
    assert [notice.kind for notice in door.notices] == ["unlocked", "opened"]


def test_a_forced_door_raises_both_alarms(door):
    door.wire(replace(WIRING, held_open_after=1))
    door.swing(False)
    door.notices.clear()
    door.swing(True)
    door.told("held open")
    door.swing(False)
    assert [notice.kind for notice in door.notices] == ["forced open", "held open", "shut"]


def test_the_exit_button_works_in_lockdown_where_a_grant_does_not(door):
    door.wire(WIRING, lockdown=True)
    door.swing(False)
    door.post(Unlock(1))
    door.told("lock failed", 1)
    assert True not in levels(17)
    pin(22).drive_low()
    wait_for(lambda: pin(17).state)
    door.swing(True)
    assert [notice.kind for notice in door.notices] == ["lock failed", "exit request"]


def test_an_exit_button_that_reads_pressed_from_the_start_gives_no_pulse(door):
    door.wire(replace(WIRING, exit_inverted=True))
    door.swing(False)
    door.swing(True)
    assert True not in levels(17)


@pytest.mark.parametrize("ending", ["lockdown", "rewiring", "losing the lock", "stopping"])
@pytest.mark.parametrize("opening", [Unlock(1), Hold(10)])
def test_an_open_lock_is_switched_off_by(door, opening, ending):
    door.wire(WIRING)
    door.post(opening)
    wait_for(lambda: pin(17).state)
    wiring = {"rewiring": replace(WIRING, address="GPIO18"), "losing the lock": None}.get(ending, WIRING)
    door.post(None if ending == "stopping" else NodeSettings(Camera(), wiring, ending == "lockdown"))
    wait_for(lambda: levels(17) == [False, True, False], 8)
    assert True not in levels(18)


def test_leds_and_buzzer_tell_the_result(door):
    door.wire(replace(WIRING, green_led="GPIO5", red_led="GPIO6", buzzer="GPIO13"))
    door.post(Signal("denied"))
    wait_for(lambda: True in levels(6) and levels(13).count(True) == 3 and not pin(13).state)
    assert True not in levels(5)
    door.post(Unlock(1))
    wait_for(lambda: pin(5).state and not pin(6).state and levels(13).count(True) == 4)


def test_without_gpiozero_the_answer_says_what_to_install(door, monkeypatch):
    monkeypatch.setitem(sys.modules, "gpiozero", None)
    door.wire(WIRING)
    door.post(Unlock(1))
    assert "facegate[gpio]" in door.told("lock failed", 1).detail


def test_a_grant_that_is_not_assured_moves_only_a_simulated_lock(door):
    door.wire(WIRING)
    door.post(Unlock(1, assured=False))
    door.told("lock failed", 1)
    door.wire(Wiring())
    door.post(Unlock(2, assured=False))
    door.told("unlocked", 2)
    assert True not in levels(17)


def test_a_node_without_the_lock_refuses(door):
    door.post(NodeSettings(Camera(), None, False))
    door.post(Unlock(1))
    assert "does not have" in door.told("lock failed", 1).detail


def test_a_relay_left_on_by_a_crash_is_switched_off_at_the_start(door):
    with HttpRelayStandIn("tasmota") as relay:
        relay.set(True)
        door.wire(relay.wiring())
        wait_for(lambda: relay.changes == [True, False])
        door.stop()


def test_a_relay_that_ignores_its_timer_is_switched_off_and_a_welded_one_reported(door):
    with HttpRelayStandIn("shelly-gen1") as relay:
        relay.ignores_timer = True
        door.wire(relay.wiring(pulse=0.2))
        door.post(Unlock(1))
        wait_for(lambda: relay.changes == [True, False])
        relay.welded = True
        door.post(Unlock(2))
        assert door.told("lock stuck").detail == "the relay stayed on"
        wait_for(lambda: door.door_loop.state == DoorState("fault", None, "the relay stayed on"))
        door.stop()


@pytest.mark.parametrize("ending", ["lockdown", "stopping"])
def test_a_relay_that_trickles_its_answer_is_switched_off_before_the_answer_ends(door, ending, monkeypatch):
    with HttpRelayStandIn("http") as relay:
        relay.ignores_timer = True
        door.wire(wiring := relay.wiring(pulse=60))
        door.post(Unlock(1))
        door.told("unlocked", 1)
        monkeypatch.setattr(http, "ANSWER_SECONDS", 600)
        relay.trickles = True
        door.post(Unlock(2))
        wait_for(lambda: len(relay.timers) == 2)
        monkeypatch.setattr(http, "ANSWER_SECONDS", 1)
        door.post(NodeSettings(Camera(), wiring, True) if ending == "lockdown" else None)
        wait_for(lambda: not relay.is_on, 20)
        assert door.told("lock failed", 2)
        assert door.door_loop.state.lock != "locked"
        door.stop()


@pytest.mark.parametrize(
    ("failure", "cause"),
    [("dead", "cannot be reached"), ("hung", "did not answer"), ("login", "refused the login")],
)
def test_an_idle_relays_fault_is_noticed_and_named(door, failure, cause, monkeypatch):
    monkeypatch.setattr(lock, "CHECK_SECONDS", 0.05)
    monkeypatch.setattr(lock, "RETRY_SECONDS", 0.01)
    with HttpRelayStandIn("shelly-gen2", "secret") as relay:
        door.wire(relay.wiring())
        wait_for(lambda: len(relay.requests) > 4)
        if failure == "hung":
            monkeypatch.setattr(http, "ANSWER_SECONDS", 0.4)
        {
            "dead": relay.__exit__,
            "hung": relay.answering.clear,
            "login": lambda: setattr(relay, "password", "new"),
        }[failure]()
        assert cause in door.told("lock fault").detail
        wait_for(lambda: door.door_loop.state.lock == "fault" and cause in door.door_loop.state.fault)
        door.stop()


def test_the_fire_contact_releases_the_door_in_a_lockdown_and_opening_it_is_not_forced(door):
    door.wire(replace(WIRING, fire_contact="GPIO23"), lockdown=True)
    door.swing(False)
    assert True not in levels(17)
    pin(23).drive_low()
    wait_for(lambda: door.door_loop.state == DoorState("held", False, fire=True))
    door.swing(True)
    door.swing(False)
    assert pin(17).state
    pin(23).drive_high()
    wait_for(lambda: not pin(17).state)
    door.told("fire contact ended")
    assert [notice.kind for notice in door.notices] == ["fire contact", "fire contact ended"]


def test_a_fire_alarm_that_began_before_the_node_started_releases_the_door(door):
    door.wire(replace(WIRING, fire_contact="GPIO23", fire_inverted=True))
    wait_for(lambda: pin(17).state)


def test_a_fire_contact_that_cannot_be_read_raises_an_alarm(door):
    door.wire(replace(WIRING, fire_contact="GPIO99"))
    assert "fire contact" in door.told("lock fault").detail
