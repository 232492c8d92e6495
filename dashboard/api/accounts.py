"""The dashboard's accounts and their sessions."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType

from dashboard.api.endpoints import Sent, endpoint, token_actor, with_optional_fields
from dashboard.context import current_store
from dashboard.integrations.records import utc
from shared.operations import accounts, one_time_codes, provider, signing_in
from shared.roles import Role
from shared.store.staff.accounts import Account, all_accounts
from shared.store.staff.sessions import all_sessions
from shared.store.staff.sign_in_settings import SignInSettings, read_sign_in_settings

History = Annotated[
    bool, Meta(description="Lets a guard or a read-only account look up where people have been.")
]


class NewAccount(Sent, kw_only=True):
    name: str
    role: Role
    password: str
    history: History = False


class AccountChange(Sent, kw_only=True):
    role: Role | UnsetType = UNSET
    history: History | UnsetType = UNSET
    blocked: Annotated[bool, Meta(description="Only for an account from the provider.")] | UnsetType = UNSET


class NewPassword(Sent, kw_only=True):
    password: str


class AccountRecord(msgspec.Struct):
    id: int
    name: str
    role: Role
    history: History
    blocked: bool
    provider: Annotated[bool, Meta(description="It signs in at the provider, whose groups give its role.")]
    one_time_code: bool


@with_optional_fields(SignInSettings)
class SignInChange(Sent, kw_only=True):
    pass


class SessionRecord(msgspec.Struct):
    id: int
    account: int
    address: str
    started: datetime
    seen: datetime


@endpoint("GET", "/accounts", "accounts:read")
def list_accounts() -> list[AccountRecord]:
    """List the accounts."""
    return [_record(one) for one in all_accounts(current_store())]


@endpoint("POST", "/accounts", "accounts:write", status=201)
def add_account(body: NewAccount) -> AccountRecord:
    """Add an account."""
    return _record(accounts.add_account(current_store(), actor=token_actor(), **body.fields()))


@endpoint("PATCH", "/accounts/<int:account>", "accounts:write")
def change_account(account: int, body: AccountChange) -> AccountRecord:
    """Change an account. What is left out stays as it is."""
    return _record(accounts.change_account(current_store(), account, body.edit(), token_actor()))


@endpoint("PUT", "/accounts/<int:account>/password", "accounts:write", status=204)
def set_password(account: int, body: NewPassword) -> None:
    """Set a new password, and end the account's sessions."""
    accounts.set_password(current_store(), account, body.password, token_actor())


@endpoint("DELETE", "/accounts/<int:account>", "accounts:write", status=204)
def remove_account(account: int) -> None:
    """Remove an account. The last administrator cannot be removed."""
    accounts.remove_account(current_store(), account, token_actor())


@endpoint("DELETE", "/accounts/<int:account>/code", "accounts:write", status=204)
def remove_code(account: int) -> None:
    """Remove the one-time code of someone who has lost their phone and recovery codes."""
    one_time_codes.remove_code(current_store(), account, token_actor())


@endpoint("GET", "/sign-in", "accounts:read")
def get_sign_in() -> dict[str, Any]:
    """Get how staff sign in: the fields of the PATCH, without the client secret."""
    return provider.sign_in_fields(read_sign_in_settings(current_store()))


@endpoint("PATCH", "/sign-in", "accounts:write")
def change_sign_in(body: SignInChange) -> dict[str, Any]:
    """Change how staff sign in. What is left out stays as it is, and an empty issuer removes the provider."""
    return provider.sign_in_fields(provider.change_sign_in(current_store(), body.edit(), token_actor()))


@endpoint("GET", "/sessions", "accounts:read")
def list_sessions() -> list[SessionRecord]:
    """List who is signed in."""
    found = all_sessions(current_store())
    return [SessionRecord(one.id, one.account, one.address, utc(one.started), utc(one.seen)) for one in found]


@endpoint("DELETE", "/sessions/<int:session>", "accounts:write", status=204)
def end_session(session: int) -> None:
    """End a session."""
    signing_in.end_session(current_store(), session, token_actor())


def _record(account: Account) -> AccountRecord:
    return AccountRecord(**accounts.account_record(account))
