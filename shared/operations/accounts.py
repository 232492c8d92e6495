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


def account_fields(account: Account) -> dict[str, Any]:
    return {"role": account.role, "history": account.history}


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
        before = account_fields(accounts.get_account(store, account))
        store.update("accounts", account, before | edit.changes(before))
        _keep_an_administrator(store, before["role"])
        saved = accounts.get_account(store, account)
        audit.record_change(store, actor, "account", account, before, account_fields(saved), saved.name)
    return saved


def set_password(store: Store, account: int, password: str, actor: str) -> None:
    """Also ends the account's sessions, and forgets the wrong passwords that were tried for it."""
    hashed = hash_password(password)
    with store.write():
        name = accounts.get_account(store, account).name
        store.update("accounts", account, {"password": hashed})
        sessions.delete_sessions(store, account)
        accounts.forget_tries(store, name)
        audit.record(store, actor, "set password", "account", account, name=name)


def remove_account(store: Store, account: int, actor: str) -> None:
    with store.write():
        removed = accounts.get_account(store, account)
        store.delete("accounts", account)
        _keep_an_administrator(store, removed.role)
        audit.record(store, actor, "removed", "account", account, f"role: {removed.role}", name=removed.name)


def _keep_an_administrator(store: Store, former_role: Role) -> None:
    if former_role == "administrator" and not accounts.has_administrator(store):
        raise Refusal("this is the last administrator: make another one first")
