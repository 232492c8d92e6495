"""The commands `door` and `cameras`."""

import json
import shlex

import pytest
from commands import Commands
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from relay_stand_ins import HttpRelayStandIn
from sites import wait_for

from camera_node.kept_file import KeptFile
from facegate.run import camera_service, recognizer_service
from shared.errors import Refusal
from shared.home import Home
from shared.messages.node import NodeSettings
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import GetStatus, Status
from shared.store.opening import open_store
from shared.store.site.doors import all_doors
from shared.wiring import Camera, Wiring


@pytest.fixture
def run(tmp_path):
    def command(line, typed=None):
        done = Commands(tmp_path).succeed(*shlex.split(line), typed=typed)
        return [json.loads(row) for row in done.stdout.splitlines()] if "--json" in line else done.output

    return command


def stored_wiring(path):
    with open_store(Home(path)) as store:
        return all_doors(store)[0].wiring


def test_a_new_door_comes_with_the_camera_that_owns_its_lock_and_goes_with_it(run):
    run("door add 'Yard gate' --camera 0")
    camera = run("cameras list --json")[1]
    assert (camera["door"], camera["source"], camera["owns_lock"]) == ("Yard gate", "0", True)
    run("door remove 'yard GATE'", typed="y\n")
    assert (len(run("door list --json")), len(run("cameras list --json"))) == (1, 1)


def test_a_door_is_not_half_added(run):
    with pytest.raises(Refusal, match="no file or folder"):
        run("door add Side --camera missing.mp4")
    assert len(run("door list --json")) == 1
    run("cameras add 'Side camera' --door 1")
    assert "Side camera 2" in run("door add Side")


def test_waived_liveness_is_said_and_stays_visible(run):
    assert "a photo may open it" in run("door set 1 --waive-liveness")
    run("door set 1 --mode Guard")
    assert "waived" in run("door list")
    run("door set 1 --require-liveness")
    [door] = run("door list --json")
    assert (door["liveness"], door["mode"]) == ("required", "guard")


def test_wiring_is_changed_part_by_part_and_its_password_is_never_shown(run, tmp_path):
    shown = run("door wire 1 --lock tasmota --address relay.lan --password", typed="hunter2\n")
    shown += run("door wire 1 --pulse 5 --contact 27") + str(run("door wire 1 --json"))
    wiring = stored_wiring(tmp_path)
    assert (wiring.password, wiring.pulse, wiring.contact) == ("hunter2", 5, "GPIO27")
    shown += run(
        "door wire 1 --lock http --address a --on-command 'GET /?token=hunter2' --off-command 'GET /'"
    )
    assert "hunter2" not in shown
    assert (stored_wiring(tmp_path).password, stored_wiring(tmp_path).contact) == ("", "GPIO27")


def test_a_relay_of_another_kind_keeps_the_host_but_not_the_password(run, tmp_path):
    run("door wire 1 --lock shelly-gen1 --address relay.lan --password hunter2")
    run("door wire 1 --lock shelly-gen2")
    assert (stored_wiring(tmp_path).address, stored_wiring(tmp_path).password) == ("http://relay.lan", "")


def test_relays_that_a_killed_node_left_on_are_switched_off(run, tmp_path, monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    Device.pin_factory.reset()
    home, pin = Home(tmp_path), Device.pin_factory.pin(17)
    with HttpRelayStandIn("http") as relay:
        for node, wiring in enumerate([Wiring(lock="gpio", address="GPIO17"), relay.wiring(), None]):
            kept = KeptFile(home.nodes_folder / str(node) / "settings", NodeSettings)
            kept.keep(NodeSettings(Camera(), wiring, False))
        pin.output_with_state(True)
        relay.set(True)
        with home.lock("camera"), pytest.raises(Refusal, match="already running"):
            run("door secure")
        assert (pin.state, relay.is_on) == (True, True)
        assert run("door secure") == "Relays switched off: 2\n"
        assert (pin.state, relay.is_on) == (False, False)
    with pytest.raises(Refusal, match="may still be on"):
        run("door secure")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("door wire 1 --address relay.lan", "takes no address"),
        ("door wire 1 --pulse 0", "pulse"),
        ("door wire 1 --lock gpio", "needs its address"),
        ("cameras add Far --door 1 --remote", "other machines cannot reach"),
        ("door set 1 --mode open", "one of"),
        ("door set 1 --unlocked-during Never", "no schedule"),
        ("door set Back --mode watch", "no door"),
        ("cameras set 'Front door camera' --smallest-face 3", "smallest_face"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(run, line, cause):
    before = [run(f"{listing} --json") for listing in ("door list", "door wire 1", "cameras list")]
    with pytest.raises(Refusal, match=cause):
        run(line)
    assert [run(f"{listing} --json") for listing in ("door list", "door wire 1", "cameras list")] == before


def test_a_second_camera_can_be_set_up_and_take_over_the_lock(run):
    run("cameras add Low --door 'front door' --source rtsp://admin:hunter2@cam/a --rotation 90")
    run("cameras set low --region '0.25, 0, 0.75, 1' --smallest-face 80")
    assert "cannot be unlocked" in run("cameras remove 'Front door camera'")
    run("door set 1 --lock-camera Low")
    [camera] = run("cameras list --json")
    assert camera["source"] == "rtsp://admin:***@cam/a"
    assert (camera["rotation"], camera["region"], camera["owns_lock"]) == (90, [0.25, 0, 0.75, 1], True)


def test_the_lock_test_tells_a_working_relay_from_a_failing_one(run, tmp_path):
    home = Home(tmp_path)
    with HttpRelayStandIn("shelly-gen2", "hunter2") as relay:
        run(f"door wire 1 --lock shelly-gen2 --address {relay.wiring().address} --password hunter2")
        run("door wire 1 --pulse 0.5")
        with (
            recognizer_service(home),
            camera_service(home) as cameras,
            RecognizerClient(home) as recognizer_client,
        ):
            cameras.keep_up()
            wait_for(
                lambda: any(
                    node.door for node in recognizer_client.ask(GetStatus(), Status, 60).nodes.values()
                )
            )
            assert run("door test 1 --json") == [{"door": "Front door", "lock": "unlocked", "opened": None}]
            wait_for(lambda: relay.changes == [True, False])
            relay.password = "changed"
            with pytest.raises(Refusal, match="failed: the relay refused the login"):
                run("door test 1")


def test_a_gate_in_motion_is_not_said_to_have_been_pulsed(run, tmp_path):
    home = Home(tmp_path)
    run("door wire 1 --travel 300")
    with recognizer_service(home), camera_service(home), RecognizerClient(home) as recognizer_client:

        def locks():
            return [
                node.door.lock
                for node in recognizer_client.ask(GetStatus(), Status, 60).nodes.values()
                if node.door
            ]

        wait_for(locks)
        run("door test 1")
        wait_for(lambda: locks() == ["unlocked"])
        with pytest.raises(Refusal, match="still moving"):
            run("door test 1")


@pytest.mark.parametrize("never", ["", "none"])
def test_a_door_stops_following_a_schedule(store, never):
    run = Commands(store.home.path).succeed
    run("schedule", "set", "Late", "mon-fri 6-10pm")
    run("door", "set", "1", "--unlocked-during", "Late")
    run("door", "set", "1", "--unlocked-during", never)
    assert store.column("SELECT unlocked_during FROM doors") == [None]
