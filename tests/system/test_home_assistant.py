import json
import re
from contextlib import contextmanager

import jinja2
import pytest
from other_systems import Subscriber, log_alarm, log_event, status_of
from sites import RunningSite, mosquitto, orl_face, wait_for

from dashboard.integrations.workers import running_integrations
from shared.exclusive import exclusively
from shared.messages.node import Unlock
from shared.operations.doors import remove_door, save_door
from shared.operations.lockdown import begin_lockdown
from shared.operations.people import add_person
from shared.reasons import Reason
from shared.settings import Broker
from shared.store.integrations.home_assistant import HomeAssistant, link_state, write_home_assistant
from shared.store.people import people
from shared.store.site import doors
from shared.wiring import Wiring


@pytest.fixture
def port(program, tmp_path):
    with mosquitto(program, tmp_path) as listening:
        yield listening


def switch_on(store, port, **options):
    broker = Broker(host="127.0.0.1", port=port, username="facegate", password="secret")
    write_home_assistant(store, HomeAssistant(on=True, broker=broker, **options))


@contextmanager
def running(store, recognizer_client=None, **door):
    status = status_of(store, **door)
    with (
        exclusively(store.home, "dashboard", "a dashboard is running"),
        running_integrations(store.home, recognizer_client, lambda: status),
    ):
        yield


def retained(port):
    with Subscriber(port) as newcomer:
        return newcomer.retained


def announced(port):
    """What a Home Assistant that starts now is told, once Facegate is online."""
    wait_for(lambda: b"online" in retained(port).values())
    return retained(port)


def test_a_starting_home_assistant_finds_each_door_and_its_state(store, port):
    name = 'A/B+# {{ 1 }} "김"'
    save_door(
        store,
        doors.Door(
            id=1, name=name, lock_node=doors.get_door(store, 1).lock_node, wiring=Wiring(contact="17")
        ),
        "test",
    )
    log_alarm(store)
    switch_on(store, port)
    with running(store, lock="held", open=False):
        found = announced(port)
        wait_for(lambda: link_state(store) == "connected")
    configs = {topic: json.loads(payload) for topic, payload in found.items() if topic.endswith("/config")}
    shown = {}
    for topic, config in configs.items():
        assert re.fullmatch(r"homeassistant/(binary_sensor|event)(/[a-zA-Z0-9_-]+){2}/config", topic)
        assert found[config["availability_topic"]] == b"online"
        if "value_template" in config:
            value = jinja2.Template(config["value_template"]).render(
                value_json=json.loads(found[config["state_topic"]])
            )
            shown[config["device"]["name"], config["name"]] = value
    assert len({config["unique_id"] for config in configs.values()}) == len(configs)
    assert shown == {
        ("Facegate", "Recognizer"): "ON",
        ("Facegate", "Alarm"): "ON",
        (name, "Online"): "ON",
        (name, "Lock"): "ON",
        (name, "Door"): "OFF",
        (name, "Alarm"): "ON",
        (name, "Lockdown"): "OFF",
    }
    wait_for(lambda: b"offline" in retained(port).values())


@pytest.mark.parametrize("pictures", [False, True])
def test_events_arrive_and_no_name_or_picture_stays_on_the_broker(store, port, pictures):
    person = add_person(store, people.Person(name="Mary Ann", consent="yes"), [], "test")
    switch_on(store, port, pictures=pictures)
    with running(store), Subscriber(port) as listener:
        announced(port)
        log_event(store, person=person.id, assured=True, picture=True)
        log_event(store, reason=Reason.FACE_WITHOUT_LIVENESS, person=person.id)
        log_alarm(store)
        wait_for(lambda: len(listener.payloads("/event")) == 3)
        left = b"".join(retained(port).values())
    told, picture = [json.loads(one) for one in listener.payloads("/event")], orl_face(2, 7).crop.surroundings
    assert [one["event_type"] for one in told] == ["granted", "recognized", "alarm"]
    assert {one["event_type"] for one in told} <= set(listener.latest("1_event/config")["event_types"])
    assert told[0]["person"]["name"] == "Mary Ann"
    assert listener.payloads("/picture") == [picture] * pictures
    assert b"Mary" not in left
    assert picture not in left


