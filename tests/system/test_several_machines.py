"""A site and its remote cameras, each in a home of its own, on the real Mosquitto."""

import queue
import re
import socket
import ssl
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from msgspec.structs import replace
from relay_stand_ins import MqttRelayStandIn
from sites import (
    KNOWN,
    PATIENCE,
    Service,
    enrol_orl,
    facegate,
    facegate_json,
    free_port,
    is_listening,
    mosquitto,
    wait_for,
    write_video,
)  # fmt: skip

from facegate.doctor.examination import examine
from facegate.doctor.link import check_broker
from facegate.mosquitto.certificates import issue_certificates
from facegate.mosquitto.login_sync import keeping_logins, write_logins
from facegate.mosquitto.logins import site_logins
from facegate.run import recognizer_service
from shared.home import Home
from shared.joining import joined_cameras, keep_join, read_join_file
from shared.messages.bus import Bus
from shared.messages.sealing import LARGEST_MESSAGE, topic
from shared.operations.cameras import make_join_file, revoke_node, save_node
from shared.operations.doors import save_door
from shared.reasons import Result
from shared.settings import read_settings
from shared.store.log import events
from shared.store.opening import open_store
from shared.store.site import doors
from shared.wiring import Camera

DEPLOY = Path(__file__).parents[2] / "deploy"


class Site:
    def __init__(self, folder, program):
        self.path, self.program, self.port = folder, program, free_port()
        self.home, self.broker_folder = Home(folder / "site"), folder / "the broker"
        options = ["--host", "localhost", "--port", self.port, "--device", "relay", "site/#"]
        facegate(self.home.path, "mosquitto", self.broker_folder, *options)
        self.store = open_store(self.home)

    @contextmanager
    def broker(self, *line):
        line = line or [self.program("mosquitto"), "-c", self.broker_folder / "mosquitto.conf"]
        with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
            try:
                wait_for(lambda: is_listening(self.port))
                yield process
            finally:
                process.terminate()

    def add_camera(self, name, source=""):
        return save_node(
            self.store, doors.Node(door=1, name=name, remote=True, camera=Camera(source)), "test"
        ).id

    def joined(self, node, **changes):
        (self.path / "join").write_bytes(make_join_file(self.store, node, "test"))
        keep_join(home := Home(self.path / node), replace(read_join_file(self.path / "join"), **changes))
        return home

    def login(self, name):
        password = next(login.password for login in site_logins(self.store) if login.name == name)
        return replace(read_settings(self.home).broker, username=name, password=password)


@pytest.fixture
def site(tmp_path, program):
    site = Site(tmp_path, program)
    with site.store:
        yield site


@contextmanager
def connected(broker):
    bus = Bus(broker)
    bus.heard = queue.SimpleQueue()
    bus.subscribe("#", lambda message: bus.heard.put((message.topic, message.payload)))
    bus.start()
    try:
        wait_for(lambda: bus.connected)
        yield bus
    finally:
        bus.stop()


def faults(home):
    return {finding.check: finding.detail for finding in examine(home) if finding.state == "fault"}


def peak_megabytes(service):
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{service.process.pid}/status").read_text())[1]) / 1000
    )


