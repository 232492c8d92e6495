"""A real node, with MQTT relays and sensors, on a broker that is open to everyone."""

import getpass
import subprocess
import sys
from contextlib import ExitStack

import msgspec
import pytest
from relay_stand_ins import HttpRelayStandIn, MqttRelayStandIn
from sites import free_port, mosquitto, wait_for
from stand_in_recognizer import StandInRecognizer, linked_node

from camera_node.door.relays import mqtt
from shared.messages.node import Hold, Unlock
from shared.settings import Broker

NODE_PROGRAM = """
import sys, msgspec, pathlib
from camera_node.service import CameraNode, Identity
with CameraNode(msgspec.json.decode(sys.argv[1], type=Identity), pathlib.Path(sys.argv[2]), None):
    sys.stdin.read()
"""


@pytest.fixture
def broker(program, tmp_path):
    with mosquitto(program, tmp_path) as port:
        yield Broker(host="127.0.0.1", port=port)


@pytest.fixture
def zigbee(broker):
    with MqttRelayStandIn("zigbee2mqtt", broker) as relay:
        yield relay


@pytest.mark.parametrize("kind", ["zigbee2mqtt", "mqtt"])
def test_an_mqtt_relay_is_pulsed_even_if_it_ignores_its_timer(broker, tmp_path, kind):
    with (
        MqttRelayStandIn(kind, broker) as relay,
        StandInRecognizer(broker, relay.wiring(pulse=0.3)) as recognizer,
        linked_node(recognizer, tmp_path),
    ):
        relay.ignores_timer = True
        recognizer.send(Unlock(1))
        recognizer.report("unlocked", 1)
        wait_for(lambda: relay.changes == [True, False])
        assert relay.timers == ([1] if kind == "zigbee2mqtt" else [])


def test_a_silent_relay_is_a_failure_whatever_the_broker_remembers(broker, zigbee, tmp_path, monkeypatch):
    monkeypatch.setattr(mqtt, "ANSWER_SECONDS", 0.2)
    zigbee.silent = True
    zigbee.bus.publish("site/lock", '{"state":"ON"}', retain=True)
    with StandInRecognizer(broker, zigbee.wiring()) as recognizer, linked_node(recognizer, tmp_path):
        recognizer.send(Unlock(1))
        assert "answer" in recognizer.report("lock failed", 1).detail
        assert "unlocked" not in [report.kind for report in recognizer.reports()]


def test_a_zigbee_relay_that_is_on_already_confirms_a_second_grant_and_a_hold(broker, zigbee, tmp_path):
    with StandInRecognizer(broker, zigbee.wiring(pulse=60)) as recognizer, linked_node(recognizer, tmp_path):
        for grant in (1, 2):
            recognizer.send(Unlock(grant))
            recognizer.report("unlocked", grant)
        recognizer.send(Hold(10))
        wait_for(lambda: recognizer.beat.door.lock == "held")
        assert zigbee.changes == [True]
        assert [report.kind for report in recognizer.reports()] == ["unlocked"] * 2


def test_stopping_in_mid_pulse_switches_an_mqtt_relay_off(broker, zigbee, tmp_path):
    with StandInRecognizer(broker, zigbee.wiring(pulse=60)) as recognizer, linked_node(recognizer, tmp_path):
        recognizer.send(Unlock(1))
        recognizer.report("unlocked", 1)
    assert zigbee.changes == [True, False]


def test_an_mqtt_exit_request_quiets_the_alarm_but_never_unlocks_and_not_if_retained(
    broker, zigbee, tmp_path
):
    zigbee.bus.publish("site/exit", "ON", retain=True)
    zigbee.bus.publish("site/contact", '{"contact":true}', retain=True)
    wiring = zigbee.wiring(contact="site/contact", exit_request="site/exit")
    with StandInRecognizer(broker, wiring) as recognizer, linked_node(recognizer, tmp_path):

        def swing():
            for is_open in (True, False):
                zigbee.bus.publish("site/contact", "open" if is_open else "closed")
                wait_for(lambda is_open=is_open: recognizer.beat.door.open is is_open)

        wait_for(lambda: recognizer.beat.door.open is False)
        swing()
        zigbee.bus.publish("site/exit", "ON")
        swing()
        recognizer.report("exit request")
    assert [report.kind for report in recognizer.reports()] == ["forced open", "shut", "exit request"]
    assert zigbee.changes == []


def test_a_retained_or_queued_unlock_moves_nothing_after_a_broker_restart(program, tmp_path):
    broker = Broker(host="127.0.0.1", port=free_port())
    keeping = (
        f"allow_anonymous true\nuser {getpass.getuser()}\npersistence true\npersistence_location {tmp_path}/"
    )
    with HttpRelayStandIn("shelly-gen1") as relay, ExitStack() as running:
        recognizer = running.enter_context(StandInRecognizer(broker, relay.wiring(pulse=0.2)))
        with mosquitto(program, tmp_path, broker.port, keeping):
            node = running.enter_context(linked_node(recognizer, tmp_path))
            recognizer.bus.publish(recognizer.down, recognizer.sealed(Unlock(1)), retain=True)
            wait_for(lambda: relay.changes == [True, False])
        wait_for(lambda: not recognizer.bus.connected)
        recognizer.send(Unlock(2))
        with mosquitto(program, tmp_path, broker.port, keeping):
            wait_for(lambda: node.channel.dropped["not fresh"])
            recognizer.wait_for_node()
    assert relay.changes == [True, False]
    assert {report.grant for report in recognizer.reports()} == {1}


@pytest.mark.parametrize("has_timer", [True, False])
def test_a_node_killed_in_mid_pulse_leaves_no_lock_open_and_gives_no_pulse_at_start(
    broker, tmp_path, has_timer
):
    with HttpRelayStandIn("tasmota") as relay, StandInRecognizer(broker, relay.wiring(pulse=2)) as recognizer:
        relay.ignores_timer = not has_timer
        line = [sys.executable, "-c", NODE_PROGRAM, msgspec.json.encode(recognizer.identity), tmp_path]
        with subprocess.Popen(line, stdin=subprocess.PIPE) as node:
            recognizer.wait_for_node()
            recognizer.send(Unlock(1))
            wait_for(lambda: relay.changes)
            node.kill()
        if has_timer:
            wait_for(lambda: not relay.is_on)
        with linked_node(recognizer, tmp_path):
            wait_for(lambda: not relay.is_on)
    assert relay.changes == [True, False]
