"""A cut-off node's decisions, from a copy of a real site, with no broker and no threads."""

import errno
import hashlib
import math
import time
import zlib
from datetime import datetime, timedelta

import pytest
from commands import Commands
from enrolled import change, enrol
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from camera_node.door.actions import Notice
from camera_node.door.offline import clock, held_copy, journal, loop
from camera_node.door.offline.loop import OfflineLoop
from camera_node.door.offline.rulings import resolve_offline
from shared.access.guesses import Guess
from shared.access.steps import ShownCode, resolve_code
from shared.machine_clock import ClockReading
from shared.messages.node import CODE_RECEIPT, CodeShown, NodeSettings, Receipt, Signal, Unlock
from shared.messages.offline import CopyOffer, CopyPart, CopyRequest, OfflineDecision
from shared.operations.credentials import change_credential
from shared.operations.door_copies import copy_of, with_names
from shared.operations.doors import add_door, change_door
from shared.operations.edits import Edit
from shared.operations.groups import add_group, add_rule
from shared.operations.people import add_person
from shared.operations.rulings import situation_at
from shared.operations.schedules import add_schedule
from shared.reasons import Reason, Result
from shared.store.people.credentials import badge_digest, credentials_of, digests_for, find_credentials
from shared.store.people.people import Person
from shared.store.site.doors import get_door
from shared.store.site.settings import read_site
from shared.wiring import Camera, Wiring

HOUR = 3600
PART = 100


class Machine:
    """The node's machine, with its clocks, its folder and a link that the test works by hand."""

    def __init__(self, store, folder, monkeypatch):
        self.store, self.folder = store, folder
        self.reading, self.has_battery = ClockReading(time.time(), "boot", 100.0), True
        self.linked = self.local_lockdown = False
        self.sent, self.told, self.notices = [], [], []
        for module in (clock, held_copy):
            monkeypatch.setattr(module, "read_clock", lambda: self.reading)
        monkeypatch.setattr(clock, "runs_while_off", lambda _: self.has_battery)
        self.restart()

    def heard_within(self, _seconds):
        return self.linked

    def send(self, message):
        self.sent.append(message)

    def restart(self):
        self.loop = OfflineLoop(
            self,
            self.folder,
            self.told.append,
            self.notices.append,
            lambda: None,
            lambda: self.local_lockdown,
        )

    def wait(self, seconds):
        self.reading = replace(
            self.reading, at=self.reading.at + seconds, uptime=self.reading.uptime + seconds
        )

    def reboot(self, clock_moves):
        self.reading = ClockReading(self.reading.at + clock_moves, self.reading.boot + " again", 20.0)
        self.restart()

    def work(self, *events):
        for event in (*events, None):
            self.loop.post(event)
        self.loop.run()

    def fetch_copy(self, **offered):
        packed = copy_of(self.store, get_door(self.store, 1)).packed()
        digest = hashlib.sha256(packed).hexdigest()
        self.work(CopyOffer(digest, math.ceil(len(packed) / PART), **{"utc": time.time()} | offered))
        while self.sent and isinstance(request := self.sent.pop(), CopyRequest):
            self.work(CopyPart(digest, request.part, packed[request.part * PART :][:PART]))
        assert self.loop.copy_digest == digest

    def opens(self, value, kind="badge"):
        self.told.clear()
        self.loop.show(CodeShown(kind, value, 1))
        self.work()
        return any(isinstance(message, Unlock) for message in self.told)

    def rows(self):
        """As they are on the disk."""
        return list(journal.Journal(self.folder).rows.values())


def holder(store, name, groups=(1,), **codes):
    return add_person(store, Person(name=name, declines_face=True), groups, "test", **codes)


@pytest.fixture
def machine(store, tmp_path, monkeypatch):
    change_door(store, 1, Edit({"offline_hours": 72}), "test")
    running = Machine(store, tmp_path / "node", monkeypatch)
    running.ann = holder(store, "Ann Quill", badge="123:38527", pin="042817")
    running.fetch_copy()
    return running


def test_a_badge_or_pin_opens_the_door_through_a_restart_and_a_wrong_one_does_not(machine):
    machine.restart()
    assert (machine.opens("8099455"), machine.opens("042817", "pin"), machine.opens("8099456")) == (
        True,
        True,
        False,
    )
    assert machine.told == [Signal("denied")]
    rows = [(row.reason, row.person) for row in machine.rows()]
    assert set(rows) == {
        (Reason.BADGE, machine.ann.id),
        (Reason.PIN, machine.ann.id),
        (Reason.WRONG_BADGE, None),
    }


