import contextlib
import subprocess

import pytest
from sites import KNOWN, RunningSite, facegate, wait_for

from shared.home import Home
from shared.messages.node import Unlock
from shared.reasons import Reason, Result
from shared.store.site.lockdown import is_locked_down


@pytest.fixture
def disk(mounting, tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "small", tmp_path], check=True)
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(disk):
    with contextlib.suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while filler.write(bytes(2**20)):
            pass


def test_a_full_disk_opens_nothing_takes_a_lockdown_and_loses_no_denial(disk):
    with RunningSite(disk / "home") as site:
        site.enrol(KNOWN)
        site.store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        fill(disk)
        site.node.show(KNOWN)
        wait_for(lambda: "full" in site.status().fault)
        facegate(site.home.path, "lockdown", "on", "--door", "Front door")
        wait_for(lambda: site.node.settings.lockdown)
        (disk / "filler").unlink()
        assert [(one.result, one.reason) for one in wait_for(site.events)] == [
            (Result.DENIED, Reason.NOT_LOGGED)
        ]
        assert not site.node.told(Unlock)


def test_lockdown_works_on_a_full_disk_with_nothing_running(disk):
    facegate(disk / "home", "group", "add", "Cleaners")
    fill(disk)
    assert "Lockdown is on" in facegate(disk / "home", "lockdown", "on").stdout
    assert is_locked_down(Home(disk / "home"), 1)
