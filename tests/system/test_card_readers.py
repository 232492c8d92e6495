"""From libosdp's own reader, over a pseudo-terminal, through the running services to a relay."""

import time
from contextlib import ExitStack

import pytest
from commands import Commands
from osdp_devices import OsdpPanel, OsdpReader
from relay_stand_ins import HttpRelayStandIn
from sites import wait_for

from dashboard.integrations.records import announcement
from facegate.run import camera_service, recognizer_service
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import GetStatus, Status
from shared.operations import door_copies
from shared.operations.card_readings import await_card, get_reading, give_read_card
from shared.reasons import Reason, Result
from shared.store.log import events
from shared.store.site.doors import get_door
from shared.store.site.readers import find_copy_record


class Entrance:
    """A door with a reader, a relay and no camera. Its two services can be stopped apart."""

    def __init__(self, store, running):
        self.store, self.commands = store, Commands(store.home.path)
        self.server, self.node = running.enter_context(ExitStack()), ExitStack()
        self.relay = running.enter_context(HttpRelayStandIn("shelly-gen1"))
        self.reader = running.enter_context(OsdpReader(install_mode=True))
        running.enter_context(self.node)
        self.run = self.commands.text
        self.run(
            "door",
            "wire",
            1,
            "--lock",
            "shelly-gen1",
            "--address",
            self.relay.wiring().address,
            "--pulse",
            0.2,
        )
        self.run("person", "add", "Ann", "--badge", "123:38527")

    def start_server(self):
        self.server.enter_context(recognizer_service(self.store.home))

    def start_node(self):
        self.node.enter_context(camera_service(self.store.home))

    def wait_for_copy(self):
        node, revision = get_door(self.store, 1).lock_node, self.store.value("SELECT max(id) FROM audit")
        wait_for(
            lambda: (
                (found := find_copy_record(self.store, node)) and found.digest and found.revision >= revision
            )
        )

    def tap(self, number):
        """Returns whether the relay was pulsed, once the reader has beeped."""
        beeps, changes = len(self.reader.beeps()), len(self.relay.changes)
        self.reader.tap(number)
        wait_for(lambda: self.reader.beeps()[beeps:] and not self.relay.is_on)
        return self.relay.changes[changes:] == [True, False]

    def logged(self, reason):
        return [event for event in events.events_after(self.store, 0) if event.reason is reason]


@pytest.fixture
def entrance(store):
    with ExitStack() as running:
        yield Entrance(store, running)


def set_up(entrance, *options):
    added = entrance.run("reader", "add", 1, "--osdp", entrance.reader.port, *options)
    assert "facegate reader key 'Front door reader'" in added
    entrance.start_server()
    entrance.start_node()
    wait_for(lambda: entrance.commands.records("reader", "list")[0]["state"])
    assert "has its key" in entrance.run("reader", "key", "Front door reader", typed="y\n")


def test_a_new_reader_is_keyed_and_takes_cards_and_pins_but_not_while_the_server_is_down(entrance):
    set_up(entrance, "--no-offline")
    assert (entrance.tap("8099455"), entrance.tap("8099456")) == (True, False)
    assert entrance.reader.beeps() == [1, 3]
    assert "Green" in entrance.reader.colors()
    [grant] = entrance.logged(Reason.BADGE)
    assert (grant.offline, events.unlock_outcome(entrance.store, grant.id).lock) == (False, "unlocked")

    entrance.run("person", "add", "Bob", "--declines-face", "--pin", typed="042817\n042817\n")
    entrance.reader.press("9*042817#")
    wait_for(lambda: entrance.logged(Reason.PIN) and entrance.relay.changes == [True, False] * 2)
    wait_for(lambda: len(entrance.reader.beeps()) == 3)
    bob = entrance.logged(Reason.PIN)[0].person
    await_card(entrance.store, bob, 1)
    assert not entrance.tap("5000")
    give_read_card(entrance.store, bob, get_reading(entrance.store, bob).card, "test")
    assert entrance.tap("5000")

    entrance.reader.tamper(True)
    assert wait_for(lambda: entrance.logged(Reason.READER_TAMPERED))[0].alarm

    entrance.server.close()
    time.sleep(0.3)
    assert not entrance.tap("8099455")
    entrance.start_server()
    assert wait_for(lambda: entrance.logged(Reason.OFFLINE_REFUSED))[0].result is Result.DENIED
    assert entrance.logged(Reason.READER_KEYED)
    assert not list(entrance.store.home.nodes_folder.glob("*/copy"))


def test_a_cut_off_door_decides_through_a_restart_and_the_server_logs_each_row_once(
    entrance, store, monkeypatch
):
    monkeypatch.setattr(door_copies, "PATIENCE_SECONDS", 0)
    entrance.run("person", "add", "Bob", "--badge", "5000")
    set_up(entrance, "--offline")
    entrance.run("person", "set", "Bob", "--suspend")
    entrance.wait_for_copy()
    assert door_copies.stale_doors(store) == []

    entrance.server.close()
    entrance.node.close()
    lights = len(entrance.reader.colors())
    entrance.start_node()
    wait_for(lambda: entrance.reader.colors()[lights:])
    time.sleep(1)
    entrance.run("person", "set", "Ann", "--suspend")
    assert [name for name, _ in door_copies.stale_doors(store)] == ["Front door"]
    assert "Front door: its node has heard of no change" in entrance.commands.succeed("door", "list").stderr
    assert (entrance.tap("8099455"), entrance.tap("5000")) == (True, False)
    entrance.run("lockdown", "on")
    assert not entrance.tap("8099455")
    entrance.run("lockdown", "off")

    entrance.start_server()
    entrance.wait_for_copy()
    wait_for(lambda: not list(store.home.nodes_folder.glob("*/decisions/*")))
    assert door_copies.stale_doors(store) == []
    rows = [event for event in events.events_after(store, 0) if event.offline]
    assert [row.reason for row in rows] == [Reason.BADGE, Reason.SUSPENDED, Reason.LOCKDOWN]
    assert (rows[0].rule, events.unlock_outcome(store, rows[0].id).lock) == ("Everyone: any time", "unlocked")
    assert not entrance.tap("8099455")
    assert not entrance.logged(Reason.LOCK_SILENT)
    entrance.run("verify")
    assert entrance.run("events").count("OFFLINE") == 3
    assert announcement(store, rows[0]).result is Result.RECOGNIZED  # or a receiver would open something late

    entrance.run("door", "set", 1, "--offline-hours", 0)
    wait_for(lambda: not list(store.home.nodes_folder.glob("*/copy")))


def test_a_panel_gets_the_card_number_of_a_person_who_is_granted_and_of_nobody_else(entrance, store):
    with OsdpPanel(bytes(range(16))) as panel:
        entrance.run("door", "wire", 1, "--lock", "osdp-panel", "--address", panel.cable.port)
        set_up(entrance)
        wait_for(lambda: panel.panel.is_sc_active(0) and list(store.home.nodes_folder.glob("*/panel.key")))
        with RecognizerClient(store.home) as client:
            wait_for(
                lambda: (
                    [one.door.lock for one in client.ask(GetStatus(), Status).nodes.values()] == ["locked"]
                )
            )
        entrance.tap("8099456")
        entrance.tap("8099455")
        entrance.commands.run("unlock", 1)
        assert "card number" in wait_for(lambda: entrance.logged(Reason.LOCK_SILENT))[0].rule
        assert panel.cards == ["00111101110010110011111110"]
        entrance.node.close()
