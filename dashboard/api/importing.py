"""Importing a staff list."""

from typing import Annotated, get_args

import msgspec
from msgspec import Meta
from werkzeug.datastructures import FileStorage

from dashboard.api.endpoints import Sent, endpoint, token_actor
from dashboard.context import current_store
from dashboard.list_uploads import import_upload
from recognizer.importing.report import Confirmation, Heading, ImportOptions, RowOutcome, ValueQuestion
from shared.operations.list_mapping import change_list_mapping
from shared.store.people.imports import ListMapping, read_list_mapping

StaffIds = Annotated[
    str, Meta(description="The staff ids of the rows that are confirmed, separated by semicolons.")
]


class ImportQuery(Sent, kw_only=True):
    commit: Annotated[bool, Meta(description="Without it, the changes are only shown.")] = False
    consent: Annotated[str, Meta(description="For new people whose row has no consent.")] = ""
    encoding: str = ""
    suspend_missing: bool = False
    most_missing: Annotated[int, Meta(ge=0)] | None = None
    give_back: StaffIds = ""
    corrected: StaffIds = ""
    new_person: StaffIds = ""
    same_person: StaffIds = ""


class Imported(msgspec.Struct):
    rows: Annotated[list[RowOutcome], Meta(description="Those that widen access come first.")]
    headings: list[Heading]
    values: list[ValueQuestion]
    leavers: Annotated[list[int], Meta(description="People with a staff id that the list lacks.")]
    leavers_suspended: int
    why_not_suspended: str
    new_groups: list[str]
    unused_photos: list[str]
    notes: list[str]


@endpoint("POST", "/imports", "people:write")
def import_list(table: FileStorage | None, query: ImportQuery) -> Imported:
    """Preview or import a staff list in CSV or .xlsx, sent as `table`, with any `photos`."""
    given = query.fields()
    confirmed = {kind: given.pop(kind).split(";") for kind in get_args(Confirmation)}
    report = import_upload(current_store(), table, ImportOptions(confirmed=confirmed, **given), token_actor())
    as_reported = {name: getattr(report, name) for name in Imported.__struct_fields__}
    as_reported["rows"], as_reported["leavers"] = report.rows_by_urgency, [one.id for one in report.leavers]
    return Imported(**as_reported)


@endpoint("GET", "/imports/mapping", "people:read")
def get_list_mapping() -> ListMapping:
    """Get what the headings and values of staff lists mean."""
    return read_list_mapping(current_store())


@endpoint("PATCH", "/imports/mapping", "people:write")
def change_mapping(body: ListMapping) -> ListMapping:
    """Map headings and values. An empty meaning forgets one.

    For example: {"column": {"Nr": "staff id"}, "consent": {"signed form": "yes"}}
    """
    return change_list_mapping(current_store(), body, token_actor())
