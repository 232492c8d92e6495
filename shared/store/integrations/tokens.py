"""API tokens. Each is shown once, and only its digest is kept."""

import hashlib

import msgspec

from shared.store.database import Store

SCOPES = {
    "people:read": "List people, their groups and their dates",
    "people:write": "Enrol, change and erase people, and so give anyone access",
    "passes:read": "List visitors' passes",
    "passes:write": "Issue and end passes, for the doors that are open to visitors",
    "events:read": "Read the log, with the names of the last 24 hours",
    "history:read": "See older names and pictures too, and search by person. Each look-up is audited",
    "alarms:write": "Acknowledge alarms",
    "pictures:read": "Fetch the pictures of visits and enrolment photos",
    "access:read": "List rules, schedules and holidays",
    "access:write": "Change groups, rules, schedules and holidays, and so give anyone access",
    "site:read": "See how doors, wiring, cameras and settings are set up",
    "site:write": "Change doors, wiring, cameras and settings, and so open any door",
    "reports:read": "Read and export rights, entries, people and the audit trail, with names",
    "doors:read": "See doors and their state",
    "doors:present": "Show a badge or PIN at any door, as its reader would",
    "doors:unlock": "Unlock any door, hold it open, answer its calls and lift its guess limit",
    "doors:evacuate": "Begin and end an evacuation",
    "doors:lockdown": "Begin and end a lockdown",
    "roll-call:read": "List who came in today. Each look is audited",
    "roll-call:write": "Tick people off on the roll call",
    "training:read": "See training runs",
    "training:write": "Start retraining",
    "accounts:read": "List the dashboard's accounts and sessions",
    "accounts:write": "Add, change and remove accounts, and so make anyone an administrator",
    "alerts:write": "Keep the alert channels, and so receive alarms with their names and pictures",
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
