"""Visitors' passes, for reception."""

import time

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_account, current_site, current_store
from dashboard.pages.people import suggestions, typed_period
from dashboard.replies import done
from shared.operations import passes as operations
from shared.operations.passes import NewPass
from shared.store.people import passes
from shared.store.site.doors import all_doors, door_names

blueprint = Blueprint("visitors", __name__, url_prefix="/visitors")

PAGE_LENGTH = 20


@blueprint.get("")
@allow("visitors")
def overview() -> str:
    store, before, now = current_store(), forms.optional("before", int), current_site().local(time.time())
    found = passes.latest_passes(store, before, PAGE_LENGTH + 1)
    return render_template(
        "visitors/overview.html",
        passes=[(one, operations.state_of(one, now)) for one in found[:PAGE_LENGTH]],
        older=found[PAGE_LENGTH - 1].visitor.id if found[PAGE_LENGTH:] else None,
        before=before,
        doors=all_doors(store),
        door_names=door_names(store),
        open_doors=passes.visitor_doors(store),
    )


@blueprint.get("/hosts")
@allow("visitors")
def suggest_hosts() -> dict[str, list[str]]:
    return suggestions(visitors_too=False) if forms.text("q") else {"names": []}


@blueprint.post("")
@allow("visitors")
def issue() -> str:
    """Answers with a page, because a message would carry the PIN in a cookie."""
    store = current_store()
    wanted = NewPass(
        name=forms.text("name"),
        host=forms.person("host").id,
        doors=forms.numbers("door"),
        card=forms.text("badge") or None,
        pin=forms.ticked("pin"),
        **typed_period(forms.text("starts") or current_site().local(time.time()).date().isoformat()),
    )
    issued = operations.issue_pass(store, wanted, actor(), any_door=current_account().may("administrator"))
    return render_template("visitors/issued.html", issued=issued, door_names=door_names(store))


@blueprint.post("/<int:visitor>/end")
@allow("visitors")
def end(visitor: int) -> ResponseReturnValue:
    operations.end_pass(current_store(), visitor, actor())
    return done("The pass has ended.", url_for(".overview"))


@blueprint.post("/<int:visitor>/card")
@allow("visitors")
def mark_card(visitor: int) -> ResponseReturnValue:
    if forms.choice("state", ("returned", "lost")) == "lost":
        operations.mark_loaned_card(current_store(), visitor, "lost", actor())
        return done("The card is marked as lost. Showing it raises an alarm.", url_for(".overview"))
    operations.mark_loaned_card(current_store(), visitor, "returned", actor())
    return done("The card is back, and can be lent again.", url_for(".overview"))


@blueprint.post("/doors")
@allow("administrator")
def choose_doors() -> ResponseReturnValue:
    store = current_store()
    with store.write():
        edit = forms.edit(doors=sorted(forms.numbers("door")))
        if changes := edit.changes({"doors": passes.visitor_doors(store)}):
            operations.set_visitor_doors(store, changes["doors"], actor())
    return done("Saved.", url_for(".overview"))