def test_a_visitors_pass_opens_its_door_until_it_ends(machine, store):
    commands = Commands(store.home.path)
    commands.text("pass", "doors", "Front door")
    ends = f"{read_site(store).local(time.time() + 2 * HOUR):%Y-%m-%d %H:%M}"
    commands.text("pass", "add", "Tom", "--host", "Ann Quill", "--door", 1, "--card", "7000", "--ends", ends)
    machine.fetch_copy()
    assert machine.opens("7000")
    assert with_names(store, machine.rows()[0].rule) == "Visitor’s pass: any time"
    machine.wait(4 * HOUR)
    assert not machine.opens("7000")


def test_the_row_is_on_disk_before_the_unlock_and_a_full_disk_keeps_the_door_locked(machine, monkeypatch):
    on_disk = []
    machine.loop._tell_door = lambda unlock: on_disk.append(
        [row.number for row in machine.rows()] == [unlock.grant]
    )
    machine.opens("8099455")
    assert on_disk == [True]

    def disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    machine.restart()
    monkeypatch.setattr(journal, "write_private", disk_full)
    assert not machine.opens("8099455")
    assert "No space left" in machine.notices[0].detail


def test_a_decision_that_took_too_long_opens_nothing(machine, monkeypatch):
    monkeypatch.setattr(loop, "LATEST_SECONDS", 0)
    assert not machine.opens("8099455")
    assert [row.lock for row in machine.rows()] == ["failed"]


def test_a_code_goes_to_the_server_or_is_decided_here_but_never_both(machine):
    machine.linked = True
    assert not machine.opens("8099455")
    machine.linked = False
    machine.work()
    assert (machine.sent, machine.rows(), machine.told) == ([CodeShown("badge", "8099455", 1)], [], [])


@pytest.mark.parametrize("answered", [True, False])
def test_a_code_that_the_server_never_answers_is_reported(machine, monkeypatch, answered):
    machine.linked = True
    machine.opens("8099455")
    monkeypatch.setattr(loop, "SERVER_ANSWER_SECONDS", 0)
    machine.work(Receipt(CODE_RECEIPT if answered else "another"))
    assert [notice.kind for notice in machine.notices] == ([] if answered else ["code unanswered"])
    assert (machine.rows(), machine.told) == ([], [])


def test_a_row_is_sent_with_the_locks_answer_until_its_receipt(machine):
    machine.opens("8099455")
    [unlock] = machine.told
    machine.linked = True
    machine.work(Receipt("another"))
    assert machine.sent == []
    machine.work(Notice("unlocked", unlock.grant), Notice("opened", unlock.grant))
    machine.restart()
    machine.work(Receipt("another"))
    row = machine.sent[-1]
    assert isinstance(row, OfflineDecision)
    assert (row.lock, row.opened) == ("unlocked", True)
    machine.work(Receipt(str(row.number)))
    assert machine.rows() == []


def test_the_copy_expires_and_setting_the_clock_back_does_not_revive_it(machine):
    machine.wait(71 * HOUR)
    assert machine.opens("8099455")
    machine.wait(HOUR + 60)
    assert not machine.opens("8099455")
    machine.reboot(-HOUR)
    assert not machine.opens("8099455")
    assert not (machine.folder / "copy").exists()


def test_an_offer_from_a_server_that_doubts_its_clock_does_not_prolong_the_copy(machine):
    machine.wait(71 * HOUR)
    machine.fetch_copy(utc=None)
    machine.wait(2 * HOUR)
    assert not machine.opens("8099455")


@pytest.mark.parametrize(
    ("battery", "wrong_before", "moves", "opens"),
    [(True, 0, HOUR, True), (False, 0, 5, False), (True, 0, -HOUR, False), (True, -HOUR, 2 * HOUR, False)],
)
def test_after_a_power_cut_it_decides_only_with_a_clock_that_ran_on(
    machine, battery, wrong_before, moves, opens
):
    machine.reboot(wrong_before)
    machine.fetch_copy()
    machine.has_battery = battery
    machine.reboot(moves)
    assert machine.opens("8099455") is opens
    assert opens or "clock" in machine.notices[0].detail


def test_until_it_reboots_a_node_keeps_the_servers_time_whatever_its_own_clock_says(machine):
    machine.reading, machine.has_battery = replace(machine.reading, at=12.0), False
    machine.restart()
    assert machine.opens("8099455")
    assert machine.rows()[0].at == pytest.approx(time.time(), abs=60)


@pytest.mark.parametrize("known_from", ["settings", "copy", "the site's files"])
def test_a_lockdown_holds(machine, store, known_from):
    if known_from == "settings":
        machine.work(NodeSettings(Camera(), Wiring(), lockdown=True))
    elif known_from == "copy":
        (store.home.lockdown_folder / "all").touch()
        machine.fetch_copy()
        machine.restart()
    else:
        machine.local_lockdown = True
    assert not machine.opens("8099455")
    assert machine.rows()[0].reason is Reason.LOCKDOWN


