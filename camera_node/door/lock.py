"""The lock's states: events and the time in, actions out.

One call to the relay is under way at a time, so that an "off" cannot overtake an "on". The relay is on only
while a grant's pulse, an exit button's pulse or a hold lasts. Every "on" carries a timer where the relay has
one, and is followed by an "off" all the same, repeated until the relay confirms it.
"""

import math
from dataclasses import dataclass, field
from typing import Literal

from camera_node.door.actions import Action, Notice, RelayFault, Switch
from shared.wiring import Wiring

NEVER = -math.inf

LATEST_START_SECONDS = 1.0  # a grant that has not reached the relay by then never does
LATEST_ANSWER_SECONDS = 3.5
USED_SECONDS = 60.0  # far longer than any message is fresh; a restored site gives out old numbers again
RETRY_SECONDS = 0.5
RETRY_SECONDS_AT_FAULT = 5.0
FAILURES_TO_FAULT = 3


@dataclass
class _Call:
    seconds: float
    at: float
    grants: list[int] = field(default_factory=list)
    for_exit: bool = False
    for_hold: bool = False


class LockStates:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._takes_timer = wiring.preset.transport in ("gpio", "simulated") or "seconds}" in wiring.preset.on
        self._lockdown = False
        self._used: dict[int, float] = {}

        self._waiting: dict[int, float] = {}  # grants, with when they arrived
        self._exit_waiting = False
        self._call: _Call | None = None

        self._pulse_until = self._exit_until = self._hold_until = NEVER
        self._moving_until = NEVER
        self._surely_moving = False

        self._on_until = NEVER  # by the relay's own timer
        self._needs_off = True  # nothing is known of the relay at the start
        self.maybe_on = False
        self._stuck = self._hold_failed = False  # each is told once
        self._failures = 0
        self._retry_at = NEVER

    def state(self, now: float) -> Literal["locked", "unlocked", "held", "fault"]:
        if self._failures >= FAILURES_TO_FAULT:
            return "fault"
        if self._on_until != NEVER and now < self._hold_until:
            return "held"
        moving = self._surely_moving and now < self._moving_until
        return "unlocked" if moving or now < max(self._pulse_until, self._exit_until) else "locked"

    def may_open(self, now: float) -> bool:
        """Whether the door could be opened without force."""
        switching_on = self._call is not None and self._call.seconds > 0
        return switching_on or now < max(self._wanted_until, self._moving_until)

    def unlock(self, grant: int, arrived: float, now: float) -> list[Action]:
        self._used = {used: at for used, at in self._used.items() if now - at < USED_SECONDS}
        if grant in self._used:
            return [Notice("lock failed", grant, "this grant was used before")]
        self._used[grant] = now
        if self._lockdown:
            return [Notice("lock failed", grant, "the door is in lockdown")]
        self._waiting[grant] = arrived
        return self.tick(now)

    def exit_button(self, now: float) -> list[Action]:
        self._exit_waiting = True
        return self.tick(now)

    def hold(self, until: float, now: float) -> list[Action]:
        self._hold_until = NEVER if self._lockdown else until
        return self.tick(now)

    def set_lockdown(self, lockdown: bool, now: float) -> list[Action]:
        self._lockdown = lockdown
        if not lockdown:
            return self.tick(now)
        self._pulse_until = self._hold_until = self._retry_at = NEVER
        return [*self.give_up("the door is in lockdown"), *self.tick(now)]

    def passed_through(self, now: float) -> list[Action]:
        """The door has opened and shut again, so the rest of the pulse would only serve a follower."""
        self._pulse_until = self._exit_until = NEVER
        return self.tick(now)

    def give_up(self, cause: str) -> list[Notice]:
        """Answers every grant that has no answer yet."""
        grants, self._waiting = list(self._waiting), {}
        return [*self._fail_call(cause), *(Notice("lock failed", grant, cause) for grant in grants)]

    def switched(self, fault: RelayFault | None, now: float) -> list[Action]:
        """The relay's answer to the last Switch."""
        call, self._call = self._call, None
        assert call is not None
        self._failures = self._failures + 1 if fault else 0
        pause = RETRY_SECONDS if self._failures < FAILURES_TO_FAULT else RETRY_SECONDS_AT_FAULT
        self._retry_at = now + pause if fault else NEVER
        notices = self._after_on(call, fault, now) if call.seconds else self._after_off(fault)
        return [*self.tick(now), *notices]

    def tick(self, now: float) -> list[Action]:
        late = [grant for grant, arrived in self._waiting.items() if now - arrived > LATEST_START_SECONDS]
        notices = [
            Notice("lock failed", grant, "the relay has not answered the last command") for grant in late
        ]
        for grant in late:
            del self._waiting[grant]
        if self._call:
            if now - self._call.at > LATEST_ANSWER_SECONDS:
                notices += self._fail_call("the relay did not answer in time")
            return [*notices]
        if now < self._moving_until:
            notices += self._answer_for_moving_gate()
        self._call = self._next_call(now)
        return [Switch(self._call.seconds), *notices] if self._call else [*notices]

    @property
    def _wanted_until(self) -> float:
        return max(self._pulse_until, self._exit_until, self._hold_until)

    def _next_call(self, now: float) -> _Call | None:
        if self._waiting or self._exit_waiting:
            seconds = max(self._wiring.pulse, self._hold_until - now)
            call = _Call(seconds, now, list(self._waiting), self._exit_waiting)
            self._waiting, self._exit_waiting = {}, False
            return call
        # A gate that is moving must not see its relay switch on again, so a hold waits for it.
        can_hold = now >= self._moving_until or now < self._on_until - 0.1
        if now < self._hold_until and can_hold:
            due = self._takes_timer or self._on_until - now < self._wiring.pulse / 2
            renew = due and self._on_until < self._hold_until - 0.01 and now >= self._retry_at
            return _Call(self._wanted_until - now, now, for_hold=True) if renew else None
        pulsing = now < max(self._pulse_until, self._exit_until)
        return _Call(0, now) if self._needs_off and not pulsing and now >= self._retry_at else None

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

    def _after_on(self, call: _Call, fault: RelayFault | None, now: float) -> list[Notice]:
        self._needs_off = True
        if fault is None or fault.maybe_on:
            self.maybe_on = True
            if self._wiring.travel and call.at >= self._on_until:
                self._moving_until, self._surely_moving = now + self._wiring.open_seconds, fault is None
        if fault:
            return self._after_failed_on(call, str(fault))
        self._hold_failed = False
        self._on_until = call.at + (call.seconds if self._takes_timer else self._wiring.pulse)
        if call.grants:
            self._pulse_until = now + self._wiring.pulse
        if call.for_exit:
            self._exit_until = now + self._wiring.pulse
        return [Notice("unlocked", grant) for grant in call.grants]

    def _after_failed_on(self, call: _Call, cause: str) -> list[Notice]:
        if call.for_hold:
            told, self._hold_failed = self._hold_failed, True
            return [] if told else [Notice("lock failed", detail=f"holding it unlocked: {cause}")]
        self._retry_at = NEVER  # the "off" follows at once
        notices = [Notice("lock failed", grant, cause) for grant in call.grants]
        return notices + [Notice("lock failed", detail=f"exit button: {cause}")] * call.for_exit

    def _after_off(self, fault: RelayFault | None) -> list[Notice]:
        self._on_until = NEVER
        if fault is None:
            self._needs_off = self.maybe_on = self._stuck = False
            return []
        self.maybe_on |= fault.maybe_on
        if self._stuck or not self.maybe_on or self._failures < FAILURES_TO_FAULT:
            return []
        self._stuck = True
        return [Notice("lock stuck", detail=str(fault))]
