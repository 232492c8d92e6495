"""After `facegate replace-keys`, what a lost backup holds opens nothing, and the site goes on working."""

import subprocess

import pytest
from commands import Commands
from enrolled import holders, visit
from msgspec.structs import replace
from sites import free_port, is_listening, wait_for

from facegate.doctor.examination import examine
from facegate.doctor.link import check_broker
from facegate.run import recognizer_service
from shared.home import Home
from shared.joining import joined_cameras, keep_join, read_join_file
from shared.operations import accounts, readers, signing_in
from shared.operations.cameras import make_join_file, save_node
from shared.operations.people import add_person
from shared.store.maintenance.verification import log_faults
from shared.store.opening import open_store
from shared.store.people.people import Person
from shared.store.site.doors import Node
from shared.store.site.readers import get_reader


def join_of(store, node, folder):
    (file := folder / "camera.join").write_bytes(make_join_file(store, node, "test"))
    return read_join_file(file)


def camera_with(join, folder):
    keep_join(home := Home(folder), join)
    return home


def faults(home):
    return {finding.check: finding.detail for finding in examine(home) if finding.state == "fault"}


def test_the_old_certificate_login_and_key_are_each_refused(store, tmp_path, program):
    commands, port, folder = Commands(store.home.path), free_port(), store.home.path / "mosquitto"
    node = save_node(store, Node(door=1, name="Gate", remote=True), "test").id
    commands.succeed("mosquitto", "--host", "localhost", "--port", port)
    old = join_of(store, node, tmp_path)

    assert f"facegate join-file {node}" in commands.text("replace-keys", "--yes")
    new = join_of(store, node, tmp_path)
    line = [program("mosquitto"), "-c", folder / "mosquitto.conf"]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as broker:
        try:
            wait_for(lambda: is_listening(port))
            with recognizer_service(store.home):
                assert faults(camera_with(new, tmp_path / "new")) == {}
                old_authority = camera_with(replace(new, authority=old.authority), tmp_path / "a")
                assert "is not trusted" in faults(old_authority)["broker"]
                old_login = camera_with(replace(new, broker=old.broker), tmp_path / "b")
                assert "refused" in check_broker(joined_cameras(old_login)[0].broker, "").detail
                old_key = camera_with(replace(new, key=old.key), tmp_path / "c")
                assert faults(old_key) == {"recognizer": "it does not answer this camera"}
        finally:
            broker.terminate()


def test_people_and_the_log_stay_and_a_restore_brings_no_old_key_back(store, tmp_path):
    commands, home = Commands(store.home.path), store.home
    ann = add_person(store, Person(name="Ann"), None, "test", badge="7001", pin="402817")
    visit(store, person=ann.id)
    reader = readers.add_reader(store, 1, {"kind": "osdp", "port": "/dev/ttyUSB0"}, "test")
    signing_in.start_session(store, accounts.add_account(store, "bo", "guard", "a long password", "t"), "")
    commands.succeed("backup", tmp_path / "lost.zip")
    old = home.device_secret("cookies"), reader.key

    said = commands.text("replace-keys", "--yes")
    new = home.device_secret("cookies"), get_reader(store, reader.id).key
    assert not set(old) & set(new)
    assert ("Front door reader" in said, "Have bo choose a new password" in said) == (True, True)
    assert (holders(store, "badge", "7001"), holders(store, "pin", "402817")) == ([ann], [ann])
    assert (list(log_faults(store)), store.value("SELECT count(*) FROM sessions")) == ([], 0)

    commands.succeed("backup", tmp_path / "new.zip")
    store.close()
    commands.succeed("restore", tmp_path / "lost.zip")
    Commands(tmp_path / "elsewhere").succeed("restore", tmp_path / "new.zip")
    for restored in (home, Home(tmp_path / "elsewhere")):
        with open_store(restored) as there:
            assert (restored.device_secret("cookies"), get_reader(there, reader.id).key) == new


@pytest.mark.parametrize("service", ["recognizer", "dashboard", "camera"])
def test_the_keys_of_a_running_site_stay(store, service):
    with store.home.lock(service):
        assert "stop Facegate" in Commands(store.home.path).refusal("replace-keys", "--yes")
    assert not store.home.keys_replaced_at
