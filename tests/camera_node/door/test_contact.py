import pytest

from camera_node.door.actions import Notice
from camera_node.door.contact import ContactStates
from camera_node.door.inputs import is_active
from shared.wiring import Wiring


@pytest.fixture
def contact():
    states = ContactStates(Wiring(contact="GPIO27", pulse=3, held_open_after=30))
    assert states.changed(False, 0) == []
    return states


def test_opening_a_locked_door_is_forced_and_shutting_it_ends_the_alarm(contact):
    assert contact.changed(True, 10) == [Notice("forced open")]
    assert contact.changed(True, 11) == []
    assert contact.changed(False, 12) == [Notice("shut")]


def test_a_door_pulled_as_the_pulse_ends_was_opened_not_forced(contact):
    contact.unlocked(7, 10)
    contact.tick(True, 13)
    assert contact.changed(True, 13.5) == [Notice("opened", 7)]
    assert contact.changed(False, 16) == []
    assert contact.changed(True, 20) == [Notice("forced open")]


def test_an_unused_grant_is_told_once(contact):
    contact.unlocked(7, 10)
    assert [contact.tick(False, now) for now in (14, 16, 17)] == [[], [Notice("not opened", 7)], []]


def test_held_open_counts_from_the_end_of_a_hold_and_is_told_once(contact):
    contact.tick(True, 1)
    contact.changed(True, 1)
    assert contact.tick(True, 1000) == []
    assert [contact.tick(False, now) for now in (1029, 1030, 2000)] == [[], [Notice("held open")], []]


def test_a_door_found_open_at_the_start_is_not_forced_but_can_be_held():
    contact = ContactStates(Wiring(contact="GPIO27"))
    assert contact.changed(True, 5, found_so=True) == []
    assert contact.tick(False, 35) == [Notice("held open")]


def test_a_sensors_first_report_after_a_start_can_be_a_forced_door():
    assert ContactStates(Wiring(contact="door/contact")).changed(True, 5) == [Notice("forced open")]


def test_an_exit_request_excuses_an_opening_for_a_while_and_repeats_are_merged(contact):
    assert contact.exit_requested(10) + contact.exit_requested(11) == [Notice("exit request")]
    assert contact.changed(True, 15) + contact.changed(False, 17) == []
    assert contact.changed(True, 30) == [Notice("forced open")]


def test_shutting_behind_the_last_person_does_not_cut_the_next_ones_pulse(contact):
    contact.tick(True, 1)
    contact.changed(True, 1)
    contact.unlocked(8, 2)
    contact.changed(False, 3)
    assert not contact.passed_through
    contact.changed(True, 3)
    contact.changed(False, 4)
    assert contact.passed_through


@pytest.mark.parametrize("wiring", [Wiring(), Wiring(contact="never/heard")])
def test_with_no_reading_nothing_is_said_of_opening(wiring):
    contact = ContactStates(wiring)
    assert contact.unlocked(1, 0) + contact.tick(False, 100) == []


@pytest.mark.parametrize(
    ("payload", "active"),
    [
        (b"ON", True), (b"open\n", True), (b"1", True), (b"Closed", False), (b"close", False), (b"0", False),
        (b'{"battery":100,"contact":false}', True), (b'{"contact": true}', False),
        (b'{"id":0,"state":true}', True), (b'{"action":"single"}', True), (b'{"occupancy":false}', False),
        (b'{"state":"online"}', None), (b"offline", None), (b"", None), (b"\xff\xfe", None), (b"10", None),
    ],
)  # fmt: skip
def test_the_usual_payloads_of_sensors_are_understood(payload, active):
    assert is_active(payload) is active
