"""The audit trail."""

from typing import get_args

from flask import Blueprint, render_template

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import current_store
from dashboard.jobs import LOG_CHECK
from shared.reports.audit_trail import KINDS, audit_page
from shared.reports.query import ReportQuery
from shared.store.log.audit import Subject
from shared.store.maintenance.nightly import task_records

blueprint = Blueprint("audit", __name__, url_prefix="/audit")

PAGE_LENGTH = 40


@blueprint.get("")
@allow("reports")
def trail() -> str:
    store = current_store()
    subject = forms.choice("subject", get_args(Subject)) if forms.text("subject") else None
    page = audit_page(store, ReportQuery(subject=subject), forms.optional("before", int), PAGE_LENGTH)
    return render_template(
        "admin/audit.html",
        changes=page.rows,
        last=page.next,
        check=task_records(store).get(LOG_CHECK),
        subject=subject,
        subjects=[(one, KINDS.get(one, one)) for one in get_args(Subject)],
    )
