import pytest
from commands import Commands
from other_systems import api_client, app_for

from shared.store.site.readers import all_readers


@pytest.fixture
def commands(store):
    commands = Commands(store.home.path)
    commands.text("door", "wire", 1, "--lock", "gpio", "--address", "GPIO17")
    commands.text("door", "add", "Back")
    commands.text("reader", "add", 1, "--osdp", "/dev/ttyUSB0")
    return commands


def test_by_default_a_reader_is_secure_and_its_door_stays_locked_while_cut_off(commands):
    [row] = commands.records("reader", "list")
    assert (row["secure"], row["offline_hours"], row["state"]) == (True, 0, None)
    assert "72 hours" in commands.text("reader", "add", "back", "--wiegand", "23", "bcm24", "--offline")
    assert commands.records("reader", "list")[1]["wired_to"] == "GPIO23 and GPIO24"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("reader add 1", "either --osdp"),
        ("reader add 1 --osdp /dev/ttyUSB0", "address of its own"),
        ("reader add 1 --osdp /dev/ttyUSB0 --address 1 --baud 19200", "one baud rate"),
        ("reader add 1 --osdp /dev/ttyUSB1 --address 127", "126"),
        ("reader add Back --osdp /dev/ttyUSB0 --address 1", "a port of its own"),
        ("reader add 1 --wiegand 17 18", "GPIO17 is used for two things"),
        ("reader add 1 --wiegand 23 23", "GPIO23 is used for two things"),
        ("reader add 1 --wiegand 23 24 --baud 9600", "takes no baud"),
        ("reader set 1 --wiegand 23 24", "takes no d0"),
        ("door set 1 --offline-hours 745", "744"),
    ],
)
def test_a_reader_that_cannot_work_is_refused_and_changes_nothing(commands, store, line, cause):
    before = all_readers(store)
    assert cause in commands.refusal(*line.split())
    assert all_readers(store) == before


def test_the_api_changes_a_reader_and_never_shows_or_loses_its_key(commands, store):
    api, [before] = api_client(app_for(store.home), store), all_readers(store)
    changed = api.patch("/api/v1/readers/1", json={"address": 3})
    assert (changed.json["address"], changed.json["secure"], "key" in changed.json) == (3, True, False)
    assert api.post("/api/v1/readers/1/key").status_code == 202
    assert all_readers(store)[0].key == before.key
    added = api.post("/api/v1/doors/2/readers", json={"kind": "wiegand", "d0": "5", "d1": "6"})
    assert api.delete("/api/v1/readers/1").status_code == 204
    assert api.get("/api/v1/readers").json == [added.json]
