"""Signing in and out, the link that makes the first administrator, and the demo's link."""

import hmac
import re
import secrets

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow, check_login, forget_session, sign_in
from dashboard.context import actor, current_session, current_store, parts
from dashboard.replies import done
from shared.errors import Refusal
from shared.operations.accounts import add_account
from shared.operations.provider import admit
from shared.operations.signing_in import CodeNeeded, end_session, record_failure
from shared.store.staff import accounts
from shared.store.staff.sign_in_settings import read_sign_in_settings

blueprint = Blueprint("signing_in", __name__)

SET_UP_LINK = "set-up link"


@blueprint.get("/sign-in")
@allow("anyone")
def form() -> str:
    store = current_store()
    provider = read_sign_in_settings(store).provider
    return render_template("sign_in.html", is_set_up=accounts.has_administrator(store), provider=provider)


@blueprint.post("/sign-in")
@allow("anyone")
def enter() -> ResponseReturnValue:
    try:
        sign_in(check_login(forms.text("name"), request.form.get("password", "")))
    except CodeNeeded:
        return render_template("sign_in_code.html")  # the form gains the field, and is sent again
    return done("", _own_page(forms.text("next")))


@blueprint.get("/sign-in/provider")
@allow("anyone")
def to_provider() -> ResponseReturnValue:
    from dashboard.provider_client import send_to_provider  # slow to load, and most sites have no provider

    session["next"] = _own_page(forms.text("next")[:500])
    return send_to_provider(read_sign_in_settings(current_store()), url_for(".from_provider", _external=True))


@blueprint.get("/sign-in/provider/done")
@allow("anyone")
def from_provider() -> ResponseReturnValue:
    from dashboard.provider_client import verified_claims

    store, wanted = current_store(), session.get("next", "")
    settings, address = read_sign_in_settings(store), request.remote_addr or ""
    try:
        claims = verified_claims(settings)
    except Refusal:
        record_failure(store, None, "the provider did not confirm it", address)
        raise
    sign_in(admit(store, settings.issuer, claims, address))
    return redirect(_own_page(wanted), 303)


@blueprint.post("/sign-out")
@allow("account")
def leave() -> ResponseReturnValue:
    end_session(current_store(), current_session().id, actor())
    forget_session()
    return done("", url_for(".form"))


@blueprint.get("/set-up/<token>")
@allow("anyone")
def set_up_form(token: str) -> ResponseReturnValue:
    if accounts.has_administrator(current_store()):
        return redirect(url_for("live.page"))
    _check_link(token)
    return render_template("set_up.html")


@blueprint.post("/set-up/<token>")
@allow("anyone")
def set_up(token: str) -> ResponseReturnValue:
    _check_link(token)
    store = current_store()
    with store.write():
        if accounts.has_administrator(store):
            abort(403, "This link has been used. Sign in instead.")
        sign_in(add_account(store, forms.text("name"), "administrator", new_password(), SET_UP_LINK))
    return done("", url_for("live.page"))


@blueprint.get("/demo/<token>")
@allow("anyone")
def enter_demo(token: str) -> ResponseReturnValue:
    if not parts().demo:
        abort(404)
    _check_link(token)
    store = current_store()
    with store.write():
        account = accounts.account_named(store, "demo")
        sign_in(account or add_account(store, "demo", "administrator", secrets.token_hex(), "demo"))
    return redirect(url_for("live.page"))


def new_password() -> str:
    password = request.form.get("password", "")
    if password != request.form.get("password_again"):
        raise Refusal("the two passwords differ: type them again")
    return password


def _own_page(wanted: str) -> str:
    # Browsers read "//x" and "/\x" as another site.
    return wanted if re.fullmatch(r"/(?![/\\])[!-~]*", wanted) else url_for("live.page")


def _check_link(token: str) -> None:
    if not hmac.compare_digest(token.encode(), parts().link_token.encode()):
        abort(403, "This link is out of date. Use the one that Facegate printed when it last started.")
