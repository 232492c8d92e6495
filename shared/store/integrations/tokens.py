"""API tokens. Each is shown once, and only its digest is kept."""

import hashlib
import secrets
import time
from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from shared.errors import Refusal
from shared.store.database import Store, columns_of
from shared.store.log import audit
from shared.store.names import unused_name

SCOPES = {
    "people:read": "List people, their groups and their dates",
    "people:write": "Enrol, change and erase people, and so give anyone access",
    "events:read": "Read the log, with names",
    "alarms:write": "Acknowledge alarms",
    "pictures:read": "Fetch the pictures of visits and enrolment photos",
    "access:read": "List rules, schedules and holidays",
    "access:write": "Change groups, rules, schedules and holidays, and so give anyone access",
    "site:read": "See how doors, wiring, cameras and settings are set up",
    "site:write": "Change doors, wiring, cameras and settings, and so open any door",
    "doors:read": "See doors and their state",
    "doors:unlock": "Unlock any door",
    "doors:lockdown": "Begin and end a lockdown",
    "training:read": "See training runs",
    "training:write": "Start retraining",
    "metrics:read": "Read /metrics",
}


class Token(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str
    scopes: tuple[str, ...]
    made_at: float

    @property
    def actor(self) -> str:
        return f"token {self.id}"  # the log outlives erasure, and a token may be named after a person


def digest_of(secret: str) -> bytes:
    """These secrets are random and long, so they need no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def all_tokens(store: Store) -> list[Token]:
    return store.all(Token, "SELECT * FROM tokens ORDER BY id")


def token_for(store: Store, secret: str) -> Token | None:
    return store.first(Token, "SELECT * FROM tokens WHERE digest = ?", [digest_of(secret)])


def add_token(store: Store, name: str, scopes: Collection[str], actor: str) -> tuple[Token, str]:
    """The token, and its secret."""
    if not scopes or not set(scopes) <= SCOPES.keys():
        raise Refusal(f"a token needs one or more of these scopes: {', '.join(SCOPES)}")
    secret = f"fg_{secrets.token_urlsafe(32)}"
    token = Token(name=name, scopes=tuple(scope for scope in SCOPES if scope in scopes), made_at=time.time())
    with store.write():
        token = replace(token, name=unused_name(token, all_tokens(store), "token"))
        row = {**columns_of(token, "id"), "digest": digest_of(secret)}
        token = replace(token, id=store.insert("tokens", row))
        audit.record(store, actor, "added", "token", token.id, ", ".join(token.scopes))
    return token, secret


def revoke_token(store: Store, token: int, actor: str) -> None:
    with store.write():
        if not store.execute("DELETE FROM tokens WHERE id = ?", [token]).rowcount:
            raise Refusal("there is no such token")
        audit.record(store, actor, "revoked", "token", token)
