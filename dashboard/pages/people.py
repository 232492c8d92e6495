"""Finding people, and changing their details, groups and codes."""

import time
from collections import defaultdict
from typing import Any

from flask import Blueprint, abort, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_site, current_store
from dashboard.replies import done
from shared.access.schedules import format_hours
from shared.access.validity import end_text, has_ended, has_started, start_text
from shared.consent import is_consent_note
from shared.dates import parse_end, parse_start
from shared.errors import Refusal
from shared.operations import people as operations
from shared.operations.edits import Edit
from shared.operations.rulings import explain_access
from shared.store.log.reviews import rejections_of
from shared.store.people import people, samples
from shared.store.people.credentials import credentials_of
from shared.store.people.directory import listed, search_people
from shared.store.people.passes import is_visitor
from shared.store.site.access import all_groups, all_rules
from shared.store.site.doors import all_doors, door_names

blueprint = Blueprint("people", __name__, url_prefix="/people")
for function in (start_text, end_text, has_started, has_ended, is_consent_note):
    blueprint.add_app_template_filter(function)

PAGE_LENGTH = 30


def typed_period(usual_day: str = "") -> dict[str, Any]:
    """Reads the fields of `fields.period`. A time with no day beside it is on `usual_day`."""
    period: dict[str, Any] = {}
    for name, read in (("starts", parse_start), ("ends", parse_end)):
        day, clock = forms.text(name), forms.text(f"{name}_at")
        if clock and not (day := day or usual_day):
            raise Refusal(f"the time {clock} needs a day beside it")
        period[name] = read(f"{day} {clock}".strip(), current_site().zone) if day else None
    return period


def typed_details() -> dict[str, Any]:
    """Reads the fields of `Person`."""
    return {
        "name": forms.text("name"),
        "staff_id": forms.text("staff_id") or None,
        "consent": forms.text("consent").replace("\r\n", "\n"),
        "declines_face": forms.ticked("declines_face"),
        **typed_period(),
    }


def typed_codes() -> dict[str, Any]:
    """An empty PIN or badge is left out, which keeps the one that is there."""
    removed = {"pin": None} if forms.ticked("no_pin") else {}
    return removed | {kind: forms.text(kind) for kind in ("pin", "badge") if forms.text(kind)}


def suggestions(*, visitors_too: bool) -> dict[str, list[str]]:
    page = search_people(current_store(), forms.text("q"), per_page=8, visitors_too=visitors_too)
    found = [one.person for one in page.people]
    return {"names": [f"{one.name}{f' ({one.staff_id})' if one.staff_id else ''} #{one.id}" for one in found]}


@blueprint.app_template_global()
def doors_by_group() -> dict[int, list[str]]:
    """Says what each group opens, and when."""
    store, opened = current_store(), defaultdict(list)
    names = door_names(store)
    for rule in all_rules(store):
        hours = format_hours(rule.schedule.windows) if rule.schedule else "at all hours, every day"
        opened[rule.group.id].append(f"{names[rule.door]}, {hours}")
    return opened


@blueprint.get("")
@allow("watch")
def search() -> str:
    store, group, page = current_store(), forms.optional("group", int), forms.optional("page", int) or 1
    return render_template(
        "people/search.html",
        found=search_people(store, forms.text("q"), group, page, PAGE_LENGTH),
        groups=all_groups(store),
        q=forms.text("q"),
        group=group,
        page=page,
        now=current_site().local(time.time()),
    )


@blueprint.get("/suggestions")
@allow("watch")
def suggest() -> dict[str, list[str]]:
    return suggestions(visitors_too=True)


@blueprint.get("/<int:person>")
@allow("watch")
def show(person: int) -> str:
    store, now = current_store(), time.time()
    found = people.find_person(store, person) or abort(404)
    return render_template(
        "people/show.html",
        listed=listed(store, found),
        photos=[one for one in samples.samples_of(store, person) if one.origin != "rejected"],
        rejections=rejections_of(store, person),
        rulings=[(door, explain_access(store, found, door, now)) for door in all_doors(store)],
        is_visitor=is_visitor(store, person),
        credentials=credentials_of(store, person),
        now=current_site().local(now),
    )


@blueprint.get("/<int:person>/edit")
@allow("administrator")
def edit(person: int) -> str:
    store = current_store()
    found = people.get_person(store, person)
    return render_template(
        "people/edit.html",
        person=found,
        shown=operations.person_fields(store, found),
        groups=all_groups(store),
        has_pin=bool(credentials_of(store, person, "pin")),
    )


@blueprint.post("/<int:person>/edit")
@allow("administrator")
def save(person: int) -> ResponseReturnValue:
    edit = forms.edit(**typed_details(), **typed_codes(), groups=forms.numbers("group"))
    operations.change_person(current_store(), person, edit, actor())
    return done("Saved.", url_for(".show", person=person))


@blueprint.post("/<int:person>/suspension")
@allow("administrator")
def suspend(person: int) -> ResponseReturnValue:
    suspended = forms.ticked("suspended")
    operations.change_person(current_store(), person, Edit({"suspended": suspended}), actor())
    return done(
        "Suspended, as of now." if suspended else "The suspension is lifted.", url_for(".show", person=person)
    )


@blueprint.post("/<int:person>/photos/<int:sample>/remove")
@allow("administrator")
def remove_photo(person: int, sample: int) -> ResponseReturnValue:
    operations.remove_photo(current_store(), person, sample, actor())
    return done("The photo is removed.", url_for(".show", person=person))
