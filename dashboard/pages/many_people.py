"""Changes many people at once, from the list of people."""

from typing import Any

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.pages.people import typed_period
from dashboard.replies import done
from shared.counting import counted
from shared.errors import Refusal
from shared.operations.people import change_people
from shared.store.people.directory import matching_people

blueprint = Blueprint("many_people", __name__, url_prefix="/people")


@blueprint.post("/many")
@allow("administrator")
def change() -> ResponseReturnValue:
    store, values = current_store(), _typed_change()
    text, group = forms.text("q"), forms.optional("group", int)
    if forms.text("whom") == "all":
        chosen = matching_people(store, text, group)
        # They may be on other pages, so staff see how many they are first.
        if forms.optional("count", int) != len(chosen):
            return {"question": render_template("people/how_many.html", count=len(chosen))}
    elif not (chosen := forms.numbers("person")):
        raise Refusal("tick the people to change")
    changed = change_people(store, chosen, values, actor())
    message = f"Changed {changed:,} of {counted(len(chosen), 'person', 'people')}."
    return done(message, url_for("people.search", q=text or None, group=group))


def _typed_change() -> dict[str, Any]:
    what = forms.choice("change", ("join", "leave", "suspend", "resume", "ends"))
    if what in ("join", "leave"):
        return {what: [forms.required(f"group_to_{what}", int)]}
    if what == "ends":
        if (ends := typed_period()["ends"]) is None:
            raise Refusal("give their last day")
        return {"ends": ends}
    return {"suspended": what == "suspend"}
