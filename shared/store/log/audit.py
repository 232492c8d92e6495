"""Who changed what, and when. Running services follow this trail to learn of changes."""

import time
from typing import Literal

import msgspec

from shared.store.database import Store
from shared.store.log import chain

# "face" is a change to a person's samples, which the matcher has to take in.
Subject = Literal[
    "site", "person", "face", "group", "schedule", "holiday", "rule", "door", "node", "model", "event",
    "account", "token", "screen", "integration", "backup",
]  # fmt: skip


class Change(msgspec.Struct, frozen=True):
    id: int
    at: float
    actor: str
    action: str
    subject: Subject
    subject_id: str
    detail: str


def record(
    store: Store, actor: str, action: str, subject: Subject, subject_id: object = "", detail: str = ""
) -> None:
    """Rows outlive erasure, so they must hold no person's name and no secret."""
    row = {"actor": actor, "action": action, "subject": subject, "subject_id": str(subject_id)}
    with store.write():
        chain.append(store, "audit", {**row, "at": time.time(), "detail": detail})


def revision(store: Store) -> int:
    """Rises with every change."""
    return int(store.value("SELECT last_id FROM chains WHERE name = 'audit'") or 0)


def changes_since(store: Store, known_revision: int) -> list[Change]:
    return store.all(Change, "SELECT * FROM audit WHERE id > ? ORDER BY id", [known_revision])


def face_changed_since(store: Store, person: int | None, known_revision: int) -> bool:
    sql = "SELECT 1 FROM audit WHERE subject = 'face' AND subject_id = ? AND id > ?"
    return bool(store.value(sql, [str(person), known_revision]))


def changed_fields(before: msgspec.Struct | None, after: msgspec.Struct, *with_values: str) -> str:
    """Names the fields that differ, and shows the new value of those that are safe to keep for ever."""
    return ", ".join(
        f"{name} = {getattr(after, name)}" if name in with_values else name
        for name in after.__struct_fields__
        if name != "id" and (getattr(before, name) != getattr(after, name) if before else name in with_values)
    )
