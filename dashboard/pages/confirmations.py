"""What only an administrator can settle: a clock that jumped, and what a restore brought back."""

import time

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.replies import done
from shared.errors import Refusal
from shared.operations.restore import confirm_restore
from shared.operations.site_alarms import clock_doubt, confirm_clock
from shared.store.integrations.screens import all_screens
from shared.store.integrations.tokens import all_tokens
from shared.store.integrations.webhooks import all_webhooks
from shared.store.people.directory import count_people
from shared.store.site.doors import all_doors, all_nodes
from shared.store.staff.accounts import all_accounts

blueprint = Blueprint("confirmations", __name__, url_prefix="/confirm")

_PAGE_STAYS_FRESH_SECONDS = 3600


@blueprint.get("")
@allow("administrator")
def page() -> str:
    store = current_store()
    return render_template(
        "admin/confirmations.html",
        clock_doubt=clock_doubt(store),
        now=time.time(),
        people=count_people(store),
        accounts=all_accounts(store),
        doors=all_doors(store),
        cameras=[node for node in all_nodes(store) if node.remote],
        links=[*all_tokens(store), *all_screens(store), *all_webhooks(store)],
    )


@blueprint.post("/clock")
@allow("administrator")
def clock() -> ResponseReturnValue:
    if abs(time.time() - forms.required("shown", int)) > _PAGE_STAYS_FRESH_SECONDS:
        raise Refusal("the clock no longer says what this page shows: reload it")
    confirm_clock(current_store(), actor())
    return done("The clock is trusted again.", url_for(".page"))


@blueprint.post("/restore")
@allow("administrator")
def restore() -> ResponseReturnValue:
    confirm_restore(current_store(), actor())
    return done("The restore is marked as reviewed.", url_for(".page"))
