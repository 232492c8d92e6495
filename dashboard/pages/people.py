"""Finding people, and changing their details, groups and codes."""

import time
from typing import Any

from flask import Blueprint, abort, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_site, current_store, parts
from dashboard.event_rows import lines_of
from dashboard.replies import done
from shared.access.credentials import CodeKind
from shared.operations.rulings import explain_access
from shared.store.log.event_search import EventFilter, search_events
from shared.store.people import people, samples
from shared.store.people.directory import listed, search_people
from shared.store.site.access import all_groups
from shared.store.site.doors import all_doors

blueprint = Blueprint("people", __name__, url_prefix="/people")

PAGE_LENGTH = 30
CODES: tuple[CodeKind, ...] = ("pin", "badge")


def typed_details() -> dict[str, Any]:
    """Fields of Person. An empty PIN or badge is left out, which keeps the one that is there."""
    codes: dict[str, bytes | None] = {kind: None for kind in CODES if forms.ticked(f"no_{kind}")}
    for kind in filter(forms.text, CODES):
        codes[kind] = people.new_code(parts().home, kind, forms.text(kind))
    return {
        "name": forms.text("name"),
        "staff_id": forms.text("staff_id") or None,
        "consent": forms.text("consent"),
        "declines_face": forms.ticked("declines_face"),
        "starts": forms.day("starts"),
        "ends": forms.day("ends"),
        **codes,
    }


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
        today=current_site().local(time.time()).date(),
    )


@blueprint.get("/suggestions")
@allow("watch")
def suggest() -> dict[str, list[str]]:
    found = [one.person for one in search_people(current_store(), forms.text("q"), per_page=8).people]
    return {"names": [f"{one.name}{f' ({one.staff_id})' if one.staff_id else ''} #{one.id}" for one in found]}


@blueprint.get("/<int:person>")
@allow("watch")
def show(person: int) -> str:
    store, now = current_store(), time.time()
    found = people.find_person(store, person) or abort(404)
    return render_template(
        "people/show.html",
        listed=listed(store, found),
        photos=[one for one in samples.samples_of(store, person) if one.origin != "rejected"],
        rulings=[(door, explain_access(store, found, door, now)) for door in all_doors(store)],
        visits=lines_of(store, search_events(store, EventFilter(person=person), limit=6)),
        today=current_site().local(now).date(),
    )


@blueprint.get("/<int:person>/edit")
@allow("administrator")
def edit(person: int) -> str:
    store = current_store()
    return render_template(
        "people/edit.html",
        person=people.find_person(store, person) or abort(404),
        groups=all_groups(store),
        joined=people.groups_of(store, person),
    )


@blueprint.post("/<int:person>/edit")
@allow("administrator")
def save(person: int) -> ResponseReturnValue:
    store, details = current_store(), typed_details()
    with store.write():
        people.save_person(store, replace(people.get_person(store, person), **details), actor())
        people.set_groups(store, person, forms.numbers("group"), actor())
    return done("Saved.", url_for(".show", person=person))


@blueprint.post("/<int:person>/suspension")
@allow("administrator")
def suspend(person: int) -> ResponseReturnValue:
    store, suspended = current_store(), forms.ticked("suspended")
    with store.write():
        people.save_person(store, replace(people.get_person(store, person), suspended=suspended), actor())
    return done(
        "Suspended, as of now." if suspended else "The suspension is lifted.", url_for(".show", person=person)
    )


@blueprint.post("/<int:person>/photos/<int:sample>/remove")
@allow("administrator")
def remove_photo(person: int, sample: int) -> ResponseReturnValue:
    store = current_store()
    if sample not in [one.id for one in samples.samples_of(store, person)]:
        abort(404)
    samples.remove_sample(store, sample, actor())
    return done("The photo is removed.", url_for(".show", person=person))
