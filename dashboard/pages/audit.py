"""The audit trail."""

from typing import get_args

from flask import Blueprint, render_template

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.jobs import LOG_CHECK
from dashboard.pages.reports import chosen_query
from dashboard.wording import capital
from shared.errors import Refusal
from shared.reports.audit_trail import KINDS
from shared.reports.catalogue import REPORTS, read_report
from shared.reports.query import ReportPage
from shared.store.log.audit import Subject
from shared.store.maintenance.nightly import task_records

blueprint = Blueprint("audit", __name__, url_prefix="/audit")

PAGE_LENGTH = 40


@blueprint.get("")
@allow("reports")
def trail() -> str:
    store, page, problem = current_store(), ReportPage([], None), ""
    try:
        page = read_report(
            store, "audit", chosen_query(), forms.optional("before", int), PAGE_LENGTH, actor()
        )
    except Refusal as refusal:
        problem = str(refusal)
    return render_template(
        "admin/audit.html",
        changes=page.rows,
        last=page.next,
        problem=problem,
        check=task_records(store).get(LOG_CHECK),
        chosen={name: forms.text(name) for name in REPORTS["audit"].filters if forms.text(name)},
        subjects=[(one, capital(KINDS.get(one, one))) for one in get_args(Subject)],
    )
