"""The auditor's reports."""

import sys
from datetime import datetime
from typing import get_args

import click
import msgspec

from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.dates import parse_moment
from shared.errors import Refusal
from shared.reports.catalogue import REPORTS, ReportName, export_csv, export_report
from shared.reports.query import ReportQuery
from shared.store.log.audit import Subject
from shared.store.people.people import pick_person
from shared.store.site.doors import pick_door
from shared.store.site.settings import read_site


@click.command()
@click.argument("name", type=click.Choice(list(REPORTS), case_sensitive=False))
@click.option("--door", help="For rights and entries: only this door.")
@click.option("--person", help="For rights and entries: only this person.")
@click.option("--since", metavar="TIME", help="For entries and audit: from this day or time.")
@click.option("--until", metavar="TIME", help="For entries and audit: before this day or time.")
@click.option(
    "--subject", type=click.Choice(get_args(Subject)), metavar="KIND", help="For audit, such as door."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV for a spreadsheet.")
@json_option
def report(
    name: ReportName,
    door: str | None,
    person: str | None,
    since: str | None,
    until: str | None,
    subject: Subject | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Report who can open what, the entries, the people or the audit trail."""
    if as_csv and as_json:
        raise Refusal("give only one of --csv and --json")
    store = current_store()
    now = datetime.now(read_site(store).zone)
    query = ReportQuery(
        door=None if door is None else pick_door(store, door).id,
        person=None if person is None else pick_person(store, person, partly=True).id,
        since=None if since is None else parse_moment(since, now).timestamp(),
        until=None if until is None else parse_moment(until, now).timestamp(),
        subject=subject,
    )
    if as_csv:  # as bytes, so that the file is UTF-8 in any locale
        sys.stdout.buffer.writelines(chunk.encode() for chunk in export_csv(store, name, query, COMMAND_LINE))
        return
    records = map(msgspec.to_builtins, export_report(store, name, query, COMMAND_LINE))
    if as_json:
        for record in records:
            emit(True, record, "")
    else:
        emit_table(False, list(records))
