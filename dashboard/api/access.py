"""Who may use which door when: schedules."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from dashboard.api.endpoints import Sent, endpoint, token_actor
from dashboard.context import current_store
from shared.access.schedules import Schedule
from shared.operations import schedules
from shared.store.site import access

Hours = Annotated[str, Meta(description='Such as "mon-fri 08:00-18:00, sat 22:00-06:00".')]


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


def _schedule_record(schedule: Schedule) -> ScheduleRecord:
    return ScheduleRecord(schedule.id, **schedules.schedule_fields(schedule))
