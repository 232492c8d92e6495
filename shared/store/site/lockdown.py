"""Lockdown is an empty file per door, or one for all, so that it can be set when the disk is full."""

import logging
import sqlite3

from shared.errors import Refusal
from shared.home import Home
from shared.store.database import Store
from shared.store.log import audit
from shared.store.opening import open_store

log = logging.getLogger(__name__)

ALL = "all"


def locked_down(home: Home) -> frozenset[str]:
    """Door ids as text, and ALL."""
    return frozenset(marker.name for marker in home.lockdown_folder.iterdir())


def is_locked_down(home: Home, door: int) -> bool:
    return not locked_down(home).isdisjoint((ALL, str(door)))


def begin_lockdown(home: Home, door: int | None, actor: str) -> None:
    home.require_site()
    (home.lockdown_folder / str(door or ALL)).touch()
    try:
        # Waiting for the write lock also waits out any grant that looked before the file was there.
        with open_store(home) as store:
            audit.record(store, actor, "lockdown on", "door", door or ALL)
    except (sqlite3.Error, OSError, Refusal) as error:
        log.warning("The lockdown is on, but is not in the audit trail: %s", error)


def end_lockdown(store: Store, door: int | None, actor: str) -> None:
    """With no door it ends every lockdown, those of single doors too."""
    markers = locked_down(store.home)
    if door and ALL in markers:
        raise Refusal("all doors are locked down: end that first")
    audit.record(store, actor, "lockdown off", "door", door or ALL)
    for name in [str(door)] if door else markers:
        (store.home.lockdown_folder / name).unlink(missing_ok=True)
