"""The accounts that may sign in to the dashboard, and the wrong passwords that were tried lately."""

import msgspec

from shared.errors import NotFound
from shared.roles import ROLES, Right, Role
from shared.store.database import Store
from shared.store.names import folded

_SELECT = "SELECT id, name, role, history, provider_id, blocked, code_seed FROM accounts"


class Account(msgspec.Struct, frozen=True):
    id: int
    name: str
    role: Role
    history: bool = False  # may look up where people have been, though the role alone may not
    provider_id: str | None = None  # None for a local account, which has a password
    blocked: bool = False
    code_seed: str = ""  # empty if it has no one-time code

    def may(self, right: Right) -> bool:
        rights = ROLES[self.role].rights
        return right in rights or (right == "history" and self.history and "watch" in rights)


def all_accounts(store: Store) -> list[Account]:
    return store.all(Account, f"{_SELECT} ORDER BY name")


def get_account(store: Store, account: int) -> Account:
    if found := store.first(Account, f"{_SELECT} WHERE id = ?", [account]):
        return found
    raise NotFound("there is no such account")


def account_named(store: Store, name: str) -> Account | None:
    return store.first(Account, f"{_SELECT} WHERE name = ?", [folded(name)])


def provider_account(store: Store, provider_id: str) -> Account | None:
    return store.first(Account, f"{_SELECT} WHERE provider_id = ?", [provider_id])


def has_administrator(store: Store) -> bool:
    """Only a local one counts, since it must be able to sign in while the provider is down."""
    return bool(store.value("SELECT 1 FROM accounts WHERE role = 'administrator' AND provider_id IS NULL"))


def password_hash(store: Store, account: int) -> str:
    return str(store.value("SELECT password FROM accounts WHERE id = ?", [account]))


def count_tries(store: Store, name: str | None, address: str | None) -> int:
    """Counts the tries with this name and from this address. None stands for any."""
    sql = "SELECT count(*) FROM sign_in_tries WHERE coalesce(name = ?, 1) AND coalesce(address = ?, 1)"
    return int(store.value(sql, [None if name is None else _name_digest(store, name), address]))


def add_try(store: Store, name: str, address: str, now: float) -> None:
    store.insert("sign_in_tries", {"name": _name_digest(store, name), "address": address, "at": now})


def forget_tries(store: Store, name: str, address: str | None = None) -> None:
    sql = "DELETE FROM sign_in_tries WHERE name = ? AND coalesce(address = ?, 1)"
    store.execute(sql, [_name_digest(store, name), address])


def forget_old_tries(store: Store, now: float, seconds: float) -> None:
    store.execute("DELETE FROM sign_in_tries WHERE abs(at - ?) > ?", [now, seconds])


def _name_digest(store: Store, name: str) -> bytes:
    """People type passwords into the wrong box, so a name that was tried is never stored."""
    return store.home.secret(f"sign-in name {folded(name)}")
