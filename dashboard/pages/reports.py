"""The auditor's reports, on a page and as CSV."""

from typing import get_args
from urllib.parse import urlencode

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.replies import csv_download
from shared.errors import Refusal
from shared.reports.catalogue import REPORTS, ReportName, export_csv, read_report
from shared.reports.query import ReportPage, ReportQuery
from shared.store.log.audit import Subject
from shared.store.people.people import names_of
from shared.store.site.access import find_schedule
from shared.store.site.doors import all_doors, door_names

blueprint = Blueprint("reports", __name__, url_prefix="/reports")

PAGE_LENGTH = 25
_ON_THIS_PAGE: tuple[ReportName, ...] = ("rights", "entries", "people")  # the audit trail has its own


@blueprint.get("")
@allow("reports")
def show() -> ResponseReturnValue:
    store, name = current_store(), _chosen_report()
    if name not in _ON_THIS_PAGE:
        abort(404)
    chosen = {"report": name} | {one: forms.text(one) for one in REPORTS[name].filters if forms.text(one)}
    query, page, problem = ReportQuery(), ReportPage([], None), ""
    try:
        query = chosen_query()
        if "who" in request.args:  # a link that is passed on holds the person's number, not their name
            return redirect(url_for(".show", **{**chosen, "person": query.person}))  # type: ignore[arg-type]
        page = read_report(store, name, query, forms.optional("start", int), PAGE_LENGTH, actor())
    except Refusal as refusal:
        problem = str(refusal)
    person = names_of(store, [query.person]).get(query.person, "")
    doors = [door for door in all_doors(store) if query.door in (None, door.id)]
    return render_template(
        "admin/reports.html",
        name=name,
        reports={one: REPORTS[one] for one in _ON_THIS_PAGE},
        chosen=chosen,
        page=page,
        problem=problem,
        query=query,
        who=f"{person} #{query.person}" if query.person else forms.text("who"),
        doors=door_names(store).items()
        if name == "entries"
        else [(one.id, one.name) for one in all_doors(store)],
        held=[(door, find_schedule(store, door.unlocked_during)) for door in doors if door.unlocked_during],
    )


@blueprint.get("/export")
@allow("reports")
def download() -> ResponseReturnValue:
    """It shares a form with the filters, so it exports what is typed, whether or not that is shown yet."""
    name = _chosen_report()
    try:
        return csv_download(name, export_csv(current_store(), name, chosen_query(), actor()))
    except Refusal:  # the page says why, and keeps what was typed
        page = url_for(".show" if name in _ON_THIS_PAGE else "audit.trail")
        return redirect(f"{page}?{urlencode(request.args.to_dict())}")


def _chosen_report() -> ReportName:
    return forms.choice("report", tuple(REPORTS)) if forms.text("report") else "rights"


def chosen_query() -> ReportQuery:
    return ReportQuery(
        door=forms.optional("door", int),
        person=forms.person("who").id if forms.text("who") else forms.optional("person", int),
        since=forms.moment("since"),
        until=forms.moment("until"),
        subject=forms.choice("subject", get_args(Subject)) if forms.text("subject") else None,
    )
