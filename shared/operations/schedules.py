"""Adds, changes and removes schedules."""

from typing import Any

from msgspec.structs import replace

from shared.access.schedules import Schedule, format_hours, parse_hours
from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.store.database import Store
from shared.store.log import audit
from shared.store.names import unused_name
from shared.store.site import access


def schedule_fields(schedule: Schedule) -> dict[str, Any]:
    """Returns the fields that staff edit, as they see them."""
    hours = format_hours(schedule.windows)
    return {"name": schedule.name, "hours": hours, "on_holidays": schedule.on_holidays}


def add_schedule(store: Store, name: str, hours: str, actor: str, *, on_holidays: bool = False) -> Schedule:
    with store.write():
        added = access.write_schedule(store, _checked(store, 0, name, hours, on_holidays))
        detail = audit.differences(None, schedule_fields(added))
        audit.record(store, actor, "added", "schedule", added.id, detail, name=added.name)
    return added


def change_schedule(store: Store, schedule: int, edit: Edit, actor: str) -> Schedule:
    with store.write():
        before = schedule_fields(access.get_schedule(store, schedule))
        saved = access.write_schedule(store, _checked(store, schedule, **before | edit.changes(before)))
        audit.record_change(store, actor, "schedule", schedule, before, schedule_fields(saved), saved.name)
    return saved


def remove_schedule(store: Store, schedule: int, actor: str) -> None:
    with store.write():
        name = access.get_schedule(store, schedule).name
        if doors := access.doors_using_schedule(store, schedule):
            raise Refusal(f"this schedule is still used at {', '.join(doors)}")
        store.delete("schedules", schedule)
        audit.record(store, actor, "removed", "schedule", schedule, name=name)


def _checked(store: Store, number: int, name: str, hours: str, on_holidays: bool) -> Schedule:
    schedule = Schedule(id=number, name=name, windows=parse_hours(hours), on_holidays=on_holidays)
    return replace(schedule, name=unused_name(schedule, access.all_schedules(store), "schedule"))
