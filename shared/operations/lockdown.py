"""Begins and ends a lockdown. Guards see both in the event log, with who did it."""

import logging
import sqlite3

from shared.errors import Refusal
from shared.home import Home
from shared.operations.holds import end_holds
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import audit, events
from shared.store.log.notices import notice
from shared.store.opening import open_store
from shared.store.site.doors import door_names
from shared.store.site.lockdown import ALL, BEGAN, ENDED, locked_down

log = logging.getLogger(__name__)


def begin_lockdown(home: Home, door: int | None, actor: str) -> None:
    """With no door it locks down all of them. It works even where the database cannot be written."""
    home.require_site()
    marker = home.lockdown_folder / str(door or ALL)
    is_new = not marker.exists()
    marker.touch()
    try:
        # Waiting for the write lock also waits out any grant that looked before the file was there.
        with open_store(home) as store, store.write():
            if is_new:
                _record(store, door, actor, BEGAN, Reason.LOCKDOWN_BEGAN)
    except (sqlite3.Error, OSError, Refusal) as error:
        log.warning("The lockdown is on, but is not in the audit trail: %s", error)


def end_lockdown(store: Store, door: int | None, actor: str) -> None:
    """With no door it ends every lockdown, those of single doors too."""
    markers = locked_down(store.home)
    if door and ALL in markers:
        raise Refusal("all doors are locked down: end that first")
    for name in sorted(markers & {str(door)} if door else markers):
        with store.write():
            _record(store, int(name) if name.isdecimal() else None, actor, ENDED, Reason.LOCKDOWN_ENDED)
        (store.home.lockdown_folder / name).unlink(missing_ok=True)


def _record(store: Store, door: int | None, actor: str, action: str, reason: Reason) -> None:
    # A door that staff held open must not spring open again when the lockdown ends.
    end_holds(store, door, actor)
    audit.record(store, actor, action, "door", door or ALL, name=door_names(store).get(door or 0, ""))
    events.add_event(store, notice(door, reason, actor=actor))
