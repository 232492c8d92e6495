"""Gives views the site's services, and this request's database connection and account."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from flask import current_app, g

from dashboard.status import StatusWatch
from shared.home import Home
from shared.messages.recognizer_client import RecognizerClient
from shared.store.database import Store
from shared.store.site.settings import Site, read_site
from shared.store.staff.accounts import Account
from shared.store.staff.sessions import Session

TryClip = Callable[[Store, Path], list[dict[str, Any]]]


@dataclass(frozen=True)
class Parts:
    home: Home
    recognizer_client: RecognizerClient
    watch: StatusWatch
    try_clip: TryClip
    link_token: str  # of the set-up link, or of the demo's sign-in link
    demo: bool = False


def parts() -> Parts:
    return cast(Parts, current_app.extensions["facegate"])


def current_store() -> Store:
    if "store" not in g:
        g.store = Store(parts().home)
    return cast(Store, g.store)


def close_store(_error: BaseException | None) -> None:
    if store := g.pop("store", None):
        store.close()


def current_site() -> Site:
    """Returns the site's settings. They are read once for each request."""
    if "site" not in g:
        g.site = read_site(current_store())
    return cast(Site, g.site)


def current_session() -> Session:
    """Only a route that needs a right has a session."""
    return cast(Session, g.signed_in)


def current_account() -> Account:
    return cast(Account, g.account)


def actor() -> str:
    """Returns the name that the audit trail records for this request."""
    return current_session().name