def test_entities_go_with_their_door_and_when_switched_off(store, port):
    early, late = (save_door(store, doors.Door(name=name), "test") for name in ("Early", "Late"))

    def has(door):
        return any(f"/{door.id}_" in topic or f"/{door.id}/" in topic for topic in retained(port))

    switch_on(store, port)
    with running(store):
        wait_for(lambda: has(early) and has(late))
    remove_door(store, early.id, "test")
    with running(store):
        wait_for(lambda: not has(early))
        assert has(late)
        remove_door(store, late.id, "test")
        wait_for(lambda: not has(late))
        write_home_assistant(store, HomeAssistant())
        wait_for(lambda: not retained(port))


def test_a_broker_that_forgot_everything_is_told_again(store, program, tmp_path):
    with running(store):
        with mosquitto(program, tmp_path) as port:
            switch_on(store, port)
            before = announced(port)
        wait_for(lambda: link_state(store).startswith("not connected"))
        with mosquitto(program, tmp_path, port):
            assert announced(port) == before


def test_the_late_will_of_an_earlier_connection_is_put_right(store, port):
    switch_on(store, port)
    with running(store), Subscriber(port) as other:
        topic = next(topic for topic, payload in announced(port).items() if payload == b"online")
        other.bus.publish(topic, "offline", retain=True)
        wait_for(lambda: other.payloads(topic)[-2:] == [b"offline", b"online"])


def button(assistant, other_than=None):
    return wait_for(lambda: (config := assistant.latest("1_unlock/config")) != other_than and config)


def press(assistant, config, payload=None, retain=False):
    assistant.bus.publish(config["command_topic"], payload or config["payload_press"], retain)


def test_the_button_unlocks_once_per_press_and_only_while_switched_on(tmp_path, port):
    with (
        RunningSite(tmp_path / "site") as site,
        Subscriber(port) as assistant,
        running(site.store, site.recognizer_client),
    ):
        switch_on(site.store, port)
        assert not [topic for topic in announced(port) if "/button/" in topic]
        switch_on(site.store, port, unlock_doors=(1,))
        first = button(assistant)
        press(assistant, first, "PRESS")
        press(assistant, first, retain=True)
        press(assistant, first)
        wait_for(lambda: site.node.told(Unlock))
        second = button(assistant, first)

        # A new connection is handed the retained press again.
        switch_on(site.store, port, unlock_doors=(1,), prefix="other")
        third = button(assistant, second)
        press(assistant, second)
        begin_lockdown(site.home, None, "test")
        press(assistant, third)
        wait_for(lambda: site.events(Reason.LOCKDOWN))
        fourth = button(assistant, third)

        switch_on(site.store, port, prefix="other")
        wait_for(lambda: assistant.latest("1_unlock/config") is None)
        press(assistant, fourth)
        switch_on(site.store, port, prefix="other", pictures=True)
        wait_for(lambda: assistant.latest("1_picture/config"))

        asked = [event.reason for event in site.events() if event.actor == "Home Assistant"]
        assert asked == [Reason.MANUAL, Reason.LOCKDOWN]
        assert len(site.node.told(Unlock)) == 1


def test_an_automation_that_presses_in_a_loop_is_stopped_with_one_alarm(tmp_path, port):
    with (
        RunningSite(tmp_path / "site") as site,
        Subscriber(port) as assistant,
        running(site.store, site.recognizer_client),
    ):
        site.change_door(wiring=Wiring(pulse=60.0))
        switch_on(site.store, port, unlock_doors=(1,))
        pressed = None
        for _ in range(5):
            pressed = button(assistant, pressed)
            press(assistant, pressed)
        button(assistant, pressed)
        [alarm] = wait_for(lambda: site.events(Reason.UNLOCK_LOOP))
        assert (alarm.alarm, alarm.actor) == (True, "Home Assistant")
        assert len(site.events(Reason.MANUAL)) == 2
