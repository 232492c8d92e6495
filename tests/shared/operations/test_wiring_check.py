import pytest

from shared.errors import Refusal
from shared.operations.wiring_check import checked_wiring
from shared.relays import RELAY_FIELDS
from shared.settings import Broker
from shared.wiring import Wiring

SHARED_BROKER = Broker(host="127.0.0.1")


def test_presets_name_only_fields_that_exist():
    assert set(Wiring.__struct_fields__) > RELAY_FIELDS


@pytest.mark.parametrize("typed", ["17", "gpio17", " GPIO 17 ", "BCM17"])
def test_a_pin_is_understood_as_people_type_it(typed):
    tidy = checked_wiring(Wiring(lock="gpio", address=typed, password="left over"), Broker())
    assert tidy == Wiring(lock="gpio", address="GPIO17")


@pytest.mark.parametrize("typed", ["relay.lan:81", "HTTP://relay.lan:81/", " http://relay.lan:81"])
def test_a_host_is_understood_as_people_type_it(typed):
    tidy = checked_wiring(Wiring(lock="tasmota", address=typed, password=" as is "), Broker())
    assert (tidy.address, tidy.password) == ("http://relay.lan:81", " as is ")
    assert checked_wiring(tidy, Broker()) == tidy


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"lock": "sonoff"}, "one of"),
        ({"pulse": 3000}, "pulse is from 0.2 to 60 seconds"),
        ({"travel": float("nan")}, "travel is from 0 to 300 seconds"),
        ({"lock": "gpio"}, "needs its address"),
        ({"lock": "gpio", "address": "40"}, "GPIO27"),
        ({"lock": "gpio", "address": "17", "buzzer": "GPIO17"}, "two things"),
        ({"contact": "front door"}, "or an MQTT topic"),
        ({"lock": "tasmota", "address": "relay", "channel": "0"}, "from 1"),
        ({"lock": "shelly-gen1", "address": "relay", "channel": "0?turn=on"}, "from 0"),
        ({"lock": "shelly-gen1", "address": "admin:pw@relay"}, "no path or login"),
        ({"lock": "shelly-gen1", "address": "relay/relay/0"}, "no path or login"),
        ({"lock": "http", "address": "relay", "on_command": "/on", "off_command": "GET /off"}, "GET, POST"),
        ({"lock": "http", "address": "r", "on_command": "GET /a\r\nX: y", "off_command": "GET /"}, "control"),
        ({"lock": "zigbee2mqtt", "address": "zigbee2mqtt/#"}, "must not"),
        ({"contact": "facegate/abcd/down/node"}, "must not"),
        ({"contact": "door/a", "exit_request": "door/a"}, "two things"),
    ],
)
def test_wrong_wiring_is_refused_with_its_cause(fields, cause):
    with pytest.raises(Refusal, match=cause):
        checked_wiring(Wiring(**fields), SHARED_BROKER)


def test_mqtt_devices_need_a_broker_that_they_can_reach_and_name_their_topics():
    wiring = Wiring(lock="zigbee2mqtt", address="z/lock", contact="z/contact", exit_request="GPIO22")
    assert (wiring.topics_written, wiring.topics_read) == (
        ["z/lock/set", "z/lock/get"],
        ["z/lock", "z/contact"],
    )
    assert checked_wiring(wiring, SHARED_BROKER) == wiring
    with pytest.raises(Refusal, match="own broker"):
        checked_wiring(wiring, Broker())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"fire_contact": "fire/alarm"}, "fire contact is a pin"),
        ({"fire_contact": "27", "contact": "GPIO27"}, "two things"),
        ({"lock": "osdp-panel", "address": "ttyUSB0"}, "serial port is a path"),
        ({"lock": "osdp-panel", "address": "com3", "password": "secret"}, "32 hex digits"),
        ({"lock": "osdp-panel", "address": "com3", "channel": "127"}, "0 to 126"),
        ({"lock": "osdp-panel", "address": "com3", "exit_request": "GPIO4"}, "to the panel"),
    ],
)
def test_a_fire_contact_or_a_panel_that_cannot_work_is_refused(fields, cause):
    with pytest.raises(Refusal, match=cause):
        checked_wiring(Wiring(**fields), Broker())