def test_a_camera_added_to_a_running_site_joins_and_opens_its_door(site, tmp_path, monkeypatch):
    person = enrol_orl(site.store, KNOWN[0])
    video, node_home = write_video(tmp_path / "door.avi", [KNOWN] * 3), tmp_path / "node"
    with (
        site.broker(),
        recognizer_service(site.home),
        MqttRelayStandIn("zigbee2mqtt", site.login("relay")) as relay,
    ):
        adding = ["cameras", "add", "Gate", "--door", "Front door", "--remote", "--source", video]
        facegate(site.home.path, *adding, cwd=tmp_path)
        node = doors.all_nodes(site.store)[-1].id
        wired = {"lock_node": node, "wiring": relay.wiring(pulse=1.0), "liveness_waived": True}
        save_door(site.store, replace(doors.get_door(site.store, 1), **wired), "test")
        facegate(node_home, "join", *tmp_path.glob("*.join"))

        monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
        with Service(node_home, "camera") as camera:
            wait_for(lambda: relay.changes[:2] == [True, False])
            assert faults(Home(node_home)) == {}
            assert peak_megabytes(camera) < 150
            assert camera.stop() == 0

    grant = next(event for event in events.events_after(site.store, 0) if event.result is Result.GRANTED)
    assert (grant.person, grant.node) == (person.id, node)
    assert camera.line_with("AdaBoost")
    imported = {line.split()[-1].split(".")[0] for line in camera.lines if line.startswith("import time:")}
    assert "cv2" in imported
    assert not imported & {"scipy", "flask", "sqlite3", "sqlite_utils", "recognizer", "dashboard"}
    assert not [*node_home.glob("site.key"), *node_home.glob("facegate.db*")]


def test_a_camera_with_the_learned_detector_stays_small(site, tmp_path, models_folder):
    enrol_orl(site.store, KNOWN[0])
    revoke_node(site.store, doors.all_nodes(site.store)[0].id, "test")  # the next one owns the lock
    home = site.joined(site.add_camera("Gate", str(write_video(tmp_path / "door.avi", [KNOWN] * 3))))
    with (
        site.broker(),
        recognizer_service(site.home),
        Service(home.path, "camera", models=models_folder) as camera,
    ):
        wait_for(lambda: any(event.result is Result.GRANTED for event in events.events_after(site.store, 0)))
        assert peak_megabytes(camera) < 150
    assert not any("AdaBoost" in line for line in camera.lines)


def test_a_login_reaches_its_own_topics_only(site):
    node, other = site.add_camera("Gate"), site.add_camera("Yard")
    write_logins(site.store, site.broker_folder)
    up, down, others_up, others_down = (
        topic(site.home.site_name, direction, device)
        for device in (node, other)
        for direction in ("up", "down")
    )
    with ExitStack() as stack:
        stack.enter_context(site.broker())
        own = stack.enter_context(connected(site.login("facegate")))
        camera = stack.enter_context(connected(site.login(f"node-{node}")))
        relay = stack.enter_context(connected(site.login("relay")))
        # A broker keeps each sender's order, so what was let through would arrive before the last one.
        for place in (others_up, others_down, down, "site/lock/set", up):
            camera.publish(place, "from the camera")
        assert own.heard.get(timeout=PATIENCE) == (up, b"from the camera")
        for place in (down, "site/lock"):
            relay.publish(place, "from the relay")
        assert relay.heard.get(timeout=PATIENCE) == ("site/lock", b"from the relay")
        for place in (others_down, up, down):
            own.publish(place, bytes(LARGEST_MESSAGE))
        assert camera.heard.get(timeout=PATIENCE) == (down, bytes(LARGEST_MESSAGE))

        relay.publish("site/lock", bytes(2 * LARGEST_MESSAGE))
        wait_for(lambda: not relay.connected)


@pytest.mark.parametrize("in_a_container", [False, True])
def test_logins_follow_the_cameras_with_nothing_to_rerun(site, in_a_container, monkeypatch):
    line = []
    if in_a_container:
        monkeypatch.setenv("PATH", f"{Path(site.program('mosquitto')).parent}:/usr/bin:/bin")
        monkeypatch.setattr("facegate.mosquitto.login_sync.reload_mosquitto", lambda _: False)
        line = ["sh", DEPLOY / "run-mosquitto.sh", site.broker_folder]
    with site.broker(*line) as broker, keeping_logins(site.home, site.broker_folder):
        leaving, staying = site.add_camera("Gate"), site.add_camera("Yard")
        with (
            connected(site.login(f"node-{leaving}")) as gate,
            connected(site.login(f"node-{staying}")) as yard,
        ):
            breaks = []
            yard._after_connect = lambda: breaks.append("connected again")
            revoke_node(site.store, leaving, "test")
            wait_for(lambda: "refused" in gate.fault)
            assert (yard.connected, breaks) == (True, [])
    assert broker.returncode == 0


