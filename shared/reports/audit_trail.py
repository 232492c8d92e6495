"""The audit trail in words. It holds people as numbers, so their names are looked up when it is read."""

import re
from datetime import datetime

import msgspec

from shared.reports.query import ReportPage, ReportQuery
from shared.store.database import Store
from shared.store.log.audit import Change
from shared.store.log.audit_search import changes_before, last_known_name
from shared.store.people.people import names_of
from shared.store.site.settings import read_site

KINDS = {"node": "camera"}  # the subjects that staff know by another word

_OLD_DETAIL = re.compile(r"[a-z] = |^(door|group) \d")
_OLD_FIELD = re.compile(r"([a-z_]+) = (.*)")
_OLD_REFERENCE = re.compile(r"(door|group|schedule) (\d+|None)")
_OLD_VALUES = {"True": "yes", "False": "no", "None": "none"}
_OLD_IDS = {"unlocked_during": "schedule", "door": "door", "default_group": "group", "groups": "group"}


class AuditRow(msgspec.Struct, frozen=True):
    id: int
    at: datetime
    actor: str
    action: str
    kind: str
    subject_id: str
    name: str
    detail: str


def audit_page(store: Store, query: ReportQuery, start: int | None, size: int) -> ReportPage:
    found = changes_before(store, start, query.subject, (query.since, query.until), size + 1)
    return ReportPage(audit_rows(store, found[:size]), found[size - 1].id if found[size:] else None)


def audit_rows(store: Store, changes: list[Change]) -> list[AuditRow]:
    numbers = [one.subject_id for one in changes if one.subject in ("person", "face")]
    site, names = read_site(store), names_of(store, map(int, filter(str.isdecimal, numbers)))
    people = {str(person): name for person, name in names.items()}

    def name_in(change: Change) -> str:
        if change.subject in ("person", "face"):
            return people.get(change.subject_id, "")
        return change.name or last_known_name(store, change.subject, change.subject_id)

    return [
        AuditRow(
            change.id,
            site.local(change.at).replace(microsecond=0),
            change.actor,
            change.action,
            KINDS.get(change.subject, change.subject),
            change.subject_id,
            name_in(change),
            _reworded(store, change)
            if _OLD_DETAIL.search(change.detail) and not change.name
            else change.detail,
        )
        for change in changes
    ]


def _reworded(store: Store, change: Change) -> str:
    """Facegate 0.1.0 wrote `field = value` with ids for names, and kept only the new value."""

    def named(subject: str, numbers: str) -> str:
        found = re.findall(r"\d+", numbers)
        return ", ".join(last_known_name(store, subject, one) or f"{subject} {one}" for one in found)

    parts = []
    for part in re.split(r", (?![^\[(]*[\])])", change.detail):
        if change.action == "added" and part.endswith((" None", " False")):
            continue
        if field := _OLD_FIELD.fullmatch(part):
            name, value = field[1], _OLD_VALUES.get(field[2], field[2])
            if name == "model":
                value = "the shipped one" if value == "0" else f"number {value}"
            elif name in _OLD_IDS:
                value = named(_OLD_IDS[name], value) or "none"
            parts.append(f"{name.replace('_', ' ')}: {value}")
        elif reference := _OLD_REFERENCE.fullmatch(part):
            parts.append(named(reference[1], reference[2]))
        else:
            parts.append(part.replace("_", " "))
    return ", ".join(parts)
