"""Keeps Mosquitto's logins in step with the site's cameras and wiring, so that nobody has to."""

import logging
import os
import signal
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facegate.mosquitto.logins import acl_file, password_file, site_logins
from shared.errors import Refusal
from shared.home import Home, write_private
from shared.store.database import Store
from shared.store.log import audit
from shared.store.opening import open_store

log = logging.getLogger(__name__)

CONFIGURATION, PASSWORDS, ACL, PID = "mosquitto.conf", "passwords", "acl", "mosquitto.pid"
ROUND_SECONDS = 0.5


def write_logins(store: Store, folder: Path) -> bool:
    """Returns whether anything changed."""
    with store.home.lock("logins"):
        logins = site_logins(store)
        wanted = {folder / ACL: acl_file(logins).encode(), folder / PASSWORDS: password_file(logins).encode()}
        outdated = [file for file in wanted if not file.exists() or file.read_bytes() != wanted[file]]
        for file in outdated:
            write_private(file, wanted[file])
    return bool(outdated)


def reload_mosquitto(folder: Path) -> bool:
    """Returns whether Mosquitto got the signal. It then drops only the connections whose login is gone."""
    try:
        process = int((folder / PID).read_text())
        # The file may have outlived its writer, and the number belong to anything by now.
        program, *arguments = Path(f"/proc/{process}/cmdline").read_bytes().split(b"\0")
        if not program.endswith(b"mosquitto") or not any(CONFIGURATION.encode() in one for one in arguments):
            return False
        os.kill(process, signal.SIGHUP)
    except (OSError, ValueError):
        return False
    return True


@contextmanager
def keeping_logins(home: Home, folder: Path) -> Iterator[None]:
    stopping = threading.Event()
    with open_store(home) as store:
        thread = threading.Thread(target=_follow, args=[store, folder, stopping], name="logins")
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()


def _follow(store: Store, folder: Path, stopping: threading.Event) -> None:
    known, failing = None, False
    while not stopping.is_set():
        try:
            state = audit.revision(store), store.home.settings_file.stat().st_mtime_ns
            if state != known and write_logins(store, folder) and not reload_mosquitto(folder):
                log.warning("The logins changed. Mosquitto takes them up when it is reloaded or started.")
            known, failing = state, False
        except (Refusal, OSError, sqlite3.Error) as error:
            if not failing:
                log.error("Cannot update the logins in %s: %s. Trying again.", folder, error)
            failing = True
        stopping.wait(ROUND_SECONDS)
