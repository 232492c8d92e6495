"""Keeps doors unlocked during their schedule, by a short lease that lapses if the recognizer does."""

import sqlite3
import time
from collections.abc import Iterable

from recognizer.live.logbook import Logbook, notice
from recognizer.live.server_channel import ServerChannel
from shared.messages.node import Hold
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import events
from shared.store.site import access
from shared.store.site.doors import Door, all_doors
from shared.store.site.lockdown import is_locked_down
from shared.store.site.settings import read_site

LEASE_SECONDS = 6.0
RENEW_SECONDS = 2.0


class Holds:
    def __init__(self, store: Store, channel: ServerChannel, logbook: Logbook) -> None:
        self._store, self._channel, self._logbook = store, channel, logbook
        self._held: dict[int, tuple[Door, float]] = {}  # with when the lease was last sent

    def keep_up(self, doors: Iterable[Door], now: float) -> None:
        """Also ends the hold of any door that is not among these."""
        due = {door.id: door for door in doors if self._holding_schedule(door)}
        for ended in self._held.keys() - due.keys():
            door, _ = self._held.pop(ended)
            self._channel.send(door.lock_node, Hold(0))
            self._logbook.note(notice(door.id, Reason.HOLD_ENDED))
        for door in due.values():
            held = self._held.get(door.id)
            if now - held[1] >= RENEW_SECONDS if held else self._begin(door):
                self._held[door.id] = door, now
                self._channel.send(door.lock_node, Hold(LEASE_SECONDS))

    def _begin(self, door: Door) -> bool:
        try:
            with self._store.write():
                schedule = self._holding_schedule(door) if door in all_doors(self._store) else None
                if schedule:
                    events.add_event(self._store, notice(door.id, Reason.HELD_UNLOCKED, schedule))
        except sqlite3.Error:
            return False
        return bool(schedule)

    def _holding_schedule(self, door: Door) -> str | None:
        if door.unlocked_during is None or door.mode == "watch" or not self._channel.reaches(door.lock_node):
            return None
        schedule = access.find_schedule(self._store, door.unlocked_during)
        if schedule is None or is_locked_down(self._store.home, door.id):
            return None
        moment = read_site(self._store).local(time.time())
        return schedule.name if schedule.covers(moment, access.all_holidays(self._store)) else None
