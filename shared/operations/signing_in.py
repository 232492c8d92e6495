"""Checks passwords and one-time codes within limits on guessing, and starts and ends sessions."""

import secrets
import time
from typing import NamedTuple

from shared.errors import NotFound, Refusal
from shared.operations.one_time_codes import use_code
from shared.passwords import is_password
from shared.store.database import Store
from shared.store.log import audit
from shared.store.staff import accounts, sessions
from shared.store.staff.accounts import Account

TRY_MINUTES = 15
OWN_TRIES, TRIES_PER_ADDRESS, TRIES_PER_ACCOUNT = 5, 20, 50
AUDITED_FAILURES = 10  # an hour for each account, and as many for all unknown names together

SIGN_IN_PAGE = "sign-in page"
FAILED = "sign-in failed"
_KNOWN_BROWSER = "known browser"


class TooManyTries(Refusal):
    pass


class CodeNeeded(Refusal):
    """The password is right, and the account has a one-time code too."""


class SignInTry(NamedTuple):
    name: str
    address: str
    # The account has signed in from this browser before. Others' guesses do not count against such a
    # browser, so nobody can keep the owner out.
    known_browser: bool = False

    @property
    def counted_as(self) -> str:
        return _KNOWN_BROWSER if self.known_browser else self.address


def check_login(store: Store, attempt: SignInTry, password: str, code: str) -> Account:
    """An unknown name takes as long, and gets the same answer, as a wrong password."""
    account = accounts.account_named(store, attempt.name)
    _count_try(store, attempt, account)
    if not is_password(accounts.password_hash(store, account.id) if account else "", password) or not account:
        record_failure(store, account, "wrong password" if account else "unknown user name", attempt.address)
        raise Refusal("the user name or the password is wrong")
    if account.code_seed and not code:
        raise CodeNeeded("enter the code from your authenticator app, or a recovery code")
    if account.code_seed and not use_code(store, account, code):
        record_failure(store, account, "right password, but wrong one-time code", attempt.address)
        raise Refusal("that code is wrong or has been used: wait for the app's next one")
    with store.write():
        accounts.forget_tries(store, attempt.name, attempt.counted_as)
    return account


def _count_try(store: Store, attempt: SignInTry, account: Account | None) -> None:
    """Counts before the secret is looked at, so that guesses sent all at once are limited too."""
    name, address, now = attempt.name, attempt.counted_as, time.time()
    limits: list[tuple[str | None, str | None, int]] = [(name, address, OWN_TRIES)]
    if not attempt.known_browser:
        limits += [(None, address, TRIES_PER_ADDRESS), (name, None, TRIES_PER_ACCOUNT)]
    with store.write():
        accounts.forget_old_tries(store, now, TRY_MINUTES * 60)
        if all(accounts.count_tries(store, who, where) < most for who, where, most in limits):
            accounts.add_try(store, name, address, now)
            return
    record_failure(store, account, "too many tries", attempt.address)
    raise TooManyTries(f"too many wrong tries: try again in {TRY_MINUTES} minutes")


def record_failure(store: Store, account: Account | None, cause: str, address: str) -> None:
    """A name that is no account's is left out, because it may be a password in the wrong box."""
    number, name = (account.id, account.name) if account else ("", "")
    with store.write():
        recent = audit.recent_changes(store, "account", number, time.time() - 3600)
        earlier = sum(row.action == FAILED for row in recent)
        if earlier < AUDITED_FAILURES:
            last = (
                "; more failures within this hour are not listed" if earlier == AUDITED_FAILURES - 1 else ""
            )
            detail = f"{cause}, from {address[:45]}{last}"
            audit.record(store, SIGN_IN_PAGE, FAILED, "account", number, detail, name=name)


def start_session(store: Store, account: Account, address: str) -> str:
    """Returns the token, which cannot be had again."""
    token = secrets.token_urlsafe()
    with store.write():
        detail = f"session {sessions.add_session(store, account.id, token, address)}, from {address[:45]}"
        audit.record(store, account.name, "signed in", "account", account.id, detail, name=account.name)
    return token


def end_session(store: Store, session: int, actor: str, owner: int | None = None) -> None:
    """With an `owner`, it ends only a session of that account."""
    with store.write():
        found = next((one for one in sessions.all_sessions(store, owner) if one.id == session), None)
        if found is None:
            raise NotFound("that session has already ended")
        store.delete("sessions", session)
        detail = f"session {session}"
        audit.record(store, actor, "signed out", "account", found.account, detail, name=found.name)
