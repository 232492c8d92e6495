"""Accounts and their sessions."""

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow, check_password, sign_in
from dashboard.context import actor, current_account, current_store
from dashboard.pages.signing_in import new_password
from dashboard.replies import done
from shared.roles import ROLES
from shared.store.staff import accounts, sessions

blueprint = Blueprint("accounts", __name__)


@blueprint.get("/accounts")
@allow("administrator")
def overview() -> str:
    store = current_store()
    return render_template(
        "admin/accounts.html",
        roles=ROLES,
        accounts=accounts.all_accounts(store),
        sessions=sessions.all_sessions(store),
    )


@blueprint.post("/accounts")
@allow("administrator")
def add() -> ResponseReturnValue:
    role = forms.choice("role", tuple(ROLES))
    accounts.add_account(current_store(), forms.text("name"), role, new_password(), actor())
    return done("The account is added.", url_for(".overview"))


@blueprint.post("/accounts/<int:account>/role")
@allow("administrator")
def set_role(account: int) -> ResponseReturnValue:
    accounts.set_role(current_store(), account, forms.choice("role", tuple(ROLES)), actor())
    own = account == current_account().id
    return done("The role applies from now.", url_for("live.page" if own else ".overview"))


@blueprint.post("/accounts/<int:account>/password")
@allow("administrator")
def reset_password(account: int) -> ResponseReturnValue:
    accounts.set_password(current_store(), account, new_password(), actor())
    return done("The password is set, and the account is signed out everywhere.", url_for(".overview"))


@blueprint.post("/accounts/<int:account>/remove")
@allow("administrator")
def remove(account: int) -> ResponseReturnValue:
    accounts.remove_account(current_store(), account, actor())
    return done("The account is removed.", url_for(".overview"))


@blueprint.get("/account")
@allow("account")
def own() -> str:
    return render_template("admin/account.html", sessions=_own_sessions())


@blueprint.post("/account/password")
@allow("account")
def change_password() -> ResponseReturnValue:
    store, password = current_store(), new_password()
    account = check_password(actor(), request.form.get("current", ""))
    accounts.set_password(store, account.id, password, actor())
    sign_in(account)
    return done("Your password is changed, and your other sessions have ended.", url_for(".own"))


@blueprint.post("/sessions/<int:session>/end")
@allow("account")
def end_session(session: int) -> ResponseReturnValue:
    is_own = session in [one.id for one in _own_sessions()]
    if not is_own and not current_account().may("administrator"):
        abort(404)
    sessions.end_session(current_store(), session, actor())
    return done("That session has ended.", url_for(".own" if is_own else ".overview"))


def _own_sessions() -> list[sessions.Session]:
    return [one for one in sessions.all_sessions(current_store()) if one.account == current_account().id]
