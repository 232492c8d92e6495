"""Sends the filtered log as a CSV file, while it is being read."""

from collections.abc import Iterator

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from dashboard.auth import allow
from dashboard.context import actor, current_site, current_store, parts
from dashboard.history import named_since
from dashboard.pages.events import chosen_filter, typed_filters
from dashboard.replies import csv_download
from shared.errors import Refusal
from shared.home import Home
from shared.reports.csv_file import csv_chunks
from shared.reports.event_rows import EventRow, event_rows, filter_in_words
from shared.store.database import Store
from shared.store.log import audit
from shared.store.log.event_search import EventFilter, event_pages
from shared.store.site.settings import Site

blueprint = Blueprint("event_export", __name__)

_COLUMNS = (
    "event", "time", "door", "result", "reason", "rule", "person", "Z", "omega", "alarm", "repeats", "by",
    "outcome", "lock", "review", "offline",
)  # fmt: skip


@blueprint.post("/events/export")
@allow("export")
def download() -> ResponseReturnValue:
    try:
        wanted = chosen_filter()
    except Refusal:
        return redirect(url_for("events.search", **typed_filters()), 303)  # that page names the cause
    audit.record(
        current_store(), actor(), "exported", "event", detail=filter_in_words(current_store(), wanted)
    )
    rows = _rows(parts().home, current_site(), wanted, named_since())
    return csv_download("events", csv_chunks(_COLUMNS, rows))


def _rows(home: Home, site: Site, wanted: EventFilter, names_from: float) -> Iterator[list[object]]:
    with Store(home) as store:
        for page in event_pages(store, wanted):
            yield from (_row(line, site) for line in event_rows(store, page, names_from))


def _row(line: EventRow, site: Site) -> list[object]:
    event = line.event
    return [
        event.id,
        site.local(event.at),
        *(line.door, event.result, event.reason, event.rule, line.person),
        *(score and round(score, 4) for score in (event.score, event.omega)),
        *(event.alarm, line.since.repeats, event.actor, line.outcome, line.since.lock, line.review),
        event.offline,
    ]
