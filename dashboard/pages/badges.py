"""The badges on a person's page."""

import time

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.pages.people import typed_period
from dashboard.replies import done
from shared.access.credentials import CredentialState
from shared.operations import card_readings, credentials
from shared.store.people.people import get_person
from shared.store.site.doors import door_names

blueprint = Blueprint("badges", __name__, url_prefix="/people")
blueprint.add_app_template_filter(credentials.credential_fields)

_MARKED: dict[CredentialState, str] = {
    "active": "The badge is in use again.",
    "lost": "The badge is marked as lost. Showing it raises an alarm.",
    "returned": "The badge is marked as returned, and can be given to someone else.",
}


@blueprint.post("/<int:person>/badges")
@allow("administrator")
def add(person: int) -> ResponseReturnValue:
    number, label = forms.text("badge"), forms.text("label")
    credentials.add_badge(current_store(), person, number, actor(), label=label, **typed_period())
    return done("The badge is added.", url_for("people.show", person=person))


@blueprint.post("/credentials/<int:credential>")
@allow("administrator")
def save(credential: int) -> ResponseReturnValue:
    edit = forms.edit(label=forms.text("label"), **typed_period())
    saved = credentials.change_credential(current_store(), credential, edit, actor())
    return done("Saved.", url_for("people.show", person=saved.person))


@blueprint.post("/credentials/<int:credential>/state")
@allow("administrator")
def mark(credential: int) -> ResponseReturnValue:
    edit = forms.edit(state=forms.choice("state", tuple(_MARKED)))
    saved = credentials.change_credential(current_store(), credential, edit, actor())
    return done(_MARKED[saved.state], url_for("people.show", person=saved.person))


@blueprint.post("/<int:person>/card-reading")
@allow("administrator")
def await_card(person: int) -> ResponseReturnValue:
    card_readings.await_card(current_store(), person, forms.required("door", int))
    return done("", url_for(".show_reading", person=person))


@blueprint.get("/<int:person>/card-reading")
@allow("administrator")
def show_reading(person: int) -> ResponseReturnValue:
    store = current_store()
    reading = card_readings.get_reading(store, person)
    state, door = card_readings.reading_state(reading, time.time()), door_names(store)[reading.door]
    page = render_template(
        "people/card_reading.html", person=get_person(store, person), reading=reading, state=state, door=door
    )
    return page, {"Refresh": "2"} if state == "waiting" else {}


@blueprint.post("/<int:person>/card-reading/confirm")
@allow("administrator")
def give_read_card(person: int) -> ResponseReturnValue:
    card_readings.give_read_card(current_store(), person, forms.text("card"), actor())
    return done("The badge is added.", url_for("people.show", person=person))


@blueprint.post("/<int:person>/card-reading/cancel")
@allow("administrator")
def cancel_reading(person: int) -> ResponseReturnValue:
    card_readings.cancel_reading(current_store(), person)
    return done("", url_for("people.show", person=person))
