"""What the real recognizer knows of a node's copy, and what it logs of the node's own decisions."""

import time

import pytest
from commands import Commands
from msgspec.structs import replace
from sites import RunningSite, wait_for

from recognizer.live import reports
from shared.messages.node import Heartbeat, NodeSettings, Receipt
from shared.messages.offline import CopyOffer, OfflineDecision
from shared.operations import cameras, people, readers
from shared.operations.edits import Edit
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import audit
from shared.store.people.people import Person
from shared.store.site.doors import get_node
from shared.store.site.readers import find_copy_record, stale_copies

READER = {"kind": "wiegand", "d0": "23", "d1": "24", "offline_hours": 72}


@pytest.fixture
def site(tmp_path):
    with RunningSite(tmp_path) as running:
        cameras.save_node(
            running.store, replace(get_node(running.store, running.node.id), remote=True), "test"
        )
        running.ann = people.add_person(running.store, Person(name="Ann"), None, "test", badge="5000")
        readers.add_reader(running.store, 1, READER, "test")
        take_copy(running)
        yield running


def take_copy(site):
    def is_recorded():
        site.node.copy = next((offer.digest for offer in reversed(site.node.told(CopyOffer))), "")
        record = find_copy_record(site.store, site.node.id)
        return record and record.digest and record.revision == audit.revision(site.store)

    wait_for(is_recorded)


def stale(store):
    return stale_copies(store, time.time(), patience=0)


def test_a_door_is_behind_from_a_revocation_until_its_node_has_the_new_copy(site):
    people.add_person(site.store, Person(name="No badge"), None, "test")
    wait_for(lambda: not stale(site.store))  # that change leaves the copy as it is

    for suspended in (True, False):
        people.change_person(site.store, site.ann.id, Edit({"suspended": suspended}), "test")
        [behind] = stale(site.store)
        assert behind.expires_at == pytest.approx(time.time() + 72 * 3600, abs=180)
        wait_for(lambda: not find_copy_record(site.store, site.node.id).digest)
        assert stale(site.store)
        take_copy(site)
        assert not stale(site.store)


def test_a_lockdown_warns_of_a_door_on_another_machine_that_may_not_hear_of_it(site):
    assert "If Front door is cut off" in Commands(site.home.path).succeed("lockdown", "on").stderr


def test_a_removed_node_is_warned_of_until_it_says_that_its_copy_is_gone(site):
    cameras.revoke_node(site.store, site.node.id, "test")
    wait_for(lambda: site.node.told(NodeSettings)[-1].wiring is None)
    site.status()  # the recognizer has finished that round
    assert [copy.node_name for copy in stale(site.store)] == [None]
    site.node.channel.send(Heartbeat("none", None, ""))
    wait_for(lambda: not stale(site.store))


def test_after_a_restore_a_door_is_behind_until_its_node_is_heard(store, tmp_path):
    readers.add_reader(store, 1, READER, "test")
    commands = Commands(store.home.path)
    commands.text("backup", tmp_path / "backup.zip")
    assert not stale(store)
    store.close()
    commands.text("restore", tmp_path / "backup.zip", typed="y\n")
    with Store(store.home) as restored:
        assert [copy.door for copy in stale(restored)] == [1]


def test_each_row_is_logged_once_a_run_of_alarms_is_one_and_a_flood_waits(site, monkeypatch):
    monkeypatch.setattr(reports, "MOST_OFFLINE_ROWS", 4)
    monkeypatch.setattr(reports, "SECONDS_PER_REPORT", 3600)
    refusal = {"result": Result.DENIED, "reason": Reason.LOST_BADGE, "alarm": True, "person": 999}
    for number in (1, 2, 2, 3, 4):
        site.node.channel.send(OfflineDecision(number=number, at=time.time() - 60, **refusal))
    wait_for(lambda: len(site.node.told(Receipt)) == 4)
    site.status()
    assert [(row.offline, row.alarm) for row in site.events(Reason.LOST_BADGE)] == [
        (True, True),
        (True, False),
        (True, False),
    ]
