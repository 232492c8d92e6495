"""The auditor's reports."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from dashboard.api.endpoints import Csv, Id, Moment, Rows, Sent, endpoint, seconds_of, token_actor
from dashboard.context import current_store
from shared.reports.catalogue import ReportName, export_csv, read_report
from shared.reports.query import ReportQuery
from shared.store.log.audit import Subject


class ReportFilters(Sent, kw_only=True):
    report: ReportName = "rights"
    door: Id | None = None
    person: Id | None = None
    since: Moment = None
    until: Moment = None
    subject: Annotated[Subject | None, Meta(description="For the audit trail: what the rows are about.")] = (
        None
    )

    def as_query(self) -> ReportQuery:
        since, until = seconds_of(self.since), seconds_of(self.until)
        return ReportQuery(door=self.door, person=self.person, since=since, until=until, subject=self.subject)


class PagedReportFilters(ReportFilters, kw_only=True):
    start: Annotated[Id | None, Meta(description="The `next` of the page before.")] = None
    limit: Rows = 50


class ReportRows(msgspec.Struct):
    rows: Annotated[list[dict[str, Any]], Meta(description="Their fields are the columns of the CSV.")]
    next: int | None


@endpoint("GET", "/reports", "reports:read")
def get_report(query: PagedReportFilters) -> ReportRows:
    """Read a page of a report. For rights, `limit` counts people, and each has a row for each door."""
    page = read_report(
        current_store(), query.report, query.as_query(), query.start, query.limit, token_actor()
    )
    return ReportRows(msgspec.to_builtins(page.rows), page.next)


@endpoint("GET", "/reports/csv", "reports:read")
def export_report(query: ReportFilters) -> Csv:
    """Export a whole report as CSV."""
    return Csv(export_csv(current_store(), query.report, query.as_query(), token_actor()))
