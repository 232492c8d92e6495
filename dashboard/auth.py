"""Who may use which route. A route that does not say is open to nobody."""

from collections.abc import Callable
from typing import Literal, TypeVar

from flask import abort, current_app, g, request, session
from flask_wtf import CSRFProtect

from dashboard.context import current_store
from shared.roles import Right
from shared.store.names import folded
from shared.store.staff import accounts
from shared.store.staff.accounts import Account
from shared.store.staff.sessions import resume_session, start_session

# "own key" is for routes that check a token or a pairing themselves, and take no session or CSRF token.
Access = Right | Literal["anyone", "own key"]
View = TypeVar("View", bound=Callable[..., object])

LARGEST_FORM = 256_000
LARGEST_UPLOAD = 256_000_000
MOST_FILES = 20_000
KNOWN_ACCOUNTS = 8

csrf = CSRFProtect()


def allow(access: Access | Literal["read-only"], largest: int = LARGEST_FORM) -> Callable[[View], View]:
    """Declares the right that a view needs, and how many bytes it may be sent."""

    def declare(view: View) -> View:
        vars(view).update(access="watch" if access == "read-only" else access, largest=largest)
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
    return bool(g.get("signed_in") and g.signed_in.owner.may(access))


def check_access() -> None:
    """Runs before each view, and before its body is read."""
    if request.endpoint is None:
        return  # the router answers 404 or 405
    access = access_to(request.endpoint)
    if access not in ("anyone", "own key"):
        g.signed_in = resume_session(current_store(), session.get("token", ""))
        if g.signed_in is None:
            abort(401, "Sign in first.")
    if not may_use(request.endpoint):
        abort(403, "Your account's role does not allow this.")
    request.max_content_length = getattr(current_app.view_functions[request.endpoint], "largest", 0)
    if access != "own key":
        csrf.protect()


def check_password(name: str, password: str) -> Account:
    is_known = folded(name) in session.get("known", [])
    address = accounts.KNOWN_BROWSER if is_known else request.remote_addr or ""
    return accounts.check_password(current_store(), name, password, address)


def sign_in(account: Account) -> None:
    forget_session()
    session["known"] = list(dict.fromkeys([account.name, *session["known"]]))[:KNOWN_ACCOUNTS]
    session["token"] = start_session(current_store(), account, request.remote_addr or "")


def forget_session() -> None:
    """The cookie keeps only which accounts have signed in from this browser."""
    known = session.get("known", [])
    session.clear()
    session.permanent = True
    session["known"] = known
