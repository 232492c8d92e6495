"""The badges on a person's page."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.pages.people import typed_period
from dashboard.replies import done
from shared.access.credentials import CredentialState
from shared.operations import credentials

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