def test_a_wrong_authority_or_login_is_refused_and_named(site, tmp_path):
    node = site.add_camera("Gate")
    write_logins(site.store, site.broker_folder)
    with site.broker():
        assert faults(site.joined(node)) == {"recognizer": "it does not answer this camera"}
        right = joined_cameras(site.joined(node))[0].broker
        for login in ({"password": "wrong"}, {"username": ""}):
            assert "refused" in check_broker(replace(right, **login), "").detail

        home = site.joined(
            node, authority=issue_certificates(Home(tmp_path / "other"), ["localhost"]).authority.decode()
        )
        assert "is not trusted" in faults(home)["broker"]
        with Service(home.path, "camera") as camera:
            assert "certificate" in camera.line_with("No broker")


def test_under_a_new_name_the_running_broker_has_a_new_certificate_from_the_same_authority(site):
    earlier = ssl.create_default_context(cadata=(site.home.path / "broker-ca.pem").read_text())

    def is_trusted_as(name):
        with socket.create_connection(("127.0.0.1", site.port)) as connection, suppress(ssl.SSLError):
            earlier.wrap_socket(connection, server_hostname=name).close()
            return True
        return False

    with site.broker():
        assert not is_trusted_as("127.0.0.2")
        again = ["mosquitto", site.broker_folder, "--host", "127.0.0.2", "--port", site.port]
        assert "is reloaded" in facegate(site.home.path, *again).stdout
        wait_for(lambda: is_trusted_as("127.0.0.2"))


def test_the_doctor_finds_a_silent_mqtt_relay_and_switches_none_on(site):
    relay = MqttRelayStandIn("zigbee2mqtt", site.login("relay"))
    save_door(site.store, replace(doors.get_door(site.store, 1), wiring=relay.wiring()), "test")
    write_logins(site.store, site.broker_folder)
    with site.broker(), relay:
        assert list(faults(site.home)) == ["recognizer"]  # which is stopped
        relay.silent = True
        assert list(faults(site.home)) == ["recognizer", "lock"]
    assert relay.changes == []


def test_a_broker_that_the_user_already_has(tmp_path, program):
    home, port = Home(tmp_path / "site"), free_port()
    passwords, acl = tmp_path / "passwords", tmp_path / "acl"
    subprocess.run([program("mosquitto_passwd"), "-b", "-c", passwords, "mine", "my password"], check=True)
    home.settings_file.write_text(
        f'[broker]\nhost = "127.0.0.1"\nport = {port}\nusername = "mine"\npassword = "my password"'
    )
    said = facegate(
        home.path, "cameras", "add", "Gate", "--door", "Front door", "--remote", cwd=tmp_path
    ).stdout
    assert "facegate logins" in said
    passwords.write_text(passwords.read_text() + facegate(home.path, "logins", "--passwords").stdout)
    acl.write_text(facegate(home.path, "logins", "--acl").stdout)
    (file,) = tmp_path.glob("*.join")
    assert facegate_json(home.path, "logins")[0]["password"] == read_join_file(file).broker.password

    configuration = f"user {passwords.owner()}\npassword_file {passwords}\nacl_file {acl}"
    with mosquitto(program, tmp_path, port, configuration), recognizer_service(home):
        facegate(tmp_path / "node", "join", file)
        assert faults(Home(tmp_path / "node")) == {}
        facegate(
            tmp_path / "other",
            "join",
            file,
            "--username",
            "mine",
            input="my password\n",
            start_new_session=True,
        )
        assert faults(Home(tmp_path / "other")) == {}
