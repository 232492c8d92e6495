"""Who may use which door when: rules, groups, schedules and holidays."""

from datetime import date
from typing import Any

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.replies import done
from shared.access.schedules import DAY_MINUTES, Schedule, format_hours
from shared.dates import parse_day
from shared.operations import schedules
from shared.store.site import access
from shared.store.site.doors import all_doors

blueprint = Blueprint("access", __name__, url_prefix="/access")
blueprint.add_app_template_filter(format_hours)
blueprint.add_app_template_filter(schedules.schedule_fields)


@blueprint.app_template_filter()
def week_bars(schedule: Schedule) -> list[tuple[int, int, int]]:
    """Weekday, first minute and length of each open stretch. A night is cut in two at midnight."""
    bars = []
    for window in schedule.windows:
        for day in window.days:
            if window.end > window.start:
                bars.append((day, window.start, window.end - window.start))
            else:
                bars += [(day, window.start, DAY_MINUTES - window.start), ((day + 1) % 7, 0, window.end)]
    return [bar for bar in bars if bar[2]]


@blueprint.get("")
@allow("read-only")
def overview() -> str:
    store = current_store()
    return render_template(
        "access/overview.html",
        doors=all_doors(store),
        rules=access.all_rules(store),
        groups=access.all_groups(store),
        schedules=access.all_schedules(store),
        holidays=access.all_holidays(store),
    )


@blueprint.post("/rules")
@allow("administrator")
def add_rule() -> ResponseReturnValue:
    group, door = forms.required("group", int), forms.required("door", int)
    access.add_rule(current_store(), group, door, forms.optional("schedule", int), actor())
    return _done("The rule is in force.")


@blueprint.post("/rules/<int:rule>/remove")
@allow("administrator")
def remove_rule(rule: int) -> ResponseReturnValue:
    access.remove_rule(current_store(), rule, actor())
    return _done("The rule is removed.")


@blueprint.post("/groups")
@allow("administrator")
def save_group() -> ResponseReturnValue:
    group = access.Group(id=forms.optional("id", int) or 0, name=forms.text("name"))
    access.save_group(current_store(), group, actor())
    return _done("The group is saved.")


@blueprint.post("/groups/<int:group>/remove")
@allow("administrator")
def remove_group(group: int) -> ResponseReturnValue:
    access.remove_group(current_store(), group, actor())
    return _done("The group and its rules are removed.")


@blueprint.post("/schedules")
@allow("administrator")
def save_schedule() -> ResponseReturnValue:
    fields: dict[str, Any] = {name: forms.text(name) for name in ("name", "hours")}
    fields["on_holidays"] = forms.ticked("on_holidays")
    if schedule := forms.optional("id", int):
        schedules.change_schedule(current_store(), schedule, forms.edit(**fields), actor())
    else:
        schedules.add_schedule(current_store(), actor=actor(), **fields)
    return _done("The schedule is saved.")


@blueprint.post("/schedules/<int:schedule>/remove")
@allow("administrator")
def remove_schedule(schedule: int) -> ResponseReturnValue:
    schedules.remove_schedule(current_store(), schedule, actor())
    return _done("The schedule is removed.")


@blueprint.post("/holidays")
@allow("administrator")
def add_holiday() -> ResponseReturnValue:
    access.add_holiday(current_store(), parse_day(forms.text("day")), forms.text("name"), actor())
    return _done("The holiday is saved.")


@blueprint.post("/holidays/remove")
@allow("administrator")
def remove_holiday() -> ResponseReturnValue:
    access.remove_holiday(current_store(), forms.required("day", date), actor())
    return _done("The holiday is removed.")


def _done(message: str) -> ResponseReturnValue:
    return done(message, url_for(".overview"))
