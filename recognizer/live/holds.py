"""Holds doors unlocked for a schedule, staff or a fire. A hold is a short lease, so a crash ends it."""

import sqlite3
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recognizer.live.logbook import Logbook
from recognizer.live.server_channel import ServerChannel
from shared.messages.node import Hold
from shared.operations.rulings import ruling_for_staff
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import events
from shared.store.log.notices import notice
from shared.store.maintenance.clock import doubted_since
from shared.store.site import access
from shared.store.site.doors import Door, all_doors
from shared.store.site.holds import StaffHold, staff_holds
from shared.store.site.holidays import holiday_days
from shared.store.site.settings import read_site

LEASE_SECONDS = 6.0
RENEW_SECONDS = 2.0


class _Cause(NamedTuple):
    reason: Reason
    rule: str
    actor: str | None = None


class _Lease(NamedTuple):
    door: Door
    cause: _Cause
    sent: float


class Holds:
    def __init__(self, store: Store, channel: ServerChannel, logbook: Logbook) -> None:
        self._store, self._channel, self._logbook = store, channel, logbook
        self._fires: Sequence[Door] = ()
        self._leases: dict[int, _Lease] = {}

    def keep_up(self, doors: Iterable[Door], now: float, fires: Sequence[Door] = ()) -> None:
        """Begins, renews and ends holds. `fires` are the doors whose fire contact signals an alarm."""
        self._fires = fires
        due = self._causes(doors)
        for ended in self._leases.keys() - {door.id for door, _ in due}:
            door = self._leases.pop(ended).door
            self._channel.send(door.lock_node, Hold(0))
            self._logbook.note(notice(door.id, Reason.HOLD_ENDED))
        for door, cause in due:
            lease = self._leases.get(door.id)
            if lease and lease.cause == cause:
                must_send = now - lease.sent >= RENEW_SECONDS
            else:
                must_send = self._log(door, cause)
            if must_send:
                self._leases[door.id] = _Lease(door, cause, now)
                self._channel.send(door.lock_node, Hold(LEASE_SECONDS, cause.reason is Reason.FIRE_RELEASE))

    def _log(self, door: Door, cause: _Cause) -> bool:
        """Checks the cause again inside the transaction, since no door is held without its log row."""
        try:
            with self._store.write():
                if (door, cause) not in self._causes(one for one in all_doors(self._store) if one == door):
                    return False
                events.add_event(self._store, notice(door.id, cause.reason, cause.rule, actor=cause.actor))
        except sqlite3.Error:
            return False
        return True

    def _causes(self, doors: Iterable[Door]) -> list[tuple[Door, _Cause]]:
        by_staff, clock_trusted = staff_holds(self._store, time.time()), doubted_since(self._store) is None
        reachable = (door for door in doors if self._channel.reaches(door.lock_node))
        causes = ((door, self._cause(door, by_staff.get(door.id), clock_trusted)) for door in reachable)
        return [(door, cause) for door, cause in causes if cause]

    def _cause(self, door: Door, hold: StaffHold | None, clock_trusted: bool) -> _Cause | None:
        # A node handles its own door's fire contact, so that it works with the server down.
        if door.evacuation and (fires := [other.name for other in self._fires if other.id != door.id]):
            return _Cause(Reason.FIRE_RELEASE, f"At {', '.join(fires)}")
        if hold is None and door.unlocked_during is None:
            return None
        if ruling_for_staff(self._store, door, Reason.HELD_UNLOCKED).result is not Result.GRANTED:
            return None
        if hold and hold.until is None:
            return _Cause(Reason.EVACUATION, "", hold.actor)
        return self._cause_by_clock(door, hold) if clock_trusted else None

    def _cause_by_clock(self, door: Door, hold: StaffHold | None) -> _Cause | None:
        site = read_site(self._store)
        if hold and hold.until:
            return _Cause(Reason.HELD_BY_STAFF, f"Until {site.local(hold.until):%H:%M}", hold.actor)
        schedule, moment = access.find_schedule(self._store, door.unlocked_during), site.local(time.time())
        if schedule and schedule.covers(moment, holiday_days(self._store, moment.date())):
            return _Cause(Reason.HELD_UNLOCKED, schedule.name)
        return None
