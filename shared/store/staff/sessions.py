"""Who is signed in. The database holds only a digest of each session's token."""

import secrets
import sqlite3
import time
from contextlib import suppress

import msgspec

from shared.roles import Role
from shared.store.database import Store
from shared.store.integrations.tokens import digest_of
from shared.store.log import audit
from shared.store.staff.accounts import Account

IDLE_SECONDS = 12 * 3600
LONGEST_SECONDS = 30 * 24 * 3600

_ALIVE = f"seen > :now - {IDLE_SECONDS} AND started > :now - {LONGEST_SECONDS}"
_SELECT = f"SELECT sessions.*, name, role FROM sessions JOIN accounts ON accounts.id = account WHERE {_ALIVE}"


class Session(msgspec.Struct, frozen=True):
    id: int
    account: int
    name: str
    role: Role
    started: float
    seen: float
    address: str

    @property
    def owner(self) -> Account:
        return Account(self.account, self.name, self.role)


def start_session(store: Store, account: Account, address: str) -> str:
    """Returns the token, which cannot be had again."""
    token, now = secrets.token_urlsafe(), time.time()
    row = {"digest": digest_of(token), "account": account.id, "started": now, "seen": now, "address": address}
    with store.write():
        store.execute(f"DELETE FROM sessions WHERE NOT ({_ALIVE})", {"now": now})
        session = store.insert("sessions", row)
        audit.record(store, account.name, "signed in", "account", account.id, f"session {session}")
    return token


def resume_session(store: Store, token: str) -> Session | None:
    now = time.time()
    session = store.first(
        Session, f"{_SELECT} AND digest = :digest", {"now": now, "digest": digest_of(token)}
    )
    if session and now - session.seen > 60:
        # A busy database or a full disk must not keep a guard from the lockdown button.
        with suppress(sqlite3.Error), Store(store.home, wait=0) as impatient:
            impatient.execute("UPDATE sessions SET seen = ? WHERE id = ?", [now, session.id])
    return session


def all_sessions(store: Store) -> list[Session]:
    return store.all(Session, f"{_SELECT} ORDER BY seen DESC", {"now": time.time()})


def end_session(store: Store, session: int, actor: str) -> None:
    with store.write():
        for account in store.column("DELETE FROM sessions WHERE id = ? RETURNING account", [session]):
            audit.record(store, actor, "signed out", "account", account, f"session {session}")
