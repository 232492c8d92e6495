"""Facegate's driver against libosdp's own reader."""

import time

import pytest
from msgspec.structs import replace
from osdp_devices import OsdpReader
from sites import wait_for

from camera_node.door.indicators import Indicators
from camera_node.door.readers import osdp_bus
from shared.readers import Reader
from shared.wiring import Wiring

KEY = bytes(range(16))


def reader_at(device, **changes):
    return replace(Reader(id=1, door=1, name="Outside", kind="osdp", port=device.port, key=KEY), **changes)


@pytest.fixture
def device(bench):
    with OsdpReader(KEY) as reader:
        bench.configure([reader_at(reader)])
        bench.reaches("working")
        yield reader
        bench.configure([])


def test_cards_and_pins_arrive_and_cannot_be_read_on_the_wire(bench, device):
    device.tap(0x04A1B2C3D4E5F6, 56)
    device.tap("123:38527")
    device.press("9*0421#")
    wait_for(lambda: len(bench.codes) == 3)
    assert bench.codes == [("badge", str(0x04A1B2C3D4E5F6)), ("badge", "8099455"), ("pin", "0421")]
    assert bytes.fromhex("04A1B2C3D4E5F6") not in device.cable.traffic
    assert bench.notices == []


def test_the_light_and_the_buzzer_tell_the_result(bench, device):
    indicators = Indicators(Wiring(), bench.display)
    indicators.signal("denied")
    wait_for(lambda: device.colors() == ["Black", "Red"])
    indicators.signal("granted")
    indicators.show_unlocked(True)
    wait_for(lambda: device.colors()[-1] == "Green" and device.beeps() == [3, 1])
    indicators.show_unlocked(False)
    wait_for(lambda: device.colors()[-1] == "Black")


def test_tampering_raises_one_alarm_even_if_it_began_before_the_node_started(bench, device):
    device.tamper(True)
    bench.reaches("tampered")
    device.tamper(False)
    bench.reaches("working")
    bench.configure([])
    device.tampered = True
    bench.configure([reader_at(device)])
    wait_for(lambda: bench.told() == ["reader tampered", "reader working", "reader tampered"])


def test_a_silent_reader_raises_an_alarm_and_a_card_shown_meanwhile_opens_nothing(bench, device, monkeypatch):
    monkeypatch.setattr(osdp_bus, "SILENT_SECONDS", 1)
    device.cable.cut = True
    device.tap(1)
    bench.reaches("silent")
    device.cable.cut = False
    bench.reaches("working")
    device.tap(2)
    assert wait_for(lambda: bench.codes) == [("badge", "2")]
    assert (bench.told()[0], bench.told()[-1]) == ("reader silent", "reader working")


def test_a_card_held_through_a_short_break_opens_nothing(bench, device):
    device.cable.cut = True
    device.tap(1)
    time.sleep(osdp_bus.GAP_SECONDS + 0.5)
    device.cable.cut = False
    wait_for(lambda: bench.states[1] != "working")
    bench.reaches("working")
    device.tap(2)
    assert wait_for(lambda: bench.codes) == [("badge", "2")]


@pytest.mark.parametrize("other", [{"key": bytes(16 * [7])}, {"install_mode": True}, {}])
def test_a_reader_without_the_key_is_not_heard_and_is_not_given_it(bench, other, monkeypatch):
    monkeypatch.setattr(osdp_bus, "SILENT_SECONDS", 2)
    with OsdpReader(**other) as device:
        bench.configure([reader_at(device)])
        wait_for(lambda: device.tap(1) is None or bench.states[1] == "wrong key")
        assert (bench.codes, device.key) == ([], other.get("key"))


def test_keying_gives_the_key_and_no_card_counts_before_it(bench):
    with OsdpReader() as device:
        bench.configure([reader_at(device, keying_until=time.time() + 600)])
        wait_for(device.device.is_online)
        for _ in range(15):
            device.tap(1)
            time.sleep(0.1)
        assert (bench.states[1], bench.codes) == ("keying", [])
        device.restart(install_mode=True)
        bench.reaches("working")
        device.tap(2)
        assert wait_for(lambda: bench.codes) == [("badge", "2")]
        assert (device.key, bench.told()) == (KEY, ["reader keyed"])


def test_a_reader_with_no_secure_channel_works_where_staff_chose_that(bench):
    with OsdpReader(address=5) as device:
        bench.configure([reader_at(device, key=b"", address=5)])
        bench.reaches("working")
        device.tap(2)
        assert wait_for(lambda: bench.codes) == [("badge", "2")]


def test_a_dead_reader_does_not_stop_the_other_one_on_its_bus(bench):
    with OsdpReader(KEY) as device:
        bench.configure([reader_at(device, id=2, address=1), reader_at(device)])
        bench.reaches("working")
        for number in (1, 2, 3):
            device.tap(number)
            wait_for(lambda number=number: ("badge", str(number)) in bench.codes, 20)
            time.sleep(1)


def test_an_adapter_that_is_unplugged_raises_an_alarm(bench, device):
    device.cable.unplug()
    assert "serial port" in wait_for(lambda: bench.notices)[0].detail
