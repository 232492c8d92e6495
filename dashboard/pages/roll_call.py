"""The roll call, which several people tick off at once."""

from flask import Blueprint, abort, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.history import may_see_roll_call
from dashboard.replies import done
from shared.operations import roll_call
from shared.store.names import unaccented

blueprint = Blueprint("roll_call", __name__, url_prefix="/roll-call")


@blueprint.before_request
def _refuse_outside_emergencies() -> None:
    if not may_see_roll_call():
        abort(403, "Your account can open the roll call only after an evacuation or a fire alarm has begun.")


@blueprint.get("")
@allow("roll call")
def page() -> str:
    found = roll_call.read_roll_call(current_store(), actor())
    only_missing, words = forms.ticked("missing"), unaccented(forms.text("q")).split()
    shown = found.missing if only_missing else found.people
    if words:
        shown = [one for one in shown if _has_words(f"{one.name} {one.staff_id or ''}", words)]
    return render_template(
        "live/roll_call.html", roll_call=found, shown=shown, only_missing=only_missing, q=forms.text("q")
    )


@blueprint.post("/tick")
@allow("roll call")
def tick() -> ResponseReturnValue:
    person = forms.optional("person", int) or forms.person("who").id
    return _done(f"{roll_call.tick_off(current_store(), person, actor()).name} is accounted for.")


@blueprint.post("/untick")
@allow("roll call")
def untick() -> ResponseReturnValue:
    person = roll_call.remove_tick(current_store(), forms.required("person", int), actor())
    return _done(f"{person.name} is not accounted for.")


@blueprint.post("/start-again")
@allow("roll call")
def start_again() -> ResponseReturnValue:
    roll_call.start_again(current_store(), actor())
    return _done("All ticks are removed.")


def _has_words(text: str, words: list[str]) -> bool:
    plain = unaccented(text)
    return all(word in plain for word in words)


def _done(message: str) -> ResponseReturnValue:
    return done(message, url_for(".page"))
