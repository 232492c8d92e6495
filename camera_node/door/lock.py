"""The lock's state machine. Events and the time go in, and actions come out.

The relay is on only while a pulse, a hold or a fire release lasts. Every "on" carries a timer where the relay
has one. An "off" follows it all the same, and is repeated until the relay confirms it. One call to the relay
is under way at a time, but "off" never waits: it cancels an "on" that is no longer wanted.
"""

import math
from dataclasses import dataclass, field

from camera_node.door.actions import Action, Check, Notice, Switch
from camera_node.door.relays.relay import RelayFault
from shared.messages.health import LockState
from shared.wiring import Wiring

NEVER = -math.inf

LATEST_START_SECONDS = 1.0  # a grant that has not reached the relay by then never does
LATEST_ANSWER_SECONDS = 3.5
SHORTEST_WAIT_SECONDS = 1.5  # a relay gets this long to confirm even the shortest pulse
USED_SECONDS = 60.0  # far longer than any message is fresh; a restored site gives out old numbers again
RETRY_SECONDS = 0.5
RETRY_SECONDS_AT_FAULT = 5.0
FAILURES_TO_ALARM = 3
CHECK_SECONDS = 10.0
CHECK_SECONDS_IN_DOUBT = 1.0  # an "on" that got no answer may still arrive after its "off"
RELEASE_LEASE_SECONDS = 6.0

_TOO_SLOW = "the relay did not answer in time"
_LOCKDOWN = "the door is in lockdown"


@dataclass
class _RelayCall:
    """A call to the relay that is under way."""

    seconds: float
    at: float
    grants: list[int] = field(default_factory=list)
    for_exit: bool = False
    for_hold: bool = False
    is_check: bool = False


