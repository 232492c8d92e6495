import os
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder
from cryptography.x509.verification import Store as Authorities
from msgspec.structs import replace

from facegate.mosquitto.certificates import issue_certificates
from facegate.mosquitto.folder import set_up_mosquitto
from facegate.mosquitto.login_sync import reload_mosquitto, write_logins
from facegate.mosquitto.logins import acl_file, site_logins
from shared.errors import Refusal
from shared.operations.cameras import save_node
from shared.operations.doors import save_door
from shared.settings import read_settings
from shared.store.integrations.home_assistant import HomeAssistant, write_home_assistant
from shared.store.site import doors
from shared.wiring import Wiring


def set_up(store, host="door.test", **devices):
    folder = store.home.path / "mosquitto"
    set_up_mosquitto(store, folder, host, tls_port=8883, plain_port=None, devices=devices, actor="test")
    return folder


@pytest.mark.parametrize("year", [1970, 2030, 2200])
def test_an_earlier_authority_vouches_for_a_later_certificate_whatever_the_clock(store, year):
    earlier, later = (issue_certificates(store.home, [host]) for host in ("old.test", "door.test"))
    policy = PolicyBuilder().store(Authorities(x509.load_pem_x509_certificates(earlier.authority)))
    verifier = policy.time(datetime(year, 1, 1, 0, 0, 20, tzinfo=UTC)).build_server_verifier(
        x509.DNSName("door.test")
    )
    assert len(verifier.verify(x509.load_pem_x509_certificate(later.broker), [])) == 2


def test_no_password_is_stored_and_only_the_owner_reads_the_files(store):
    folder = set_up(store, relay=["relay/#"])
    stored = b"".join(file.read_bytes() for file in store.home.path.rglob("*") if file.is_file())
    assert not any(login.password.encode() in stored for login in site_logins(store))
    assert not any(file.stat().st_mode & 0o077 for file in folder.iterdir())
    assert not write_logins(store, folder)


def test_only_the_locks_node_reaches_the_doors_topics(store):
    set_up(store)
    owner, other = (save_node(store, doors.Node(door=1, name=name, remote=True), "test") for name in "AB")
    wiring = Wiring(lock="zigbee2mqtt", address="z/front lock", contact="z/contact", exit_request="GPIO4")
    save_door(store, replace(doors.get_door(store, 1), lock_node=owner.id, wiring=wiring), "test")
    site = store.home.site_name
    assert acl_file(site_logins(store)).splitlines() == [
        "user facegate", f"topic readwrite facegate/{site}/#", "",
        f"user node-{owner.id}", f"topic read facegate/{site}/down/{owner.id}", "topic read z/front lock",
        "topic read z/contact", f"topic write facegate/{site}/up/{owner.id}",
        "topic write z/front lock/set", "topic write z/front lock/get", "",
        f"user node-{other.id}", f"topic read facegate/{site}/down/{other.id}",
        f"topic write facegate/{site}/up/{other.id}",
    ]  # fmt: skip


def test_home_assistant_gets_a_login_once_it_is_turned_on(store):
    set_up(store)
    write_home_assistant(store, HomeAssistant(on=True))
    own, assistant = site_logins(store)
    assert assistant.writes == ["homeassistant/status", f"facegate-ha/{store.home.site_name}/+/unlock"]
    assert set(assistant.reads) < set(own.writes)


def test_running_it_again_keeps_devices_comments_and_the_earlier_brokers_password(store):
    before = '# mine\n[broker]\nhost = "old"\nusername = "a"\npassword = "b"\n[dashboard]\nport = 81\n'
    store.home.settings_file.write_text(before)
    set_up(store, one=["a/#"])
    set_up(store, " Other.Test. ", two=["b/+/c"])
    settings = read_settings(store.home)
    assert (settings.broker.username, settings.broker.host_for_nodes) == ("facegate", "other.test")
    assert (settings.dashboard.port, settings.mosquitto.devices) == (81, {"one": ["a/#"], "two": ["b/+/c"]})
    assert store.home.settings_file.read_text().startswith("# mine")
    assert (store.home.path / "facegate.toml.before").read_text() == before


@pytest.mark.parametrize("host", ["", "0.0.0.0", "door.test:8883", "mqtt://door", "a b", "192.168.1.300"])
def test_a_host_that_no_node_could_use_changes_nothing(store, host):
    with pytest.raises(Refusal, match="--host"):
        set_up(store, host)
    assert read_settings(store.home).broker.embedded


@pytest.mark.parametrize(
    ("name", "topic"),
    [
        ("a", "#"),
        ("a", "+/x"),
        ("a", "facegate/#"),
        ("a", "x\ny"),
        ("a", "x/#/y"),
        ("a:b", "x"),
        ("facegate", "x"),
    ],
)
def test_a_device_cannot_be_given_more_than_its_own(store, name, topic):
    with pytest.raises(Refusal):
        set_up(store, **{name: [topic]})
    assert read_settings(store.home).broker.embedded


def test_another_brokers_configuration_is_not_replaced(store):
    (store.home.path / "mosquitto").mkdir()
    (store.home.path / "mosquitto/mosquitto.conf").write_text("listener 1883")
    with pytest.raises(Refusal, match="another broker's"):
        set_up(store)
    assert (store.home.path / "mosquitto/mosquitto.conf").read_text() == "listener 1883"


def test_a_left_over_process_number_is_sent_no_signal(tmp_path):
    (tmp_path / "mosquitto.pid").write_text(str(os.getpid()))
    assert not reload_mosquitto(tmp_path)
