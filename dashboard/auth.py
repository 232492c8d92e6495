"""Checks who may use each route. A route that declares no right is closed to everyone."""

from collections.abc import Callable
from typing import Literal, TypeVar

from flask import abort, current_app, g, request, session
from flask_wtf import CSRFProtect
from werkzeug.exceptions import Unauthorized

from dashboard.context import current_store
from shared.operations import signing_in
from shared.operations.one_time_codes import must_set_up_code
from shared.roles import Right
from shared.store.names import folded
from shared.store.staff.accounts import Account, get_account
from shared.store.staff.sessions import resume_session

# "own key" is for routes that check a token or a pairing themselves, and take no session or CSRF token.
Access = Right | Literal["anyone", "own key"]
View = TypeVar("View", bound=Callable[..., object])

LARGEST_FORM = 256_000
LARGEST_UPLOAD = 256_000_000
MOST_FILES = 20_000
KNOWN_ACCOUNTS = 8

# All that an account may use while the site requires a one-time code that it does not have yet.
_BEFORE_CODE = ("one_time_code.form", "one_time_code.set_up", "signing_in.leave")

csrf = CSRFProtect()


class CodeRequired(Unauthorized):
    """The site requires a one-time code, and the account has none yet."""


def allow(access: Access, largest: int = LARGEST_FORM) -> Callable[[View], View]:
    """Declares the right that a view needs, and how many bytes it may be sent."""

    def declare(view: View) -> View:
        vars(view).update(access=access, largest=largest)
        return view

    return declare


def access_to(endpoint: str) -> Access | None:
    if endpoint.rpartition(".")[2] == "static":
        return "anyone"
    return getattr(current_app.view_functions.get(endpoint), "access", None)


def may_use(endpoint: str) -> bool:
    """Lets a page offer exactly the buttons that would work."""
    access = access_to(endpoint)
    if access is None or access == "anyone" or access == "own key":
        return access is not None
    return bool(g.get("account") and g.account.may(access))


def check_access() -> None:
    """Runs before each view, and before its body is read."""
    if request.endpoint is None:
        return  # the router answers 404 or 405
    access = access_to(request.endpoint)
    if access not in ("anyone", "own key"):
        g.signed_in = resume_session(current_store(), session.get("token", ""))
        if g.signed_in is None:
            abort(401, "Sign in first.")
        g.account = get_account(current_store(), g.signed_in.account)
        if request.endpoint not in _BEFORE_CODE and must_set_up_code(current_store(), g.account):
            raise CodeRequired("Set up your one-time code first.")
    if not may_use(request.endpoint):
        abort(403, "Your account's role does not allow this.")
    request.max_content_length = getattr(current_app.view_functions[request.endpoint], "largest", 0)
    if access != "own key":
        csrf.protect()


def check_login(name: str, password: str) -> Account:
    """An account with a one-time code also needs that, in the form's field "code"."""
    attempt = signing_in.SignInTry(name, request.remote_addr or "", folded(name) in session.get("known", []))
    return signing_in.check_login(current_store(), attempt, password, request.form.get("code", ""))


def sign_in(account: Account) -> None:
    forget_session()
    session["known"] = list(dict.fromkeys([account.name, *session["known"]]))[:KNOWN_ACCOUNTS]
    session["token"] = signing_in.start_session(current_store(), account, request.remote_addr or "")


def forget_session() -> None:
    """The cookie keeps only which accounts have signed in from this browser."""
    known = session.get("known", [])
    session.clear()
    session.permanent = True
    session["known"] = known
