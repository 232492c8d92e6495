"""Accounts and their sessions."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow, check_login, sign_in
from dashboard.context import actor, current_account, current_store
from dashboard.pages.signing_in import new_password
from dashboard.replies import done
from shared.operations import accounts, one_time_codes, signing_in
from shared.roles import ROLES
from shared.store.staff.accounts import all_accounts
from shared.store.staff.one_time_codes import recovery_codes_left
from shared.store.staff.sessions import all_sessions
from shared.store.staff.sign_in_settings import read_sign_in_settings

blueprint = Blueprint("accounts", __name__)


@blueprint.get("/accounts")
@allow("administrator")
def overview() -> str:
    store = current_store()
    return render_template(
        "admin/accounts.html",
        roles=ROLES,
        settings=read_sign_in_settings(store),
        accounts=[(one, accounts.account_fields(one)) for one in all_accounts(store)],
        sessions=all_sessions(store),
    )


@blueprint.post("/accounts")
@allow("administrator")
def add() -> ResponseReturnValue:
    role = forms.choice("role", tuple(ROLES))
    accounts.add_account(
        current_store(), forms.text("name"), role, new_password(), actor(), history=forms.ticked("history")
    )
    return done("The account is added.", url_for(".overview"))


@blueprint.post("/accounts/<int:account>/role")
@allow("administrator")
def set_role(account: int) -> ResponseReturnValue:
    edit = forms.edit(role=forms.choice("role", tuple(ROLES)), history=forms.ticked("history"))
    saved = accounts.change_account(current_store(), account, edit, actor())
    own = account == current_account().id
    return done(f"The role of {saved.name} is {saved.role}.", url_for("live.page" if own else ".overview"))


@blueprint.post("/accounts/<int:account>/password")
@allow("administrator")
def reset_password(account: int) -> ResponseReturnValue:
    accounts.set_password(current_store(), account, new_password(), actor())
    return done("The password is set, and the account is signed out everywhere.", url_for(".overview"))


@blueprint.post("/accounts/<int:account>/block")
@allow("administrator")
def block(account: int) -> ResponseReturnValue:
    saved = accounts.change_account(
        current_store(), account, forms.edit(blocked=forms.ticked("blocked")), actor()
    )
    outcome = "is blocked and signed out" if saved.blocked else "can sign in again"
    return done(f"The account {saved.name} {outcome}.", url_for(".overview"))


@blueprint.post("/accounts/<int:account>/code/remove")
@allow("administrator")
def remove_code(account: int) -> ResponseReturnValue:
    one_time_codes.remove_code(current_store(), account, actor())
    is_required = read_sign_in_settings(current_store()).require_code
    then = "The account must set up a new one." if is_required else "The password alone signs in."
    return done(f"The one-time code is removed. {then}", url_for(".overview"))


@blueprint.post("/accounts/<int:account>/remove")
@allow("administrator")
def remove(account: int) -> ResponseReturnValue:
    accounts.remove_account(current_store(), account, actor())
    return done("The account is removed.", url_for(".overview"))


@blueprint.get("/account")
@allow("account")
def own() -> str:
    store, me = current_store(), current_account().id
    return render_template(
        "admin/account.html",
        sessions=all_sessions(store, me),
        recovery_codes=recovery_codes_left(store, me),
        settings=read_sign_in_settings(store),
    )


@blueprint.post("/account/password")
@allow("account")
def change_password() -> ResponseReturnValue:
    store, password = current_store(), new_password()
    account = check_login(actor(), request.form.get("current", ""))
    accounts.set_password(store, account.id, password, actor())
    sign_in(account)
    return done("Your password is changed, and your other sessions have ended.", url_for(".own"))


@blueprint.post("/sessions/<int:session>/end")
@allow("account")
def end_session(session: int) -> ResponseReturnValue:
    store, me = current_store(), current_account()
    is_own = session in [one.id for one in all_sessions(store, me.id)]
    signing_in.end_session(store, session, actor(), None if me.may("administrator") else me.id)
    return done("That session has ended.", url_for(".own" if is_own else ".overview"))
