"""The log and its alarms."""

from typing import Annotated

import msgspec
from msgspec import Meta

from dashboard.api.endpoints import Id, Jpeg, Moment, Rows, Sent, endpoint, existing, seconds_of, token_actor
from dashboard.context import current_store
from dashboard.history import look_up, require_visible, visible_rows
from dashboard.integrations.records import EventRecord, event_record, picture_of_event
from shared.operations.alarms import acknowledge
from shared.reasons import Result
from shared.reports.event_rows import filter_in_words
from shared.store.log import alarms, events
from shared.store.log.event_search import EventFilter, events_by_id, search_events


class EventsQuery(Sent, kw_only=True):
    person: Id | None = None
    door: Id | None = None
    result: Result | None = None
    alarms_only: bool = False
    since: Moment = None
    until: Moment = None
    before: Annotated[Id | None, Meta(description="The `next` of the page before.")] = None
    limit: Rows = 50


class FeedQuery(Sent, kw_only=True):
    after: Annotated[Id | None, Meta(description="The `next` of the last call. Without it, from now.")] = None
    limit: Rows = 50


class EventsFound(msgspec.Struct):
    events: list[EventRecord]
    next: Annotated[int | None, Meta(description="Where to go on from, or null at the end of a search.")]


class Acknowledgement(Sent, kw_only=True):
    note: Annotated[str, Meta(description="What was found or done.")]


@endpoint("GET", "/events", "events:read")
def list_events(query: EventsQuery) -> EventsFound:
    """Search the log, newest first.

    Searching by person, and names older than 24 hours, need the scope history:read as well.
    """
    wanted = EventFilter(
        person=query.person,
        door=query.door,
        result=query.result,
        alarms_only=query.alarms_only,
        since=seconds_of(query.since),
        until=seconds_of(query.until),
    )
    if wanted.person is not None:
        look_up(wanted.person, filter_in_words(current_store(), wanted))
    found = search_events(current_store(), wanted, query.before, query.limit + 1)
    shown = found[: query.limit]
    return EventsFound(_records(shown), shown[-1].id if found != shown else None)


@endpoint("GET", "/events/feed", "events:read")
def follow_events(query: FeedQuery) -> EventsFound:
    """Follow the log without a gap, in the order that it was written."""
    store = current_store()
    after = events.newest_event_id(store) if query.after is None else query.after
    found = events.events_after(store, after, query.limit)
    return EventsFound(_records(found), found[-1].id if found else after)


@endpoint("GET", "/events/<int:event>", "events:read")
def get_event(event: int) -> EventRecord:
    """Get one event."""
    return _records([existing(events.find_event(current_store(), event))])[0]


@endpoint("GET", "/events/<int:event>/picture", "pictures:read")
def get_picture(event: int) -> Jpeg:
    """Get the picture of a visit, while it is kept."""
    require_visible(events_by_id(current_store(), [event]), audited=True)
    return Jpeg(existing(picture_of_event(current_store(), event)))


@endpoint("GET", "/alarms", "events:read")
def list_alarms() -> list[EventRecord]:
    """List the newest 100 alarms that nobody has acknowledged."""
    store = current_store()
    return _records(events_by_id(store, alarms.open_alarms(store)))


@endpoint("POST", "/alarms/<int:event>/acknowledge", "alarms:write", status=204)
def acknowledge_alarm(event: int, body: Acknowledgement) -> None:
    """Acknowledge an alarm, so that it does not escalate."""
    existing(alarms.find_alarm(current_store(), event))
    acknowledge(current_store(), [event], body.note, token_actor())


def _records(found: list[events.Event]) -> list[EventRecord]:
    return [event_record(row) for row in visible_rows(found)]
