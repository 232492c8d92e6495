import signal
import subprocess
import sys
import zipfile

import pytest
from clocks import DAY, MachineClock
from commands import Commands
from enrolled import enrol
from restoring import restore
from sites import facegate

from recognizer.people.erase import erase_person
from shared.errors import Refusal
from shared.home import Home
from shared.operations import nightly_copy
from shared.operations.backups import make_backup, nightly_backup
from shared.operations.settings import change_site
from shared.store.maintenance import backup
from shared.store.maintenance.encryption import new_backup_key
from shared.store.opening import open_store

PASSPHRASE = "sixteen grey herons, café"
KILLED_WHILE_WRITING = """
import os, sys, zipfile
from pathlib import Path
from shared.home import Home
from shared.operations.backups import make_backup
from shared.store.opening import open_store
zipfile.ZipFile.write = lambda *_: os.kill(os.getpid(), 9)
make_backup(open_store(Home(Path(sys.argv[1]))), Path(sys.argv[2]), "test")
"""


def names_in(folder):
    return [file.name for file in folder.iterdir()]


@pytest.fixture(scope="module")
def key():
    return new_backup_key(PASSPHRASE)


@pytest.fixture
def stick(tmp_path):
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick"


@pytest.mark.parametrize("words", ["backup FILE", "verify", "lockdown on", "person list", "set"])
def test_a_mistyped_home_is_refused_and_is_not_made(store, stick, tmp_path, words):
    make_backup(store, stick / "usb.zip", "test")
    good = (stick / "usb.zip").read_bytes()
    done = facegate(tmp_path / "sight", *words.replace("FILE", str(stick / "usb.zip")).split(), check=False)
    assert (done.returncode, "there is no site in" in done.stderr) == (1, True)
    assert ((tmp_path / "sight").exists(), (stick / "usb.zip").read_bytes()) == (False, good)


def test_a_backup_never_replaces_or_rotates_out_another_sites(store, stick, tmp_path):
    with open_store(Home(tmp_path / "other")) as other:
        make_backup(other, stick / "usb.zip", "test")
        theirs = nightly_backup(other)
    with pytest.raises(Refusal, match="a backup of another site"):
        make_backup(store, stick / "usb.zip", "test")
    change_site(store, "test", keep_backups=1)
    theirs = theirs.rename(nightly_backup(store).with_name(theirs.name))
    newest = [theirs, nightly_backup(store)]
    assert backup.backups_in(store.home) == newest


@pytest.mark.parametrize("loss", ["emptied", "deleted", "replaced by another database"])
def test_a_lost_database_does_not_become_a_new_site(store, loss):
    nightly = nightly_backup(store)
    store.close()
    store.home.database_file.unlink()
    if loss == "emptied":
        store.home.database_file.touch()
    elif loss != "deleted":
        make = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('CREATE TABLE t (c)')"
        subprocess.run([sys.executable, "-c", make, store.home.database_file], check=True)
    site = Commands(store.home.path)
    for words in (["verify"], ["group", "add", "Crew"]):
        assert "Put a backup back" in site.refusal(*words)
    site.text("restore", nightly)
    site.text("verify")


def test_a_first_start_that_was_killed_is_taken_up_again(tmp_path, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr("shared.store.opening._add_first_door", lambda _: sys.exit())
        with pytest.raises(SystemExit):
            open_store(Home(tmp_path))
    with open_store(Home(tmp_path)) as store:
        assert store.column("SELECT name FROM doors") == ["Front door"]


def test_what_a_killed_backup_leaves_is_visible_and_goes_with_the_next_one(store, stick):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, store.home.path, stick / "usb.zip"])
    assert (killed.returncode, names_in(stick)) == (-signal.SIGKILL, ["usb.zip.unfinished"])
    nightly = nightly_backup(store)
    assert (names_in(stick), list(nightly.parent.iterdir())) == ([], [nightly])


def test_the_site_before_a_restore_is_kept_for_thirty_days(store, monkeypatch):
    nightly = nightly_backup(store)
    store.close()
    former = restore(store.home, nightly).former_site
    with open_store(store.home) as store:
        machine = MachineClock(monkeypatch, store)
        for days, is_kept in ((29, True), (2, False)):
            machine.run(days * DAY)
            nightly_backup(store)
            assert former.exists() == is_kept


def test_an_encrypted_backup_gives_nothing_away_and_needs_its_passphrase(store, stick, tmp_path):
    enrol(store, "Zoe Quillfeather", 2)
    file, new = stick / "usb.zip", Commands(tmp_path / "new")
    assert "at least 12" in Commands(store.home.path).refusal("backup", file, "--encrypt", typed="short\n")
    Commands(store.home.path).text("backup", file, "--encrypt", typed=f"{PASSPHRASE}\n")
    assert b"Quillfeather" not in file.read_bytes()
    assert store.home.key_file.read_bytes() not in file.read_bytes()
    assert "not this backup's passphrase" in new.refusal("restore", file, typed="a wrong passphrase\n")
    new.text("restore", file, typed=PASSPHRASE.replace("é", "e\u0301") + "\r\n")
    assert [one["name"] for one in new.records("person", "list")] == ["Zoe Quillfeather"]


def test_the_nightly_copy_rotates_and_is_reached_by_erasure(store, stick, key, tmp_path):
    change_site(store, "test", keep_backups=2)
    zoe = enrol(store, "Zoe Quillfeather", 2)
    first = nightly_copy.start_nightly_copy(store, stick, key, "test")
    for _ in range(2):
        nightly_backup(store)
        nightly_copy.copy_nightly_backup(store)
    copies = sorted(first.parent.iterdir())
    assert [copy.name for copy in copies] == [one.name for one in backup.backups_in(store.home)]
    assert zipfile.ZipFile(copies[0]).namelist()[1:] == ["key.locked", "backup.zip.age"]
    assert erase_person(store, zoe.id, "test").warnings == []
    restore(Home(tmp_path / "new"), copies[0], ask_passphrase=lambda: PASSPHRASE)
    assert Commands(tmp_path / "new").records("person", "list") == []


def test_erasure_names_an_encrypted_backup_in_the_home_and_keeps_it(store, key):
    zoe, file = enrol(store, "Zoe", 2), store.home.path / "mine.zip"
    make_backup(store, file, "test", key)
    [warning] = erase_person(store, zoe.id, "test").warnings
    assert (warning.endswith("delete or move it"), file.exists()) == (True, True)


def test_a_stick_that_is_not_mounted_is_reported_and_nothing_lands_in_its_place(store, stick):
    site = Commands(store.home.path)
    assert "not encrypted" in site.text("nightly-copy", stick, "--no-encrypt")
    stick.rename(stick.with_name("unplugged"))
    stick.mkdir()
    with pytest.raises(Refusal, match="is its disk mounted"):
        nightly_copy.copy_nightly_backup(store)
    assert "were not rewritten" in erase_person(store, enrol(store, "Zoe", 2).id, "test").warnings[0]
    assert names_in(stick) == []
    assert "not copied anywhere" in site.text("nightly-copy", "--off")
