"""Whether a person may use a door at a moment, whoever they prove to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from shared.reasons import Reason, Result
from shared.store.people.people import Person
from shared.store.site.access import Rule
from shared.store.site.doors import Door


class Ruling(NamedTuple):
    result: Result
    reason: Reason
    rule: str = ""


@dataclass(frozen=True)
class AccessContext:
    """All that the rules look at."""

    person: Person
    door: Door
    rules: Sequence[Rule]  # those of the person's groups at this door
    holidays: Mapping[date, str]
    lockdown: bool
    moment: datetime  # on the site's wall clock


def access_of(standing: AccessContext) -> Rule | Ruling:
    """The rule that lets the person in, or the denial."""
    person, today = standing.person, standing.moment.date()
    if standing.lockdown:
        return denied(Reason.LOCKDOWN)
    if person.suspended:
        return denied(Reason.SUSPENDED)
    if person.starts and today < person.starts:
        return denied(Reason.NOT_STARTED, f"Access starts on {person.starts}")
    if person.ends and today > person.ends:
        return denied(Reason.ENDED, f"Access ended on {person.ends}")
    if not standing.rules:
        return denied(Reason.NO_RULE, "None of this person's groups may use this door")
    for rule in standing.rules:
        if rule.schedule is None or rule.schedule.covers(standing.moment, standing.holidays):
            return rule
    for rule in standing.rules:
        if rule.schedule and rule.schedule.covers(standing.moment):
            return denied(Reason.HOLIDAY, f"{rule}, which is closed on holidays")
    return denied(Reason.OUTSIDE_HOURS, "; ".join(map(str, standing.rules)))


def denied(reason: Reason, rule: str = "") -> Ruling:
    return Ruling(Result.DENIED, reason, rule)
