"""Those who may sign in to the dashboard, and what each may do there."""

import re
import secrets
import time
import unicodedata
from functools import cache

import argon2
import msgspec

from shared.errors import Refusal
from shared.roles import ROLES, Right, Role
from shared.store.database import Store
from shared.store.log import audit
from shared.store.names import folded

PASSWORD_LENGTHS = range(10, 201)
TRY_MINUTES = 15
OWN_TRIES = {"name = :name AND address = :address": 5}
TRIES = {**OWN_TRIES, "address = :address": 20, "name = :name": 50}
# Stands for the address of a browser in which the account has signed in before. Others' guesses do not count
# against it, so nobody can keep the owner out.
KNOWN_BROWSER = "known browser"

_hasher = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class Account(msgspec.Struct, frozen=True):
    id: int
    name: str
    role: Role

    def may(self, right: Right) -> bool:
        return right in ROLES[self.role].rights


class TooManyTries(Refusal):
    pass


def all_accounts(store: Store) -> list[Account]:
    return store.all(Account, "SELECT id, name, role FROM accounts ORDER BY name")


def has_administrator(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM accounts WHERE role = 'administrator'"))


def account_named(store: Store, name: str) -> Account | None:
    return store.first(Account, "SELECT id, name, role FROM accounts WHERE name = ?", [folded(name)])


def add_account(store: Store, name: str, role: Role, password: str, actor: str) -> Account:
    name = folded(name)
    # With no spaces, an account cannot pass for "command line" or "nightly job" in the audit trail.
    if not re.fullmatch(r"[\w.@+-]{1,64}", name):
        raise Refusal("a user name has up to 64 letters, digits and . @ + - _ with no spaces")
    hashed = _hashed(password)
    with store.write():
        if account_named(store, name):
            raise Refusal(f'there is already an account named "{name}"')
        account = store.insert("accounts", {"name": name, "role": role, "password": hashed})
        audit.record(store, actor, "added", "account", account, f"{name}, {role}")
    return Account(account, name, role)


def set_role(store: Store, account: int, role: Role, actor: str) -> None:
    with store.write():
        store.update("accounts", account, {"role": role})
        _keep_an_administrator(store)
        audit.record(store, actor, "changed", "account", account, f"role = {role}")


def remove_account(store: Store, account: int, actor: str) -> None:
    with store.write():
        if not store.execute("DELETE FROM accounts WHERE id = ?", [account]).rowcount:
            raise Refusal("there is no such account")
        _keep_an_administrator(store)
        audit.record(store, actor, "removed", "account", account)


def set_password(store: Store, account: int, password: str, actor: str) -> None:
    """Also ends the account's sessions, and forgets the wrong passwords that were tried for it."""
    hashed = _hashed(password)
    with store.write():
        store.update("accounts", account, {"password": hashed})
        name = store.value("SELECT name FROM accounts WHERE id = ?", [account])
        store.execute("DELETE FROM sessions WHERE account = ?", [account])
        store.execute("DELETE FROM sign_in_tries WHERE name = ?", [_name_digest(store, name)])
        audit.record(store, actor, "set password", "account", account)


def check_password(store: Store, name: str, password: str, address: str) -> Account:
    """An unknown name takes as long, and gets the same answer, as a wrong password."""
    this_try: dict[str, str | bytes] = {"name": _name_digest(store, name), "address": address}
    _count_try(store, this_try)
    account = account_named(store, name)
    stored = store.value("SELECT password FROM accounts WHERE name = ?", [folded(name)])
    try:
        _hasher.verify(stored or _nobodys_hash(), unicodedata.normalize("NFKC", password))
    except argon2.exceptions.VerificationError:
        account = None
    if account is None:
        raise Refusal("the user name or the password is wrong")
    store.execute("DELETE FROM sign_in_tries WHERE name = :name AND address = :address", this_try)
    return account


def _count_try(store: Store, this_try: dict[str, str | bytes]) -> None:
    """Counts before the password is looked at, so that guesses sent all at once are limited too."""
    with store.write():
        now = time.time()
        store.execute("DELETE FROM sign_in_tries WHERE abs(at - ?) > ?", [now, TRY_MINUTES * 60])
        for where, most in (OWN_TRIES if this_try["address"] == KNOWN_BROWSER else TRIES).items():
            if store.value(f"SELECT count(*) FROM sign_in_tries WHERE {where}", this_try) >= most:
                raise TooManyTries(f"too many wrong passwords: try again in {TRY_MINUTES} minutes")
        store.insert("sign_in_tries", {**this_try, "at": now})


def _name_digest(store: Store, name: str) -> bytes:
    return store.home.secret(f"sign-in name {folded(name)}")


def _hashed(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise Refusal(f"a password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters")
    return _hasher.hash(unicodedata.normalize("NFKC", password))


@cache
def _nobodys_hash() -> str:
    return _hasher.hash(secrets.token_bytes())


def _keep_an_administrator(store: Store) -> None:
    if not has_administrator(store):
        raise Refusal("this is the last administrator: make another one first")
