"""Who may use which door when: rules, groups, schedules and holidays."""

import time
from datetime import date
from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_site, current_store
from dashboard.replies import done
from shared.access.schedules import (
    Schedule,
    format_hours,
    open_stretches,
    parse_hours,
    week_in_words,
)
from shared.dates import parse_day
from shared.operations import groups, holidays, schedules
from shared.operations.removals import removal_question, removal_report
from shared.store.site import access
from shared.store.site.doors import all_doors
from shared.store.site.holidays import Holiday, all_holidays, days_in

blueprint = Blueprint("access", __name__, url_prefix="/access")
blueprint.add_app_template_filter(format_hours)
blueprint.add_app_template_filter(week_in_words)
blueprint.add_app_template_filter(open_stretches)
blueprint.add_app_template_filter(schedules.schedule_fields)
blueprint.add_app_template_filter(removal_question)


@blueprint.app_template_filter()
def coming_days(holiday: Holiday) -> list[tuple[date, str]]:
    """Returns the holiday's days in the next twelve months."""
    today = current_site().local(time.time()).date()
    days = days_in(holiday, today.year) | days_in(holiday, today.year + 1)
    return sorted((day, name) for day, name in days.items() if 0 <= (day - today).days < 365)


@blueprint.get("")
@allow("watch")
def overview() -> str:
    store = current_store()
    return render_template(
        "access/overview.html",
        doors=all_doors(store),
        rules=access.all_rules(store),
        groups=access.all_groups(store),
        lost_with_group=lambda group: groups.lost_with_group(store, group.id),
        schedules=access.all_schedules(store),
        holidays=all_holidays(store),
        countries=sorted(holidays.countries().items(), key=lambda country: country[1]),
    )


@blueprint.post("/rules")
@allow("administrator")
def add_rule() -> ResponseReturnValue:
    group, schedule = forms.required("group", int), forms.optional("schedule", int)
    store, doors = current_store(), forms.numbers("door")
    groups.add_rule(store, group, doors, schedule, actor())
    # Rules add up, so an older rule for any time makes a schedule pointless.
    always = [rule.door for rule in access.all_rules(store) if rule.group.id == group and not rule.schedule]
    wider = [door.name for door in all_doors(store) if schedule and door.id in doors and door.id in always]
    note = f" Another rule still lets this group use {', '.join(wider)} at any time." if wider else ""
    return _done(f"The rule is in force.{note}")


@blueprint.post("/rules/<int:rule>/remove")
@allow("administrator")
def remove_rule(rule: int) -> ResponseReturnValue:
    groups.remove_rule(current_store(), rule, actor())
    return _done("The rule is removed.")


@blueprint.post("/groups")
@allow("administrator")
def save_group() -> ResponseReturnValue:
    if group := forms.optional("id", int):
        groups.rename_group(current_store(), group, forms.edit(name=forms.text("name")), actor())
    else:
        groups.add_group(current_store(), forms.text("name"), actor())
    return _done("The group is saved.")


@blueprint.post("/groups/<int:group>/remove")
@allow("administrator")
def remove_group(group: int) -> ResponseReturnValue:
    name = access.get_group(current_store(), group).name
    return _done(removal_report(name, groups.remove_group(current_store(), group, actor())))


@blueprint.get("/schedules/week")
@allow("administrator")
def preview_week() -> str:
    """Shows the week that the typed hours would give, while they are typed."""
    windows = parse_hours(forms.text("hours"))
    return render_template("access/week.html", schedule=Schedule(name="", windows=windows))


@blueprint.post("/schedules")
@allow("administrator")
def save_schedule() -> ResponseReturnValue:
    fields: dict[str, Any] = {name: forms.text(name) for name in ("name", "hours")}
    fields["on_holidays"] = forms.ticked("on_holidays")
    if schedule := forms.optional("id", int):
        saved = schedules.change_schedule(current_store(), schedule, forms.edit(**fields), actor())
    else:
        saved = schedules.add_schedule(current_store(), actor=actor(), **fields)
    return _done(f"Saved {saved.name}: {format_hours(saved.windows)}.")


@blueprint.post("/schedules/<int:schedule>/remove")
@allow("administrator")
def remove_schedule(schedule: int) -> ResponseReturnValue:
    schedules.remove_schedule(current_store(), schedule, actor())
    return _done("The schedule is removed.")


@blueprint.post("/holidays")
@allow("administrator")
def add_holiday() -> ResponseReturnValue:
    store = current_store()
    if "country" in request.form:
        added = holidays.add_calendar(store, forms.text("country"), actor(), forms.text("region"))
    else:
        day, last_day, yearly = parse_day(forms.text("day")), forms.day("last_day"), forms.ticked("yearly")
        added = holidays.add_holiday(
            store, day, forms.text("name"), actor(), last_day=last_day, yearly=yearly
        )
    return _done(f"Saved: {added.when}.")


@blueprint.post("/holidays/remove")
@allow("administrator")
def remove_holiday() -> ResponseReturnValue:
    if day := forms.day("day"):
        holidays.make_ordinary(current_store(), day, actor())
        return _done(f"{day} is an ordinary day.")
    removed = holidays.remove_holiday(current_store(), forms.required("holiday", int), actor())
    return _done(f"Removed: {removed.when}.")


def _done(message: str) -> ResponseReturnValue:
    return done(message, url_for(".overview"))