class LockStates:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._answers = wiring.preset.transport not in ("gpio", "simulated")  # it can report its state
        self._takes_timer = not self._answers or "seconds}" in wiring.preset.on
        self._lockdown = self._released = False
        self._hold_is_for_fire = False
        self._used: dict[int, float] = {}

        self._waiting: dict[int, float] = {}  # grants, with when they arrived
        self._exit_waiting = False
        self._call: _RelayCall | None = None

        self._pulse_until = self._exit_until = self._hold_until = self._release_until = NEVER
        self._moving_until = NEVER
        self._surely_moving = False

        self._on_until = NEVER  # by the relay's own timer
        self._needs_off = True  # nothing is known of the relay at the start
        self.maybe_on = self._in_doubt = False
        self._check_at = math.inf

        self._cause = ""  # of the last call's failure
        self._failures = 0
        self._retry_at = NEVER
        self._alarms: set[str] = set()  # each is raised once
        self._hold_failed = False

    @property
    def fault(self) -> str:
        """Says why the relay cannot be relied on. One lost answer of a relay that is off is no fault yet."""
        return self._cause if self._failures >= (1 if self.maybe_on else 2) else ""

    def state(self, now: float) -> LockState:
        """It is "locked" only if the relay cannot be on."""
        if self.fault:
            return "fault"
        if self._on_until != NEVER and now < self._held_until:
            return "held"
        return "unlocked" if self.maybe_on or self.switching_on or self.is_open(now) else "locked"

    def is_open(self, now: float) -> bool:
        """Tells whether the relay has confirmed an unlock that still lasts."""
        moving = self._surely_moving and now < self._moving_until
        return moving or (self._on_until != NEVER and now < self._wanted_until)

    def may_open(self, now: float) -> bool:
        """Tells whether the door could be opened without force."""
        return self.switching_on or now < max(self._wanted_until, self._moving_until)

    def unlock(self, grant: int, arrived: float, now: float) -> list[Action]:
        self._used = {used: at for used, at in self._used.items() if now - at < USED_SECONDS}
        if grant in self._used:
            return [Notice("lock failed", grant, "this grant was used before")]
        self._used[grant] = now
        if self._lockdown:
            return [Notice("lock failed", grant, _LOCKDOWN)]
        self._waiting[grant] = arrived
        return self.tick(now)

    def exit_button(self, now: float) -> list[Action]:
        self._exit_waiting = True
        return self.tick(now)

    def hold(self, until: float, now: float, fire: bool = False) -> list[Action]:
        self._hold_until, self._hold_is_for_fire = NEVER if self._lockdown and not fire else until, fire
        return self.tick(now)

    def set_fire_release(self, released: bool, now: float) -> list[Action]:
        """The fire panel's contact holds the door unlocked, in a lockdown too."""
        self._released, self._release_until, self._retry_at = released, NEVER, NEVER
        return self.tick(now)

    def is_held_for_fire(self, now: float) -> bool:
        """Tells whether the server holds the door for the fire contact of another."""
        return self._hold_is_for_fire and now < self._hold_until

    def set_lockdown(self, lockdown: bool, now: float) -> list[Action]:
        self._lockdown = lockdown
        if not lockdown:
            return self.tick(now)
        self._pulse_until = self._retry_at = NEVER
        if not self._hold_is_for_fire:
            self._hold_until = NEVER
        return [*self.give_up(_LOCKDOWN), *self.tick(now)]

    def passed_through(self, now: float) -> list[Action]:
        """The door has opened and shut again, so the rest of the pulse would only serve a follower."""
        self._pulse_until = self._exit_until = NEVER
        return self.tick(now)

    def give_up(self, cause: str) -> list[Notice]:
        """Answers every grant that has no answer yet."""
        grants, self._waiting = list(self._waiting), {}
        return [*self._fail_call(cause), *(Notice("lock failed", grant, cause) for grant in grants)]

    def switched(self, fault: RelayFault | None, now: float) -> list[Action]:
        """Takes the relay's answer to the last Switch or Check."""
        call, self._call = self._call, None
        assert call is not None
        self._cause, self._failures = (str(fault), self._failures + 1) if fault else ("", 0)
        pause = RETRY_SECONDS if self._failures < FAILURES_TO_ALARM else RETRY_SECONDS_AT_FAULT
        self._retry_at = now + pause if fault and not call.is_check else NEVER
        if call.seconds:
            notices = self._after_on(call, fault, now)
        else:
            notices = []
            self._after_off(fault, now)
        return [*self.tick(now), *notices, *self._health_notices(call)]

    def tick(self, now: float) -> list[Action]:
        if self._released and self._release_until - now < RELEASE_LEASE_SECONDS * 2 / 3:
            self._release_until = now + RELEASE_LEASE_SECONDS
        late = [grant for grant, arrived in self._waiting.items() if now - arrived > LATEST_START_SECONDS]
        notices = [
            Notice("lock failed", grant, self._cause or "the relay has not answered the last command")
            for grant in late
        ]
        for grant in late:
            del self._waiting[grant]
        if self._call and self._call.seconds:
            if now - self._call.at > LATEST_ANSWER_SECONDS:
                notices += self._fail_call(_TOO_SLOW)
            if not self._is_wanted(self._call, now):
                notices += self._after_on(self._call, RelayFault(_TOO_SLOW, maybe_on=True), now)
                self._call = _RelayCall(0, now)
                return [Switch(0), *notices]
        if self._call and not self._call.is_check:
            return [*notices]
        if now < self._moving_until:
            notices += self._answer_for_moving_gate()
        if call := self._next_call(now):
            self._call = call
            return [Switch(call.seconds, tuple(call.grants)), *notices]
        if not self._call and not self._needs_off and now >= self._check_at:
            self._call = _RelayCall(0, now, is_check=True)
            return [Check(), *notices]
        return [*notices]

    @property
    def _held_until(self) -> float:
        return max(self._hold_until, self._release_until)

    @property
    def _wanted_until(self) -> float:
        return max(self._pulse_until, self._exit_until, self._held_until)

    @property
    def switching_on(self) -> bool:
        return self._call is not None and self._call.seconds > 0

    def _is_wanted(self, call: _RelayCall, now: float) -> bool:
        """The relay may have switched on as soon as it was called, so a pulse counts from then."""
        pulsing = now - call.at < max(self._wiring.pulse, SHORTEST_WAIT_SECONDS)
        return now < self._wanted_until or (pulsing and (call.for_exit or bool(call.grants)))

    def _next_call(self, now: float) -> _RelayCall | None:
        if self._waiting or self._exit_waiting:
            seconds = max(self._wiring.pulse, self._held_until - now)
            call = _RelayCall(seconds, now, list(self._waiting), self._exit_waiting)
            self._waiting, self._exit_waiting = {}, False
            return call
        # A gate that is moving must not see its relay switch on again, so a hold waits for it.
        can_hold = now >= self._moving_until or now < self._on_until - 0.1
        if now < self._held_until and can_hold:
            due = self._takes_timer or self._on_until - now < self._wiring.pulse / 2
            renew = due and self._on_until < self._held_until - 0.01 and now >= self._retry_at
            return _RelayCall(self._wanted_until - now, now, for_hold=True) if renew else None
        pulsing = now < max(self._pulse_until, self._exit_until)
        return _RelayCall(0, now) if self._needs_off and not pulsing and now >= self._retry_at else None

    def _answer_for_moving_gate(self) -> list[Notice]:
        grants, self._waiting, self._exit_waiting = list(self._waiting), {}, False
        if self._surely_moving:
            return [Notice("unlocked", grant, "the gate was opening already") for grant in grants]
        return [Notice("lock failed", grant, "the gate may be moving after a fault") for grant in grants]

    def _fail_call(self, cause: str) -> list[Notice]:
        if self._call is None:
            return []
        grants, self._call.grants = self._call.grants, []
        return [Notice("lock failed", grant, cause) for grant in grants]

    def _after_on(self, call: _RelayCall, fault: RelayFault | None, now: float) -> list[Notice]:
        self._needs_off = True
        if fault is None or fault.maybe_on:
            self.maybe_on = True
            if self._wiring.travel and call.at >= self._on_until:
                self._moving_until, self._surely_moving = now + self._wiring.open_seconds, fault is None
        if fault:
            self._in_doubt |= fault.maybe_on
            return self._after_failed_on(call, str(fault), now)
        self._hold_failed = False
        self._on_until = call.at + (call.seconds if self._takes_timer else self._wiring.pulse)
        if call.grants:
            self._pulse_until = now + self._wiring.pulse
        if call.for_exit:
            self._exit_until = now + self._wiring.pulse
        return [Notice("unlocked", grant) for grant in call.grants]

    def _after_failed_on(self, call: _RelayCall, cause: str, now: float) -> list[Notice]:
        if call.for_hold and now < self._held_until:
            told, self._hold_failed = self._hold_failed, True
            return [] if told else [Notice("lock failed", detail=f"holding it unlocked: {cause}")]
        self._retry_at = NEVER  # the "off" follows at once
        notices = [Notice("lock failed", grant, cause) for grant in call.grants]
        if call.for_exit:
            notices.append(Notice("lock failed", detail=f"exit button: {cause}"))
        return notices

    def _after_off(self, fault: RelayFault | None, now: float) -> None:
        self._on_until, self._needs_off = NEVER, fault is not None
        if fault:
            self.maybe_on |= fault.maybe_on
            return
        if self._answers:
            self._check_at = now + (CHECK_SECONDS_IN_DOUBT if self._in_doubt else CHECK_SECONDS)
        self.maybe_on = self._in_doubt = False

    def _health_notices(self, call: _RelayCall) -> list[Notice]:
        """Raises one alarm for a relay that keeps failing, and says when it works again."""
        if not self._failures:
            alarms, self._alarms = self._alarms, set()
            return [Notice("lock working")] if alarms else []
        stuck = self.maybe_on and not call.seconds
        alarm = Notice("lock stuck" if stuck else "lock fault", detail=self._cause)
        if self._failures < FAILURES_TO_ALARM or not self._alarms.isdisjoint((alarm.kind, "lock stuck")):
            return []
        self._alarms.add(alarm.kind)
        return [alarm]
