"""The filtered log as a CSV file, sent as it is read."""

import csv
import io
from collections.abc import Iterable, Iterator

from flask import Blueprint, Response

from dashboard.auth import allow
from dashboard.context import actor, current_site, current_store, parts
from dashboard.event_rows import EventRow, lines_of
from dashboard.pages.events import chosen_filter
from shared.home import Home
from shared.store.database import Store
from shared.store.log import audit
from shared.store.log.event_search import EventFilter, event_pages
from shared.store.site.settings import Site

blueprint = Blueprint("event_export", __name__)

_COLUMNS = (
    "event",
    "time",
    "door",
    "result",
    "reason",
    "rule",
    "person",
    "Z",
    "omega",
    "alarm",
    "repeats",
    "by",
)


@blueprint.post("/events/export")
@allow("export")
def download() -> Response:
    wanted = chosen_filter()
    filters = audit.changed_fields(EventFilter(), wanted, *wanted.__struct_fields__)
    audit.record(current_store(), actor(), "exported", "event", detail=filters or "all")
    headers = {"Content-Disposition": "attachment; filename=events.csv"}
    return Response(_chunks(parts().home, current_site(), wanted), mimetype="text/csv", headers=headers)


def _chunks(home: Home, site: Site, wanted: EventFilter) -> Iterator[str]:
    yield "\N{BYTE ORDER MARK}" + _csv([_COLUMNS])  # without the mark, Excel does not read UTF-8
    with Store(home) as store:
        for page in event_pages(store, wanted):
            yield _csv(_row(line, site) for line in lines_of(store, page))


def _row(line: EventRow, site: Site) -> list[object]:
    event = line.event
    texts = (line.door, event.result, event.reason, event.rule, line.person)
    return [
        event.id,
        site.local(event.at).isoformat(" ", "seconds"),
        *map(_defused, texts),
        *(score and round(score, 4) for score in (event.score, event.omega)),
        "yes" if event.alarm else "no",
        line.since.repeats,
        _defused(event.actor),
    ]


def _defused(text: str | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text and text.lstrip().startswith(("=", "+", "-", "@")) else text or ""


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # Quotes keep a name in one cell also where the spreadsheet splits at semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()
