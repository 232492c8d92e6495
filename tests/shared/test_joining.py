import pytest
from sites import facegate

from facegate.mosquitto.certificates import issue_certificates
from shared.errors import Refusal
from shared.home import Home
from shared.joining import joined_cameras, keep_join, read_join_file
from shared.operations.cameras import make_join_file, save_node
from shared.store.log import audit
from shared.store.opening import open_store
from shared.store.site import doors

OWN_BROKER = """[broker]
host = "localhost"
host_for_nodes = "door.test"
username = "admin"
password = "the site's own"
tls = true
ca_file = "bundle.pem"
"""


@pytest.fixture
def store(tmp_path):
    with open_store(Home(tmp_path / "site")) as store:
        certificates = issue_certificates(store.home, ["door.test"])
        (store.home.path / "bundle.pem").write_bytes(certificates.authority + certificates.broker_key)
        store.home.settings_file.write_text(OWN_BROKER)
        yield store


def add_remote(store, name="Gate"):
    return save_node(store, doors.Node(door=1, name=name, remote=True), "test").id


@pytest.fixture
def file(store, tmp_path):
    (tmp_path / "gate.join").write_bytes(make_join_file(store, add_remote(store), "Ada"))
    return tmp_path / "gate.join"


def test_a_join_file_holds_only_its_own_secrets_and_is_audited(store, file):
    join = read_join_file(file)
    assert (join.broker.host, join.broker.port, join.broker.tls) == ("door.test", 8883, True)
    assert join.broker.username == f"node-{join.device}"
    assert join.key == store.home.secret(f"device {join.device}")
    assert "BEGIN CERTIFICATE" in join.authority
    assert not any(secret in file.read_text() for secret in ("the site's own", "PRIVATE KEY"))
    last = audit.changes_since(store, 0)[-1]
    assert (last.actor, last.action, last.subject_id) == ("Ada", "made a join file for", join.device)


def test_a_site_on_the_embedded_broker_is_told_what_to_do_first(store):
    store.home.settings_file.unlink()
    with pytest.raises(Refusal, match="facegate mosquitto"):
        make_join_file(store, add_remote(store), "test")


def test_a_local_camera_has_no_join_file(store):
    with pytest.raises(Refusal, match="another machine"):
        make_join_file(store, doors.all_nodes(store)[0].id, "test")


def test_one_home_can_hold_several_cameras_and_no_site_key(store, file, tmp_path):
    home = Home(tmp_path / "node")
    assert not home.has_joined
    for _ in range(2):
        keep_join(home, read_join_file(file))
    file.write_bytes(make_join_file(store, add_remote(store, "Yard"), "test"))
    keep_join(home, read_join_file(file))
    assert home.has_joined
    assert {one.device for one in joined_cameras(home)} == {one.id for one in doors.all_nodes(store)[1:]}
    assert not home.key_file.exists()
    assert not any(kept.stat().st_mode & 0o077 for kept in home.nodes_folder.rglob("*"))


def test_a_site_does_not_become_a_camera(store, file):
    with pytest.raises(Refusal, match="holds a site"):
        keep_join(store.home, read_join_file(file))


@pytest.mark.parametrize("command", [["cameras", "list"], ["recognizer"], ["lockdown", "on"]])
def test_a_cameras_home_does_not_become_a_site(file, tmp_path, command):
    home = Home(tmp_path / "node")
    keep_join(home, read_join_file(file))
    done = facegate(home.path, *command, check=False, timeout=60)
    assert done.returncode == 1
    assert "camera" in done.stderr
    assert not home.key_file.exists()
    assert not home.database_file.exists()


def test_a_file_that_went_through_a_windows_editor_reads_the_same(file):
    clean = read_join_file(file)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_join_file(file) == clean


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: b"\xff\xd8\xff\xe0 a photo",
        lambda whole: whole + b"#" * 2_000_000,
        lambda whole: whole.replace(b"MII", b"", 1),
        lambda whole: whole.replace(b'device = "', b'device = "../'),
    ],
)
def test_a_damaged_file_is_refused(file, damage):
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(Refusal, match="not a whole join file"):
        read_join_file(file)


def test_the_command_writes_for_the_owner_only_and_over_nothing_else(store, tmp_path):
    add_remote(store)
    said = facegate(store.home.path, "join-file", "gate", tmp_path / "a").stdout
    assert "needs the login node-" in said
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
    refused = facegate(store.home.path, "join-file", "gate", store.home.settings_file, check=False)
    assert "is not a join file" in refused.stderr
    assert store.home.settings_file.read_text() == OWN_BROKER
