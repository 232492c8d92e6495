"""Who is signed in. The database holds only a digest of each session's token."""

import sqlite3
import time
from contextlib import suppress

import msgspec

from shared.store.database import Store
from shared.store.integrations.tokens import digest_of

IDLE_SECONDS = 12 * 3600
LONGEST_SECONDS = 30 * 24 * 3600
# The provider is asked only at sign-in, so this is how long someone whom it has removed can stay.
PROVIDER_SECONDS = 13 * 3600

_ALIVE = (
    f"seen > :now - {IDLE_SECONDS} AND started > :now - (SELECT"
    f" iif(provider_id IS NULL, {LONGEST_SECONDS}, {PROVIDER_SECONDS}) FROM accounts WHERE id = account)"
)
_SELECT = f"SELECT sessions.*, name FROM sessions JOIN accounts ON accounts.id = account WHERE {_ALIVE}"


class Session(msgspec.Struct, frozen=True):
    id: int
    account: int
    name: str
    started: float
    seen: float
    address: str


def add_session(store: Store, account: int, token: str, address: str) -> int:
    """Also deletes the sessions that have run out."""
    now = time.time()
    store.execute(f"DELETE FROM sessions WHERE NOT ({_ALIVE})", {"now": now})
    row = {"digest": digest_of(token), "account": account, "started": now, "seen": now, "address": address}
    return store.insert("sessions", row)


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


def all_sessions(store: Store, account: int | None = None) -> list[Session]:
    sql = f"{_SELECT} AND coalesce(account = :account, 1) ORDER BY seen DESC"
    return store.all(Session, sql, {"now": time.time(), "account": account})


def delete_sessions(store: Store, account: int | None) -> None:
    """With no account, it deletes those of all accounts."""
    store.execute("DELETE FROM sessions WHERE account = coalesce(?, account)", [account])
