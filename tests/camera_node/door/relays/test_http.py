import logging
import socket
import time

import pytest
import trustme
from relay_stand_ins import HttpRelayStandIn
from sites import wait_for

from camera_node.door.relays import http as http_relay
from camera_node.door.relays.http import HttpRelay
from camera_node.door.relays.relay import RelayFault
from shared.relays import PRESETS

KINDS = [kind for kind, preset in PRESETS.items() if preset.transport == "http"]
PASSWORD = "s3cret &#/@ü"


@pytest.fixture(params=KINDS)
def device(request, monkeypatch):
    monkeypatch.setattr(http_relay, "ANSWER_SECONDS", 30)
    monkeypatch.setattr(HttpRelayStandIn, "ESPHOME_DELAY", 30)
    with HttpRelayStandIn(request.param, PASSWORD) as stand_in:
        yield stand_in


def fault_of(wiring, seconds=30, folder=None):
    with pytest.raises(RelayFault) as caught:
        HttpRelay(wiring, folder).switch(seconds)
    assert "s3cret" not in str(caught.value)
    assert caught.value.__cause__ is None
    return caught.value


def test_it_switches_on_with_a_timer_and_off_and_logs_no_password(device, caplog):
    caplog.set_level(logging.DEBUG)
    relay = HttpRelay(device.wiring(), None)
    relay.switch(30)
    assert (device.is_on, device.timers) == (True, [30])
    relay.switch(0)
    assert device.changes == [True, False]
    assert "s3cret" not in caplog.text


def test_a_short_pulse_never_becomes_a_timer_of_zero():
    with HttpRelayStandIn("shelly-gen1") as device:
        HttpRelay(device.wiring(), None).switch(0.3)
        wait_for(lambda: device.changes == [True, False])
        assert device.timers == [1]


@pytest.mark.parametrize("password", ["", "wrong s3cret"])
def test_a_wrong_password_is_named(device, password):
    fault = fault_of(device.wiring(password=password))
    assert ("refused the login" in str(fault), fault.maybe_on, device.changes) == (True, False, [])


def test_a_relay_that_is_gone_is_surely_not_on(device):
    wiring = device.wiring()
    device.__exit__()
    fault = fault_of(wiring)
    assert (str(fault), fault.maybe_on) == ("the relay cannot be reached", False)


def test_a_relay_that_does_not_answer_may_be_on(device, monkeypatch):
    monkeypatch.setattr(http_relay, "ANSWER_SECONDS", 0.5)
    device.answering.clear()
    fault = fault_of(device.wiring())
    assert (str(fault), fault.maybe_on) == ("the relay did not answer in time", True)


@pytest.mark.parametrize("status", [302, 404, 500])
def test_an_error_or_a_redirect_is_a_fault(device, status):
    device.forced_answer = (status, {})
    fault = fault_of(device.wiring())
    assert (str(status) in str(fault), fault.maybe_on) == (True, status != 404)
    assert not any("elsewhere" in request for request in device.requests)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "http"])
def test_an_answer_is_not_enough_when_the_relay_can_show_its_state(kind, monkeypatch):
    monkeypatch.setattr(http_relay, "STATUS_PAUSES", (0,))
    with HttpRelayStandIn(kind) as device:
        device.dead = True
        assert str(fault_of(device.wiring())) == "the relay stayed off"
        device.is_on = True
        fault = fault_of(device.wiring(), seconds=0)
        assert (str(fault), fault.maybe_on) == ("the relay stayed on", True)
        device.is_on = False
        assert fault_of(device.wiring(channel="7"))
        device.forced_answer = (200, "a printer's home page")
        assert "no answer that shows its state" in str(fault_of(device.wiring()))


@pytest.mark.parametrize("challenge", ["Digest ", 'Digest realm="a", nonce="b", algorithm=ROT13', "Basic"])
def test_a_malformed_challenge_is_the_relays_fault_and_no_crash(challenge):
    with HttpRelayStandIn("shelly-gen2", PASSWORD) as device:
        device.challenge = challenge
        assert "the relay" in str(fault_of(device.wiring()))
        assert device.changes == []


def test_a_slow_name_lookup_does_not_become_a_late_unlock(monkeypatch):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(http_relay, "CONNECT_SECONDS", 0.01)
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *a, **k: time.sleep(0.2) or look_up("127.0.0.1", *a, **k)
    )
    with HttpRelayStandIn("shelly-gen1") as device:
        wiring = device.wiring(address=device.wiring().address.replace("127.0.0.1", "relay.test"))
        assert str(fault_of(wiring)) == "the relay cannot be reached"
        time.sleep(0.3)
        assert device.requests == []


def test_an_answer_that_trickles_is_given_up(device, monkeypatch):
    monkeypatch.setattr(http_relay, "ANSWER_SECONDS", 1.5)
    device.trickles, device.password = True, ""
    fault = fault_of(device.wiring())
    assert (str(fault), fault.maybe_on) == ("the relay did not answer in time", True)


def test_a_check_finds_a_relay_that_is_on_or_switches_it_off(device):
    relay = HttpRelay(device.wiring(), None)
    relay.check()
    device.set(True)
    if device.kind == "http":
        relay.check()
        assert not device.is_on
    else:
        with pytest.raises(RelayFault, match="stayed on"):
            relay.check()


def test_a_busy_door_does_not_fill_a_shellys_table_of_nonces():
    with HttpRelayStandIn("shelly-gen2", PASSWORD) as device:
        relay = HttpRelay(device.wiring(), None)
        for _ in range(device.MOST_NONCES):
            relay.switch(0)
        assert len(device.nonces) == 1
        device.nonces *= device.MOST_NONCES
        assert not (fault := fault_of(device.wiring())).maybe_on
        assert "429" in str(fault)


def test_a_shelly_with_its_own_authority_is_trusted_on_first_use_only(tmp_path):
    authority = trustme.CA()
    with HttpRelayStandIn("shelly-gen2", PASSWORD, authority.issue_cert("shelly1g4")) as device:
        HttpRelay(device.wiring(), tmp_path).switch(30)
        authority.issue_cert("shelly1g4").configure_cert(device._server.tls)
        assert "certificate has changed" in str(fault_of(device.wiring(), 0, tmp_path))
        assert device.changes == [True]


def test_a_wrong_password_is_still_named_once_it_has_filled_a_shellys_table_of_nonces(tmp_path):
    with HttpRelayStandIn("shelly-gen2", "hunter2") as device:
        device.MOST_NONCES = 3
        relay = HttpRelay(device.wiring(password="wrong"), tmp_path)
        for _ in range(5):
            with pytest.raises(RelayFault, match="check its password"):
                relay.check()
        assert len(device.nonces) == device.MOST_NONCES
