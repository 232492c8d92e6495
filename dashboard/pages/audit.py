"""The audit trail."""

from typing import get_args

from flask import Blueprint, render_template

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import current_store
from dashboard.jobs import LOG_CHECK
from shared.reports.audit_trail import KINDS, audit_rows
from shared.store.log.audit import Subject
from shared.store.log.audit_search import changes_before
from shared.store.maintenance.nightly import task_records

blueprint = Blueprint("audit", __name__, url_prefix="/audit")

PAGE_LENGTH = 40


@blueprint.get("")
@allow("administrator")
def trail() -> str:
    store = current_store()
    subject = forms.choice("subject", get_args(Subject)) if forms.text("subject") else None
    found = changes_before(store, forms.optional("before", int), subject, PAGE_LENGTH + 1)
    return render_template(
        "admin/audit.html",
        changes=audit_rows(store, found[:PAGE_LENGTH]),
        last=found[PAGE_LENGTH - 1].id if len(found) > PAGE_LENGTH else None,
        check=task_records(store).get(LOG_CHECK),
        subject=subject,
        subjects=[(one, KINDS.get(one, one)) for one in get_args(Subject)],
    )
