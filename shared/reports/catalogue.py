"""Reads a report a page at a time, or whole. Exports and look-ups of entries are audited."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import asdict, astuple

from shared.errors import Refusal
from shared.home import Home
from shared.operations.history import record_look_up
from shared.reports.audit_trail import AuditRow, audit_page
from shared.reports.csv_file import csv_chunks
from shared.reports.entries import EntryRow, entries_page
from shared.reports.query import ReportPage, ReportQuery
from shared.reports.rights import PersonRow, RightRow, people_page, rights_page
from shared.store.database import Store
from shared.store.log import audit
from shared.store.site.doors import door_names
from shared.store.site.settings import read_site

ReportName = Literal["rights", "entries", "people", "audit"]


class AuditReport(NamedTuple):
    title: str
    row: type[msgspec.Struct]
    filters: tuple[str, ...]
    read: Callable[[Store, ReportQuery, int | None, int], ReportPage]
    # An export reads this many at once. People are read in one go, since a change would shift their pages.
    batch: int


REPORTS: dict[ReportName, AuditReport] = {
    "rights": AuditReport("Who can open what", RightRow, ("door", "person"), rights_page, 10**9),
    "entries": AuditReport("Entries", EntryRow, ("door", "person", "since", "until"), entries_page, 1000),
    "people": AuditReport("People", PersonRow, (), people_page, 10**9),
    "audit": AuditReport("Audit trail", AuditRow, ("subject", "since", "until"), audit_page, 1000),
}


def read_report(
    store: Store, name: ReportName, query: ReportQuery, start: int | None, size: int, actor: str
) -> ReportPage:
    _check(name, query)
    if name == "entries":
        record_look_up(store, query.person, "the entries report", actor)
    return REPORTS[name].read(store, query, start, size)


def export_report(store: Store, name: ReportName, query: ReportQuery, actor: str) -> Iterator[msgspec.Struct]:
    """Records the export at once. The rows are read later, on a connection of their own."""
    _check(name, query)
    subject: audit.Subject = "person" if query.person else "site"
    audit.record(
        store, actor, f"exported the {name} report", subject, query.person or "", _in_words(store, query)
    )
    return _all_rows(store.home, REPORTS[name], query)


def export_csv(store: Store, name: ReportName, query: ReportQuery, actor: str) -> Iterator[str]:
    headings = [field.replace("_", " ") for field in REPORTS[name].row.__struct_fields__]
    return csv_chunks(headings, map(astuple, export_report(store, name, query, actor)))


def _all_rows(home: Home, report: AuditReport, query: ReportQuery) -> Iterator[msgspec.Struct]:
    with Store(home) as store:
        page = report.read(store, query, None, report.batch)
        yield from page.rows
        while page.next is not None:
            page = report.read(store, query, page.next, report.batch)
            yield from page.rows


def _check(name: ReportName, query: ReportQuery) -> None:
    """A filter that did nothing would make a report look narrower than it is."""
    for field, value in asdict(query).items():
        if value is not None and field not in REPORTS[name].filters:
            raise Refusal(f'the {name} report has no filter "{field}"')
    if query.since is not None and query.until is not None and query.until <= query.since:
        raise Refusal("the period's end must be after its start")


def _in_words(store: Store, query: ReportQuery) -> str:
    site, period = read_site(store), {"from": query.since, "before": query.until}
    filters = {"door": door_names(store).get(query.door or 0), "about": query.subject}
    filters |= {word: f"{site.local(at):%Y-%m-%d %H:%M}" for word, at in period.items() if at is not None}
    return audit.differences(None, filters)
