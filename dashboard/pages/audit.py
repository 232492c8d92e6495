"""The audit trail."""

import re
from collections.abc import Iterable
from typing import get_args

from flask import Blueprint, render_template

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import current_store
from dashboard.wording import options
from shared.store.database import Store
from shared.store.log.audit import Change, Subject
from shared.store.log.trail import changes_before
from shared.store.people.people import names_of
from shared.store.site.access import all_groups, all_schedules
from shared.store.site.doors import all_nodes, door_names
from shared.store.staff.accounts import all_accounts

blueprint = Blueprint("audit", __name__, url_prefix="/audit")

PAGE_LENGTH = 40
VALUES = {"True": "yes", "False": "no", "None": "none"}


@blueprint.get("")
@allow("administrator")
def trail() -> str:
    store = current_store()
    subject = forms.choice("subject", get_args(Subject)) if forms.text("subject") else None
    found = changes_before(store, forms.optional("before", int), subject, PAGE_LENGTH + 1)
    names = _present_names(store, found)
    return render_template(
        "admin/audit.html",
        changes=[(change, _in_words(change, names)) for change in found[:PAGE_LENGTH]],
        last=found[PAGE_LENGTH - 1].id if len(found) > PAGE_LENGTH else None,
        subject=subject,
        subjects=get_args(Subject),
        names=names,
    )


def _in_words(change: Change, names: dict[tuple[str, str], str]) -> str:
    """The detail, with names for numbers, and without what a new thing was not given."""

    def named(subject: str, number: str) -> str:
        return names.get((subject, number), f"{subject} {number}")

    if groups := re.fullmatch(r"groups = \[(.*)\]", change.detail):
        return "groups: " + (
            ", ".join(named("group", one) for one in re.findall(r"\d+", groups[1])) or "none"
        )
    parts = []
    for part in change.detail.split(", "):
        field, _, value = part.partition(" = ")
        if change.action == "added" and part.endswith((" None", " False")):
            continue
        if value:
            parts.append(f"{field.replace('_', ' ')}: {VALUES.get(value, value)}")
        else:
            parts.append(re.sub(r"^(door|group|schedule) (\d+)$", lambda it: named(it[1], it[2]), part))
    return ", ".join(parts)


def _present_names(store: Store, changes: list[Change]) -> dict[tuple[str, str], str]:
    """The trail holds only ids, so that it can outlive an erasure."""
    about_people = [one.subject_id for one in changes if one.subject in ("person", "face")]
    people = names_of(store, map(int, filter(str.isdecimal, about_people)))
    known: dict[Subject, Iterable[tuple[object, str]]] = {
        "person": people.items(),
        "face": people.items(),
        "door": door_names(store).items(),
        "node": options(all_nodes(store)),
        "group": options(all_groups(store)),
        "schedule": options(all_schedules(store)),
        "account": options(all_accounts(store)),
    }
    return {(subject, str(number)): name for subject, pairs in known.items() for number, name in pairs}