def test_two_factors_are_still_needed_and_a_face_is_never_one_of_them(machine, store):
    enrol(store, "Bea", 2, badge="5000", pin="551177")
    change_door(store, 1, Edit({"mode": "face-and-code"}), "test")
    machine.fetch_copy()
    assert [machine.opens(*code) for code in [("5000",), ("551177", "pin"), ("042817", "pin")]] == [False] * 3
    assert Reason.OFFLINE_REFUSED in [row.reason for row in machine.rows()]
    assert (machine.opens("8099455"), machine.told) == (False, [Signal("waiting")])
    assert (machine.opens("042817", "pin"), machine.opens("042817", "pin")) == (True, False)
    machine.opens("8099455")
    machine.wait(31)
    assert not machine.opens("042817", "pin")


def test_guesses_count_through_a_restart_together_with_those_at_the_server(machine):
    machine.fetch_copy(guesses=tuple(Guess(at=time.time() - ago, kind="pin") for ago in (1, 2, 3)))
    for pin in ("1111", "2222"):
        machine.wait(1)
        machine.opens(pin, "pin")
    machine.restart()
    assert not machine.opens("042817", "pin")
    machine.wait(31)
    assert machine.opens("042817", "pin")


def test_a_new_copy_that_cannot_be_written_does_not_leave_the_old_one(machine, store, monkeypatch):
    def disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    change(store, machine.ann, suspended=True)
    monkeypatch.setattr(held_copy, "write_private", disk_full)
    machine.fetch_copy()
    machine.restart()
    assert not machine.opens("8099455")


@pytest.mark.parametrize("ending", [CopyOffer(), NodeSettings(Camera(), None, True), "damage"])
def test_a_copy_that_is_withdrawn_or_damaged_opens_nothing(machine, ending):
    if ending == "damage":
        (machine.folder / "copy").write_bytes((machine.folder / "copy").read_bytes()[:-9])
    else:
        machine.work(ending)
    machine.restart()
    assert not machine.opens("8099455")


def test_a_stolen_node_has_no_name_and_nothing_of_other_doors(machine, store):
    vault, keepers = add_door(store, "Vault", "test"), add_group(store, "Keepers", "test")
    add_rule(store, keepers.id, [vault.id], None, "test")
    holder(store, "Cy", [keepers.id], badge="7000")
    bea = enrol(store, "Beatrix", 2, badge="5000", pin="551177")
    change_credential(
        store, credentials_of(store, bea.id, "badge")[0].id, Edit({"label": "Beatrix's fob"}), "test"
    )
    machine.fetch_copy()
    machine.opens("8099455")
    stolen = zlib.decompress((machine.folder / "copy").read_bytes())
    stolen += b"".join(file.read_bytes() for file in machine.folder.rglob("*") if file.is_file())
    assert badge_digest(store.home, "5000") in stolen
    secrets = [
        b"Quill",
        b"Beatrix",
        b"Vault",
        b"Keepers",
        b"Everyone",
        b"8099455",
        badge_digest(store.home, "7000"),
    ]
    assert [one for one in (*secrets, credentials_of(store, bea.id, "pin")[0].digest) if one in stolen] == []


def test_the_node_rules_as_the_server_would(store):
    nights, shift = (
        add_group(store, "Nights", "test"),
        add_schedule(store, "Shift", "mon-fri 22:00-06:00", "test"),
    )
    add_rule(store, nights.id, [1], shift.id, "test")
    soon = datetime.now().replace(second=0, microsecond=0) + timedelta(days=3)  # noqa: DTZ005
    people = [holder(store, f"P{n}", [nights.id if n % 2 else 1], badge=str(1000 + n)) for n in range(8)]
    change(store, people[2], suspended=True)
    change(store, people[3], ends=soon)
    change(store, people[4], starts=soon)
    change_credential(store, credentials_of(store, people[5].id)[0].id, Edit({"state": "lost"}), "test")
    change_credential(store, credentials_of(store, people[6].id)[0].id, Edit({"ends": soon}), "test")
    door, results = get_door(store, 1), set()
    copy = copy_of(store, door)

    @settings(max_examples=50)
    @given(st.integers(1000, 1008), st.integers(0, 7 * 24))
    def compare(card, hours):
        at, digests = time.time() + hours * HOUR, digests_for(store.home, "badge", str(card))
        shown = ShownCode("badge", min(digests), find_credentials(store, "badge", digests), "reader 1")
        server = resolve_code(situation_at(store, door, at), shown, [])
        node = resolve_offline(copy, CodeShown("badge", str(card), 1), [], [], False, at)
        assert node._replace(ruling=node.ruling._replace(rule=with_names(store, node.ruling.rule))) == server
        results.add(node.ruling.result)

    compare()
    assert results == {Result.GRANTED, Result.DENIED}
