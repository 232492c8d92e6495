"""Lets staff set up and remove their own one-time code."""

import segno
from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow, check_login
from dashboard.context import actor, current_account, current_session, current_store
from dashboard.replies import done
from shared.errors import Refusal
from shared.operations import one_time_codes

blueprint = Blueprint("one_time_code", __name__, url_prefix="/account/code")


@blueprint.get("")
@allow("account")
def form() -> str:
    store, account, seed = current_store(), current_account(), one_time_codes.new_seed()
    if account.provider_id:
        raise Refusal("you sign in at the provider, so set up your second step there")
    generator = one_time_codes.generator_for(store.home, account, seed)
    return render_template(
        "admin/one_time_code.html",
        seed=seed,
        secret=generator.secret,
        picture=segno.make_qr(generator.provisioning_uri()).png_data_uri(scale=6),
        is_required=one_time_codes.must_set_up_code(store, account),
    )


@blueprint.post("")
@allow("account")
def set_up() -> str:
    store, seed, code = current_store(), forms.text("seed"), forms.text("new_code")
    # A slip in the new code must not use up the old code, which may be the last recovery code.
    one_time_codes.check_new_code(store.home, current_account(), seed, code)
    account = check_login(actor(), request.form.get("current", ""))
    recovery = one_time_codes.set_up_code(store, account, seed, code, current_session().id)
    return render_template("admin/recovery_codes.html", codes=recovery)


@blueprint.post("/remove")
@allow("account")
def remove() -> ResponseReturnValue:
    account = check_login(actor(), request.form.get("current", ""))
    one_time_codes.remove_code(current_store(), account.id, actor())
    return done("Your one-time code is removed.", url_for("accounts.own"))
