"""Who changed what, and when. Running services follow this trail to learn of changes."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import msgspec

from shared.store.database import Store
from shared.store.log import chain

# "face" is a change to a person's samples, which the matcher has to take in.
Subject = Literal[
    "site", "person", "face", "group", "schedule", "holiday", "rule", "door", "node", "model", "event",
    "account", "token", "screen", "integration", "backup", "reader",
]  # fmt: skip

ITSELF = "Facegate"  # the actor of what nobody asked for


class Change(msgspec.Struct, frozen=True):
    id: int
    at: float
    actor: str
    action: str
    subject: Subject
    subject_id: str
    detail: str
    name: str


@dataclass(frozen=True, repr=False)
class Private:
    """Wraps a secret or a personal detail. The trail says that it changed, but never holds its value."""

    value: object


def record(
    store: Store,
    actor: str,
    action: str,
    subject: Subject,
    subject_id: object = "",
    detail: str = "",
    *,
    name: str = "",
) -> None:
    """`name` is the subject's. Rows outlive erasure, so they must hold no person's name and no secret."""
    row = {"actor": actor, "action": action, "subject": subject, "subject_id": str(subject_id)}
    with store.write():
        chain.append(store, "audit", {**row, "at": time.time(), "detail": detail, "name": name})


def record_change(
    store: Store,
    actor: str,
    subject: Subject,
    subject_id: object,
    before: Mapping[str, object],
    after: Mapping[str, object],
    name: str = "",
) -> None:
    """Records the fields that differ. A save that changed nothing leaves no row."""
    if detail := differences(before, after):
        record(store, actor, "changed", subject, subject_id, detail, name=name)


def differences(before: Mapping[str, object] | None, after: Mapping[str, object]) -> str:
    """Says what changed, from what to what. With no `before`, it lists what a new thing was given."""
    parts = []
    for key, new in after.items():
        label, old = key.replace("_", " "), (before or {}).get(key)
        if isinstance(new, Private):
            old = old.value if isinstance(old, Private) else old
            if (old or None) != (new.value or None):
                parts.append(f"{label} {'changed' if old and new.value else 'removed' if old else 'set'}")
        elif before is None:
            if new and key != "name":
                parts.append(f"{label}: {_in_words(new)}")
        elif old != new:
            parts.append(f"{label}: from {_in_words(old)} to {_in_words(new)}")
    return "; ".join(parts)


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_in_words, value)) or "none"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value in (None, "") else str(value)


def revision(store: Store) -> int:
    """Returns a number that rises with every change."""
    return int(store.value("SELECT last_id FROM chains WHERE name = 'audit'") or 0)


def changes_since(store: Store, known_revision: int) -> list[Change]:
    return store.all(Change, "SELECT * FROM audit WHERE id > ? ORDER BY id", [known_revision])


def recent_changes(store: Store, subject: Subject, subject_id: object, since: float) -> list[Change]:
    """Looks at the subject's newest 100 rows only, so that a long trail costs nothing."""
    sql = (
        "SELECT * FROM (SELECT * FROM audit INDEXED BY audit_by_subject WHERE subject = ? AND subject_id = ?"
        " ORDER BY id DESC LIMIT 100) WHERE at BETWEEN ? AND ?"
    )
    return store.all(Change, sql, [subject, str(subject_id), since, time.time()])


def face_changed_since(store: Store, person: int | None, known_revision: int) -> bool:
    sql = "SELECT 1 FROM audit WHERE subject = 'face' AND subject_id = ? AND id > ?"
    return bool(store.value(sql, [str(person), known_revision]))
