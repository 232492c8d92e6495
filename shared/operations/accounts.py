"""Adds, changes and removes the dashboard's accounts."""

import re
from typing import Any

from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.passwords import hash_password
from shared.roles import Role
from shared.store.database import Store
from shared.store.log import audit
from shared.store.names import folded
from shared.store.staff import accounts, sessions
from shared.store.staff.accounts import Account
from shared.store.staff.sign_in_settings import read_sign_in_settings


def account_fields(account: Account) -> dict[str, Any]:
    return {"role": account.role, "history": account.history, "blocked": account.blocked}


def account_record(account: Account) -> dict[str, Any]:
    """Returns what the command line and the API show."""
    signs_in = {"provider": account.provider_id is not None, "one_time_code": bool(account.code_seed)}
    return {"id": account.id, "name": account.name, **account_fields(account), **signs_in}


def add_account(
    store: Store, name: str, role: Role, password: str, actor: str, *, history: bool = False
) -> Account:
    name = folded(name)
    # With no spaces, an account cannot pass for "command line" or "nightly job" in the audit trail.
    if not re.fullmatch(r"[\w.@+-]{1,64}", name):
        raise Refusal("a user name has up to 64 letters, digits and . @ + - _ with no spaces")
    row = {"name": name, "role": role, "history": history, "password": hash_password(password)}
    with store.write():
        if accounts.account_named(store, name):
            raise Refusal(f'there is already an account named "{name}"')
        added = accounts.get_account(store, store.insert("accounts", row))
        detail = audit.differences(None, account_fields(added))
        audit.record(store, actor, "added", "account", added.id, detail, name=name)
    return added


def change_account(store: Store, account: int, edit: Edit, actor: str) -> Account:
    with store.write():
        found = accounts.get_account(store, account)
        before = account_fields(found)
        after = before | edit.changes(before)
        if found.provider_id and (after["role"], after["history"]) != (found.role, found.history):
            raise Refusal(f"the rights of {found.name} follow from their groups at the provider")
        if after["blocked"] and not found.provider_id:
            raise Refusal("only an account from the provider can be blocked: remove a local one instead")
        store.update("accounts", account, after)
        if after["blocked"]:
            sessions.delete_sessions(store, account)
        _keep_an_administrator(store, found)
        saved = accounts.get_account(store, account)
        audit.record_change(store, actor, "account", account, before, account_fields(saved), saved.name)
    return saved


def set_password(store: Store, account: int, password: str, actor: str) -> None:
    """Also ends the account's sessions, and forgets the wrong passwords that were tried for it."""
    hashed = hash_password(password)
    with store.write():
        found = accounts.get_account(store, account)
        if found.provider_id:
            raise Refusal(f"{found.name} signs in at the provider, and has no password here")
        store.update("accounts", account, {"password": hashed})
        sessions.delete_sessions(store, account)
        accounts.forget_tries(store, found.name)
        audit.record(store, actor, "set password", "account", account, name=found.name)


def remove_account(store: Store, account: int, actor: str) -> None:
    with store.write():
        removed = accounts.get_account(store, account)
        issuer = read_sign_in_settings(store).issuer
        if issuer and (removed.provider_id or "").startswith(f"{issuer} "):
            raise Refusal(
                f"the provider would bring {removed.name} back at their next sign-in: block them instead"
            )
        store.delete("accounts", account)
        _keep_an_administrator(store, removed)
        audit.record(store, actor, "removed", "account", account, f"role: {removed.role}", name=removed.name)


def _keep_an_administrator(store: Store, before: Account) -> None:
    if before.role == "administrator" and not before.provider_id and not accounts.has_administrator(store):
        raise Refusal("this is the last administrator with a password: make another one first")
