"""Whether a person may use a door at a moment, whatever they show to prove who they are."""

from datetime import date, datetime
from typing import Literal, NamedTuple, get_args

import msgspec

from shared.access.schedules import Schedule
from shared.access.validity import end_text, has_ended, has_started, start_text
from shared.reasons import Reason, Result

Mode = Literal["normal", "face-and-code", "guard", "watch"]
MODES: tuple[Mode, ...] = get_args(Mode)


class Group(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str


class Rule(msgspec.Struct, frozen=True):
    """Lets a group use a door. With no schedule it holds at any time, holidays too."""

    id: int
    group: Group
    door: int
    schedule: Schedule | None = None

    def __str__(self) -> str:
        return f"{self.group.name}: {self.schedule.name if self.schedule else 'any time'}"


class PersonStatus(msgspec.Struct, frozen=True, kw_only=True):
    """What the rules need to know of a person. It holds no name, so a node may keep it."""

    suspended: bool = False
    starts: datetime | None = None
    ends: datetime | None = None
    has_face: bool = False  # a photo is enrolled
    declines_face: bool = False


class DoorPolicy(msgspec.Struct, frozen=True, kw_only=True):
    mode: Mode = "normal"
    real_lock: bool = True
    liveness_waived: bool = False


class AccessContext(msgspec.Struct, frozen=True, kw_only=True):
    """Everything that the rules look at."""

    status: PersonStatus
    door: DoorPolicy
    rules: list[Rule]  # those of the person's groups at this door
    holidays: frozenset[date]
    lockdown: bool
    moment: datetime  # in the site's zone
    doubted_since: datetime | None = None  # the last trusted moment, while the clock is in doubt


class Ruling(NamedTuple):
    result: Result
    reason: Reason
    rule: str = ""


def denied(reason: Reason, rule: str = "") -> Ruling:
    return Ruling(Result.DENIED, reason, rule)


def access_of(context: AccessContext) -> Rule | Ruling:
    """Returns the rule that lets the person in, or the denial."""
    status = context.status
    if context.lockdown:
        return denied(Reason.LOCKDOWN)
    if status.suspended:
        return denied(Reason.SUSPENDED)
    if denial := outside_validity("Access", status.starts, status.ends, context):
        return denial
    if not context.rules:
        return denied(Reason.NO_RULE, "None of this person's groups may use this door")
    return _rule_in_force(context)


def outside_validity(
    what: str, starts: datetime | None, ends: datetime | None, context: AccessContext
) -> Ruling | None:
    """Returns the denial, unless the moment is surely between the start and the end."""
    if not has_started(starts, context.moment):
        return denied(Reason.NOT_STARTED, f"{what} starts on {start_text(starts)}")
    if has_ended(ends, context.moment):
        return denied(Reason.ENDED, f"{what} ended on {end_text(ends)}")
    if context.doubted_since and (ends or not has_started(starts, context.doubted_since)):
        return denied(Reason.CLOCK_DOUBTED, f"{what} depends on the date")
    return None


def _rule_in_force(context: AccessContext) -> Rule | Ruling:
    for rule in context.rules:
        if rule.schedule is None:
            return rule
        if not context.doubted_since and rule.schedule.covers(context.moment, context.holidays):
            return rule
    if context.doubted_since:
        return denied(Reason.CLOCK_DOUBTED, "Access depends on the time of day")
    for rule in context.rules:
        if rule.schedule and rule.schedule.covers(context.moment):
            return denied(Reason.HOLIDAY, f"{rule}, which is closed on holidays")
    return denied(Reason.OUTSIDE_HOURS, "; ".join(map(str, context.rules)))
