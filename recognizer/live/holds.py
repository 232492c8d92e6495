"""Keeps doors unlocked by schedule or for staff, by a short lease that lapses if the recognizer does."""

import sqlite3
import time
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from recognizer.live.logbook import Logbook, notice
from recognizer.live.server_channel import ServerChannel
from shared.messages.node import Hold
from shared.operations.rulings import ruling_for_staff
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import events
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
        self._leases: dict[int, _Lease] = {}

    def keep_up(self, doors: Iterable[Door], now: float) -> None:
        """Also ends the hold of any door that is not among these."""
        due = self._causes(doors)
        for ended in self._leases.keys() - {door.id for door, _ in due}:
            door = self._leases.pop(ended).door
            self._channel.send(door.lock_node, Hold(0))
            self._logbook.note(notice(door.id, Reason.HOLD_ENDED))
        for door, cause in due:
            lease = self._leases.get(door.id)
            if (
                now - lease.sent >= RENEW_SECONDS
                if lease and lease.cause == cause
                else self._log(door, cause)
            ):
                self._leases[door.id] = _Lease(door, cause, now)
                self._channel.send(door.lock_node, Hold(LEASE_SECONDS))

    def _log(self, door: Door, cause: _Cause) -> bool:
        """Checks the cause again inside the transaction, since no door is held without its log row."""
        try:
            with self._store.write():
                if (door, cause) not in self._causes(one for one in all_doors(self._store) if one == door):
                    return False
                event = notice(door.id, cause.reason, cause.rule, alarm=cause.reason is Reason.EVACUATION)
                events.add_event(self._store, replace(event, actor=cause.actor))
        except sqlite3.Error:
            return False
        return True

    def _causes(self, doors: Iterable[Door]) -> list[tuple[Door, _Cause]]:
        now, clock_trusted = time.time(), doubted_since(self._store) is None
        by_staff = staff_holds(self._store, now)
        return [
            (door, cause)
            for door in doors
            if (cause := self._cause(door, by_staff.get(door.id), now))
            and (clock_trusted or cause.reason is Reason.EVACUATION)
            and ruling_for_staff(self._store, door, cause.reason).result is Result.GRANTED
            and self._channel.reaches(door.lock_node)
        ]

    def _cause(self, door: Door, hold: StaffHold | None, now: float) -> _Cause | None:
        if hold and hold.until is None:
            return _Cause(Reason.EVACUATION, "", hold.actor)
        if hold and hold.until:
            return _Cause(
                Reason.HELD_BY_STAFF, f"Until {read_site(self._store).local(hold.until):%H:%M}", hold.actor
            )
        schedule = door.unlocked_during and access.find_schedule(self._store, door.unlocked_during)
        if not schedule:
            return None
        moment = read_site(self._store).local(now)
        covered = schedule.covers(moment, holiday_days(self._store, moment.date()))
        return _Cause(Reason.HELD_UNLOCKED, schedule.name) if covered else None
