"""What a restore, an erasure and a person's export do with each table. A test keeps the lists complete.

A table that decides who gets in or who may sign in belongs in TRACKED. Its changes go to the journal, and a
restore makes them again. Every column is tracked unless its line says otherwise, so a new one needs no code.
A table about people has a column `person` that references them, by which erasure and export find its rows.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

# Takes the backup's value and the latest one, and returns the one that gives less.
Stricter = Callable[[Any, Any], Any]


def _earlier(*limits: Any) -> Any:
    return min((limit for limit in limits if limit is not None), default=None)


def _later(*limits: Any) -> Any:
    return max((limit for limit in limits if limit is not None), default=None)


def _both_or_none(in_backup: Any, latest: Any) -> Any:
    return latest if latest == in_backup else None


def _as_in_backup(in_backup: Any, _: Any) -> Any:
    return in_backup


def _unless(loosest: object) -> Stricter:
    return lambda in_backup, latest: in_backup if latest == loosest else latest


@dataclass(frozen=True)
class Tracking:
    """A removed row stays removed, and a column keeps its latest value, unless a field says otherwise."""

    noun: str  # what staff call a row; empty if a change to it can never be undone by a restore
    key: tuple[str, ...] = ("id",)  # names the same row in every backup
    restored: tuple[str, ...] = ()  # columns that give no access, and so come back from the backup
    only: tuple[str, ...] = ()  # the tracked columns, where they are few
    stricter: Mapping[str, Stricter] = field(default_factory=dict)
    stays_removed: bool = True
    # Says whether a row that was added since limits access, and so is added to the backup.
    is_limit: Callable[[Mapping[str, Any]], bool] = lambda _: False
    restored_keys: tuple[str, ...] = ()  # rows of a table of settings that come back from the backup


def _limits(noun: str, key: tuple[str, ...], **more: Any) -> Tracking:
    return Tracking(noun, key, stays_removed=False, is_limit=lambda _: True, **more)


_DATES = {"starts": _later, "ends": _earlier}

# A table stands before those that refer to it.
TRACKED = {
    "erasures": _limits("", ("mark", "at"), only=("face_only",)),
    "site": _limits(
        "setting",
        ("name",),
        restored_keys=(
            "time_zone",
            "nightly_at",
            "features",
            "features_in_use",
            "method",
            "model",
            "default_group",
            "clock_alarm",
        ),
    ),
    "integrations": _limits("integration", ("name",), restored_keys=("home assistant link", "escalation")),
    "holidays": _limits("holiday", ("first_day", "last_day", "yearly", "calendar")),
    "schedules": Tracking("schedule", restored=("name",), stays_removed=False),
    "groups": Tracking("group", restored=("name",)),
    "doors": Tracking(
        "door",
        restored=("name", "lock_node", "wiring"),
        stricter={
            "mode": _unless("normal"),
            "unlocked_during": _both_or_none,
            "liveness_waived": min,
            "evacuation": min,
            "offline_hours": min,
        },
        stays_removed=False,
    ),
    "nodes": Tracking("camera", only=("door",)),
    "readers": Tracking("reader", only=("key",), stricter={"key": _unless(b"")}),
    "rules": Tracking("rule"),
    "people": Tracking(
        "person",
        restored=("name", "folded_name", "staff_id", "mark"),
        stricter=_DATES | {"suspended": max, "declines_face": max},
    ),
    "barred_names": _limits("", ("digest", "person")),
    "taken_away": _limits("", ("person", "what")),
    "list_mapping": Tracking("meaning in staff lists", ("subject", "source")),
    "passes": Tracking("visitor's pass", ("person",), restored=("host",)),
    "pass_doors": Tracking("door of a pass", ("person", "door")),
    "visitor_doors": Tracking("door for visitors", ("door",)),
    "memberships": Tracking("membership", ("person", "group_id")),
    "credentials": Tracking(
        "badge or PIN",
        ("person", "kind", "digest"),
        restored=("label",),
        stricter=_DATES | {"state": _unless("active"), "number": _as_in_backup},
        is_limit=lambda row: row["kind"] == "badge" and row["state"] != "active",
    ),
    "samples": Tracking("photo", only=("origin",)),
    "models": Tracking("model", only=("rolled_back",), stricter={"rolled_back": max}, stays_removed=False),
    "accounts": Tracking(
        "account",
        stricter={"role": _unless("administrator"), "history": min, "blocked": max, "code_step": max},
        is_limit=lambda row: row["blocked"],  # or else the provider would make the account anew
    ),
    "recovery_codes": Tracking("recovery code"),
    "tokens": Tracking("token", restored=("name", "made_at")),
    "screens": Tracking("door screen", restored=("name",)),
    "webhooks": Tracking("webhook", only=("url", "sends", "pictures", "alarm_kinds")),
}

# What these hold was true for a moment only, so a restore empties them.
EMPTIED = ("card_readings", "sessions", "holds", "offline_copies", "roll_call_ticks")

# These give no access, and come back as they are in the backup.
RESTORED = (
    "events", "audit", "chains", "captures", "repeats", "unlocks", "alarms", "reviews", "deliveries",
    "model_people", "training_runs", "nightly_tasks", "sign_in_tries", "journal", "entries", "guesses",
    "imported_rows",
)  # fmt: skip

# Staff type notes here, which may name anyone. Each has a way to point at a row without naming a person.
NOTES = {
    ("alarms", "note"): "'the note on alarm ' || event",
    ("people", "consent"): "'the consent note of person #' || id",
    ("holidays", "name"): "'the name of the holiday on ' || first_day",
}
