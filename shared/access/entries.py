"""The state machine of an entry that takes more than one step: two factors, a guard's approval, or a call.

A ruling that asks for more begins an entry. `TRANSITIONS` says which steps each state takes, and a step that
is not listed is not allowed. When a step answers an entry, the rules decide again with all that was shown.
That ruling may begin a new entry, for example if the door's mode has changed meanwhile.
"""

from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from typing import NamedTuple, Self

import msgspec
from msgspec.structs import replace

from shared.access.guesses import Guess
from shared.access.hints import Hint
from shared.access.modes import Proof
from shared.access.rules import Ruling
from shared.reasons import Reason, Result

CODE_SECONDS = 30.0
GUARD_SECONDS = 90.0


class State(StrEnum):
    NEEDS_CODE = "needs a PIN or badge"
    NEEDS_PIN = "needs a PIN"
    NEEDS_FACE = "needs the face"
    IN_DOUBT = "needs a PIN, badge or guard"
    LEFT_TO_GUARD = "left to the guard"  # it was in doubt, and no code came in time
    NEEDS_GUARD = "needs a guard"
    CALLING = "calling"

    ANSWERED = "answered"
    REFUSED = "refused"
    MISSED = "missed"
    EXPIRED = "expired"
    REPLACED = "replaced"

    @property
    def is_open(self) -> bool:
        return self in TRANSITIONS


class Step(Enum):
    FACE = auto()
    PIN = auto()
    BADGE = auto()
    APPROVAL = auto()
    REFUSAL = auto()
    NEW_START = auto()  # the same person began again at this door
    TIME_OUT = auto()


_BY_PIN = {Step.PIN: State.ANSWERED}
_BY_CODE = {Step.BADGE: State.ANSWERED, **_BY_PIN}
_BY_GUARD = {Step.APPROVAL: State.ANSWERED, Step.REFUSAL: State.REFUSED}
_AGAIN = {Step.NEW_START: State.REPLACED}

TRANSITIONS: dict[State, dict[Step, State]] = {
    State.NEEDS_CODE:    {**_BY_CODE, **_AGAIN,                  Step.TIME_OUT: State.EXPIRED},
    State.NEEDS_PIN:     {**_BY_PIN, **_AGAIN,                   Step.TIME_OUT: State.EXPIRED},
    State.NEEDS_FACE:    {Step.FACE: State.ANSWERED, **_AGAIN,   Step.TIME_OUT: State.EXPIRED},
    State.IN_DOUBT:      {**_BY_CODE, **_BY_GUARD, **_AGAIN,     Step.TIME_OUT: State.LEFT_TO_GUARD},
    State.LEFT_TO_GUARD: {**_BY_GUARD, **_AGAIN,                 Step.TIME_OUT: State.EXPIRED},
    State.NEEDS_GUARD:   {**_BY_GUARD, **_AGAIN,                 Step.TIME_OUT: State.MISSED},
    State.CALLING:       {**_BY_GUARD,                           Step.TIME_OUT: State.MISSED},
}  # fmt: skip

BEGUN_BY = {
    Reason.CODE_NEEDED: State.NEEDS_CODE,
    Reason.PIN_NEEDED: State.NEEDS_PIN,
    Reason.FACE_NEEDED: State.NEEDS_FACE,
    Reason.LIVENESS_UNKNOWN: State.IN_DOUBT,
    Reason.GUARD_NEEDED: State.NEEDS_GUARD,
    Reason.CALL: State.CALLING,
}
# What the person has shown so far, in the states that a face or a code can answer.
SHOWN = {
    State.NEEDS_CODE: Proof.FACE,
    State.IN_DOUBT: Proof.FACE,
    State.NEEDS_PIN: Proof.BADGE,
    State.NEEDS_FACE: Proof.BADGE,
}


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    id: int  # of the log row that began it
    door: int
    person: int | None  # None for a call
    state: State
    since: float
    hint: Hint | None = None

    @property
    def until(self) -> float:
        """Returns when its present state times out. Both limits count from the beginning of the entry."""
        return self.since + (CODE_SECONDS if self.state in SHOWN else GUARD_SECONDS)

    def takes(self, step: Step) -> bool:
        return step in TRANSITIONS.get(self.state, ())

    def after(self, step: Step) -> Self:
        return replace(self, state=TRANSITIONS[self.state][step])

    def at(self, now: float) -> Self:
        """Applies the time-outs. A clock that was set back ends the entry too, or it could stay for days."""
        entry = self
        while entry.state.is_open and not entry.since - 1 <= now <= entry.until:
            entry = entry.after(Step.TIME_OUT)
        return entry


class Resolution(NamedTuple):
    """What came of one step at a door."""

    ruling: Ruling
    person: int | None = None
    entry: Entry | None = None  # the entry that it concerns, in its new state
    alarm: bool = False
    guesses: tuple[Guess, ...] = ()  # to be kept, and passed to later rulings
    hint: Hint | None = None


def waiting_for(step: Step, entries: Iterable[Entry], door: int, now: float) -> list[Entry]:
    """Returns the entries that can take this step at this door now, the newest first."""
    current = (entry.at(now) for entry in entries if entry.door == door)
    return sorted((entry for entry in current if entry.takes(step)), key=lambda entry: -entry.id)


def changed_entries(
    entries: Iterable[Entry], resolution: Resolution, row: int, door: int, now: float
) -> list[Entry]:
    """Returns the entries that a resolution ends or begins. `row` is the id of its log row."""
    ruling, person = resolution.ruling, resolution.person
    changed = {}
    if ruling.result is not Result.DENIED:
        own = (entry for entry in waiting_for(Step.NEW_START, entries, door, now) if entry.person == person)
        changed = {entry.id: entry.after(Step.NEW_START) for entry in own}
    if resolution.entry:
        changed[resolution.entry.id] = resolution.entry
    if ruling.result is Result.WAITING:
        state = BEGUN_BY[ruling.reason]
        hint = resolution.hint if state is State.IN_DOUBT else None
        changed[row] = Entry(id=row, door=door, person=person, state=state, since=now, hint=hint)
    return list(changed.values())
