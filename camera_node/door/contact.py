"""The door contact's state machine. It tells a rightful opening from a forced or held one."""

import math

from camera_node.door.actions import Notice
from shared.wiring import Wiring

GRACE_SECONDS = 2.0  # a door pulled at the last moment is seen to open a little later
EXIT_SECONDS = 10.0  # from an exit request to the door


class ContactStates:
    def __init__(self, wiring: Wiring) -> None:
        self.open: bool | None = None  # None until the contact has been read
        self._wiring = wiring
        self._excused_until = -math.inf
        self._exit_told_at = -math.inf
        self._open_since = 0.0
        self._alarms: set[str] = set()
        self._grants: list[int] = []  # not yet known to have been used
        self._grants_lapse_at = 0.0
        self._opened_since_unlock = False

    @property
    def passed_through(self) -> bool:
        """The door has opened and shut since the last unlock. Shutting behind someone else does not count."""
        return self._opened_since_unlock and self.open is False

    def unlocked(self, grant: int, now: float) -> list[Notice]:
        self._opened_since_unlock = False
        if self.open:
            self._open_since = now
            return [Notice("opened", grant)]
        if self._wiring.contact:
            self._grants.append(grant)
            self._grants_lapse_at = now + self._wiring.open_seconds + GRACE_SECONDS
        return []

    def exit_requested(self, now: float) -> list[Notice]:
        self._opened_since_unlock = False
        self._excused_until = now + max(EXIT_SECONDS, self._wiring.open_seconds + GRACE_SECONDS)
        if now - self._exit_told_at < self._wiring.open_seconds:
            return []
        self._exit_told_at = now
        return [Notice("exit request")]

    def changed(self, is_open: bool, now: float, found_so: bool = False) -> list[Notice]:
        """`found_so` marks a state that was there before the node looked, and did not just change."""
        was_open, self.open = self.open, is_open
        if is_open == was_open:
            return []
        if not is_open:
            alarmed, self._alarms = self._alarms, set()
            return [Notice("shut")] if alarmed else []
        self._open_since, self._opened_since_unlock = now, True
        grants, self._grants = self._grants, []
        # A door that is found open may have been opened rightly before a restart.
        if found_so or now <= self._excused_until:
            return [Notice("opened", grant) for grant in grants]
        self._alarms.add("forced open")
        return [*(Notice("not opened", grant) for grant in grants), Notice("forced open")]

    def tick(self, may_open: bool, now: float) -> list[Notice]:
        if may_open:
            self._excused_until = max(self._excused_until, now + GRACE_SECONDS)
            self._open_since = now
        notices = []
        if now > self._grants_lapse_at:
            # A contact that has never spoken cannot say that the door stayed shut.
            notices = [Notice("not opened", grant) for grant in self._grants if self.open is not None]
            self._grants = []
        held = self.open and now - self._open_since >= self._wiring.held_open_after
        if held and "held open" not in self._alarms:
            self._alarms.add("held open")
            notices.append(Notice("held open"))
        return notices
