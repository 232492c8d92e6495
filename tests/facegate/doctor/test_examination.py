import resource
import shutil
import socket
import sys

import numpy as np
import pytest
from clocks import MachineClock
from msgspec.structs import replace
from relay_stand_ins import HttpRelayStandIn
from sites import RunningSite, facegate, facegate_json, free_port, use_broker, wait_for

from facegate.doctor import devices
from facegate.doctor.examination import examine
from facegate.doctor.machine import check_disk, check_node_clock
from facegate.run import camera_service, recognizer_service
from shared.home import Home
from shared.messages.node import Unlock
from shared.operations.cameras import revoke_node, save_node
from shared.operations.doors import save_door
from shared.operations.settings import change_site
from shared.operations.wiring_check import checked_wiring
from shared.settings import read_settings
from shared.store.site import doors
from shared.vision.model_files import PUBLISHED
from shared.wiring import Camera, Wiring


def faults(home):
    """Leaves out that the recognizer is stopped, as it is in most of these tests."""
    found = [finding for finding in examine(home) if finding.state == "fault"]
    assert all(finding.advice for finding in found)
    return {finding.check: finding.detail for finding in found if "is not running" not in finding.detail}


def set_source(store, source):
    save_node(store, replace(doors.all_nodes(store)[0], camera=Camera(str(source))), "test")


def wire(store, wiring):
    wiring = checked_wiring(wiring, read_settings(store.home).broker)
    save_door(store, replace(doors.get_door(store, 1), wiring=wiring), "test")


def test_a_site_exits_with_zero_only_while_its_doors_can_open(store):
    stopped = facegate(store.home.path, "doctor", check=False)
    assert (stopped.returncode, stopped.stdout.count("fault ")) == (1, 1)
    assert "fault    recognizer: it is not running, so no door opens" in stopped.stdout
    with recognizer_service(store.home):
        findings = facegate_json(store.home.path, "doctor")
    assert {one["check"] for one in findings} == {
        "camera",
        "broker",
        "recognizer",
        "lock",
        "models",
        "disk",
        "clock",
    }
    assert all(bool(one["advice"]) == (one["state"] == "warning") for one in findings)


def test_an_empty_home_is_not_made_a_site(tmp_path):
    assert list(faults(Home(tmp_path))) == ["home"]
    assert not Home(tmp_path).key_file.exists()


def test_a_camera_that_is_gone_is_named_without_its_password(store):
    set_source(store, f"rtsp://admin:hunter2@127.0.0.1:{free_port()}/live")
    done = facegate(store.home.path, "doctor", check=False)
    assert done.returncode == 1
    assert 'fault    camera "Front door camera": rtsp://admin:***@' in done.stdout
    assert "it cannot be reached" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr


def test_a_recording_that_is_no_video(store, tmp_path):
    (tmp_path / "a.mp4").write_text("not a video")
    set_source(store, tmp_path / "a.mp4")
    assert "not a readable video" in faults(store.home)["camera"]


@pytest.mark.parametrize(
    ("levels", "channels", "state"), [(2, 3, "fault"), (255, 1, "warning"), (255, 3, "ok")]
)
def test_covered_grey_and_good_pictures(monkeypatch, tmp_path, levels, channels, state):
    patches = np.random.default_rng(0).integers(0, levels, (6, 8, channels), np.uint8)
    picture = np.kron(patches, np.ones((40, 40, 3 // channels), np.uint8))
    monkeypatch.setattr(devices, "live_frames", lambda *_: (picture for _ in range(99)))
    assert devices.check_camera("0", tmp_path, node_runs=False).state == state


def test_a_relay_is_checked_without_being_switched_on(store):
    with HttpRelayStandIn("shelly-gen2", password="right") as relay:
        wire(store, relay.wiring())
        assert faults(store.home) == {}
        wire(store, relay.wiring(password="wrong"))
        assert "password" in faults(store.home)["lock"]
    assert "cannot be reached" in faults(store.home)["lock"]
    assert relay.requests
    assert relay.changes == []


def test_a_running_nodes_relay_is_sent_nothing(store):
    with HttpRelayStandIn("shelly-gen1") as relay, store.home.lock("camera"):
        wire(store, relay.wiring())
        assert faults(store.home) == {}
    assert relay.requests == []


def test_a_door_whose_locks_node_was_removed(store):
    revoke_node(store, doors.all_nodes(store)[0].id, "test")
    assert "no camera owns it" in faults(store.home)["lock"]


def test_a_broker_that_is_down(store):
    use_broker(store.home.path, free_port())
    assert "cannot be reached" in faults(store.home)["broker"]


def test_the_embedded_brokers_port_is_taken(store):
    with socket.create_server(("127.0.0.1", 0)) as other:
        store.home.settings_file.write_text(f"[broker]\nport = {other.getsockname()[1]}")
        assert "cannot be used" in faults(store.home)["broker"]


def test_models_that_are_gone_or_damaged(store, tmp_path):
    store.home.models_folder = tmp_path
    change_site(store, "test", features_in_use="learned")
    assert "gone" in faults(store.home)["models"]
    (tmp_path / PUBLISHED[0].name).write_text("cut short")
    assert "damaged" in faults(store.home)["models"]


def test_a_disk_that_is_nearly_full_or_takes_no_more(store):
    assert check_disk(store.home, shutil.disk_usage(store.home.path).total).state == "fault"
    done = facegate(
        store.home.path,
        "doctor",
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert done.returncode == 1
    assert "fault    disk: cannot write" in done.stdout


def test_a_clock_that_went_back(store, monkeypatch):
    MachineClock(monkeypatch, store).jump(-86_400)
    assert "was expected" in faults(store.home)["clock"]
    assert [check_node_clock(ahead).state for ahead in (2, -86_400)] == ["ok", "warning"]


@pytest.mark.parametrize("name", ["facegate.toml", "facegate.db", "site.key"])
def test_a_damaged_file_of_the_home_is_named(store, name):
    store.close()
    (store.home.path / name).write_text("damaged " * 1000)
    assert name in faults(Home(store.home.path))["home"]


def test_a_running_site_is_judged_by_what_its_nodes_report(tmp_path):
    with RunningSite(tmp_path) as site:
        assert faults(site.home) == {}
        site.node.camera = "frozen"
        wait_for(lambda: site.status().nodes[site.node.id].camera == "frozen")
        assert faults(site.home) == {"camera": "the picture is frozen"}
        save_node(site.store, doors.Node(door=1, name="Gate", remote=True), "test")
        assert faults(site.home) == {"camera": "its node does not answer"}
        assert site.node.told(Unlock) == []


def test_a_contact_that_cannot_be_read_is_named(store, monkeypatch):
    monkeypatch.setitem(sys.modules, "gpiozero", None)
    wire(store, Wiring(contact="GPIO27"))
    with recognizer_service(store.home), camera_service(store.home):
        [finding] = wait_for(lambda: [one for one in examine(store.home) if one.check == "contact"])
    assert (finding.subject, finding.state) == ("Front door", "warning")
