"""Who may use which door when: groups, rules, schedules and holidays."""

from datetime import date, datetime
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from dashboard.api.endpoints import Id, Removed, Sent, endpoint, token_actor
from dashboard.context import current_site, current_store
from shared.access.rules import Group, Rule
from shared.access.schedules import Schedule
from shared.operations import groups, holidays, schedules
from shared.store.site import access
from shared.store.site.holidays import Holiday, all_holidays, holiday_days

Hours = Annotated[str, Meta(description='Such as "mon-fri 08:00-18:00, sat 22:00-06:00".')]


class GroupName(Sent, kw_only=True):
    name: str


class NewRule(Sent, kw_only=True):
    group: Id
    doors: list[Id]
    schedule: Annotated[Id | None, Meta(description="Without one, the rule holds at any time.")] = None


class RuleRecord(msgspec.Struct):
    id: int
    group: int
    door: int
    schedule: int | None


class NewHoliday(Sent, kw_only=True):
    day: date
    name: str = "Holiday"
    last_day: date | None = None
    yearly: bool = False


class NewCalendar(Sent, kw_only=True):
    country: Annotated[str, Meta(description="A name or code, such as Germany or DE.")]
    region: str = ""


class YearQuery(Sent, kw_only=True):
    year: Annotated[int, Meta(ge=1, le=9999, description="Default: this year.")] | None = None


class OneDay(Sent, kw_only=True):
    day: date


class NewSchedule(Sent, kw_only=True):
    name: str
    hours: Hours
    on_holidays: bool = False


class ScheduleChange(Sent, kw_only=True):
    name: str | UnsetType = UNSET
    hours: Hours | UnsetType = UNSET
    on_holidays: bool | UnsetType = UNSET


class ScheduleRecord(msgspec.Struct):
    id: int
    name: str
    hours: Hours
    on_holidays: bool


@endpoint("POST", "/groups", "access:write", status=201)
def add_group(body: GroupName) -> Group:
    """Add a group. It may use no door until a rule says so."""
    return groups.add_group(current_store(), body.name, token_actor())


@endpoint("PATCH", "/groups/<int:group>", "access:write")
def rename_group(group: int, body: GroupName) -> Group:
    """Rename a group."""
    return groups.rename_group(current_store(), group, body.edit(), token_actor())


@endpoint("DELETE", "/groups/<int:group>", "access:write")
def remove_group(group: int) -> Removed:
    """Remove a group with its memberships and rules. Its people stay."""
    return Removed(groups.remove_group(current_store(), group, token_actor()))


@endpoint("GET", "/rules", "access:read")
def list_rules() -> list[RuleRecord]:
    """List the rules."""
    return [_rule_record(rule) for rule in access.all_rules(current_store())]


@endpoint("POST", "/rules", "access:write", status=201)
def add_rule(body: NewRule) -> list[RuleRecord]:
    """Let a group use some doors. Each door gets a rule of its own."""
    added = groups.add_rule(current_store(), body.group, body.doors, body.schedule, token_actor())
    return [_rule_record(rule) for rule in added]


@endpoint("DELETE", "/rules/<int:rule>", "access:write", status=204)
def remove_rule(rule: int) -> None:
    """Remove a rule."""
    groups.remove_rule(current_store(), rule, token_actor())


@endpoint("GET", "/holidays", "access:read")
def list_holidays() -> list[Holiday]:
    """List the holidays as they were entered: days, ranges and calendars."""
    return all_holidays(current_store())


@endpoint("GET", "/holidays/days", "access:read")
def list_holiday_days(query: YearQuery) -> dict[date, str]:
    """List every day of a year that is a holiday, with its name."""
    year = query.year or datetime.now(current_site().zone).year
    days = holiday_days(current_store(), date(year, 1, 1))
    return {day: name for day, name in days.items() if day.year == year}


@endpoint("POST", "/holidays", "access:write", status=201)
def add_holiday(body: NewHoliday) -> Holiday:
    """Add a day or a range of days, once or for every year."""
    return holidays.add_holiday(current_store(), actor=token_actor(), **body.fields())


@endpoint("POST", "/holidays/calendars", "access:write", status=201)
def add_calendar(body: NewCalendar) -> Holiday:
    """Follow the public holidays of a country or region, in every year."""
    return holidays.add_calendar(current_store(), body.country, token_actor(), body.region)


@endpoint("DELETE", "/holidays/<int:holiday>", "access:write", status=204)
def remove_holiday(holiday: int) -> None:
    """Remove a holiday or a calendar, with all its days."""
    holidays.remove_holiday(current_store(), holiday, token_actor())


@endpoint("DELETE", "/holidays/days", "access:write", status=204)
def make_day_ordinary(query: OneDay) -> None:
    """Make one day ordinary again. The rest of its range or calendar stays."""
    holidays.make_ordinary(current_store(), query.day, token_actor())


@endpoint("GET", "/schedules", "access:read")
def list_schedules() -> list[ScheduleRecord]:
    """List the schedules."""
    return [_schedule_record(one) for one in access.all_schedules(current_store())]


@endpoint("POST", "/schedules", "access:write", status=201)
def add_schedule(body: NewSchedule) -> ScheduleRecord:
    """Add a schedule."""
    return _schedule_record(schedules.add_schedule(current_store(), actor=token_actor(), **body.fields()))


@endpoint("PATCH", "/schedules/<int:schedule>", "access:write")
def change_schedule(schedule: int, body: ScheduleChange) -> ScheduleRecord:
    """Change a schedule. What is left out stays as it is."""
    return _schedule_record(schedules.change_schedule(current_store(), schedule, body.edit(), token_actor()))


@endpoint("DELETE", "/schedules/<int:schedule>", "access:write", status=204)
def remove_schedule(schedule: int) -> None:
    """Remove a schedule that no rule or door uses."""
    schedules.remove_schedule(current_store(), schedule, token_actor())


def _rule_record(rule: Rule) -> RuleRecord:
    return RuleRecord(rule.id, rule.group.id, rule.door, rule.schedule.id if rule.schedule else None)


def _schedule_record(schedule: Schedule) -> ScheduleRecord:
    return ScheduleRecord(schedule.id, **schedules.schedule_fields(schedule))
