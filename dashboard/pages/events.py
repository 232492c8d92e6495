"""The event log: its filters, and the page that explains one decision."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import current_site, current_store
from dashboard.faces import outline_path
from dashboard.history import look_up, visible_rows
from dashboard.wording import capital
from recognizer.describe.description import Description
from recognizer.people.photos import unpacked
from recognizer.people.review import rejections_against
from shared.errors import Refusal
from shared.reasons import Reason, Result
from shared.reports.event_rows import ERASED, filter_in_words
from shared.store.log.alarms import find_alarm
from shared.store.log.event_search import EventFilter, events_by_id, events_following, search_events
from shared.store.log.events import find_capture, find_event, unlock_outcome
from shared.store.log.reviews import reviews_of
from shared.store.people.directory import listed
from shared.store.people.people import find_person, names_of
from shared.store.site.doors import door_names

blueprint = Blueprint("events", __name__)

PAGE_LENGTH = 30
ALARM = "alarm"  # offered among the results
_FILTERS = ("who", "person", "door", "result", "since", "until")


def typed_filters() -> dict[str, Any]:
    return {name: forms.text(name) for name in _FILTERS if forms.text(name)}


def chosen_filter() -> EventFilter:
    """Reads the filter's fields. Choosing a person is a look-up of their history."""
    alarms_only = forms.text("result") == ALARM
    wanted = EventFilter(
        person=forms.person("who").id if forms.text("who") else forms.optional("person", int),
        door=forms.optional("door", int),
        result=None if alarms_only else forms.optional("result", Result),
        alarms_only=alarms_only,
        since=forms.moment("since"),
        until=forms.moment("until"),
    )
    if wanted.person is not None:
        look_up(wanted.person, filter_in_words(current_store(), wanted))
    return wanted


@blueprint.get("/events")
@allow("watch")
def search() -> ResponseReturnValue:
    store, chosen = current_store(), typed_filters()
    wanted, problem = EventFilter(), ""
    try:
        wanted = chosen_filter()
    except Refusal as refusal:
        problem = str(refusal)
    if "who" in request.args and not problem:
        # A link that is passed on holds the person's number, not their name.
        chosen |= {"who": None, "person": wanted.person}
        return redirect(url_for(".search", **chosen))
    found = [] if problem else search_events(store, wanted, forms.optional("before", int), PAGE_LENGTH + 1)
    shown = dict(chosen)
    if wanted.person:
        shown["who"] = f"{names_of(store, [wanted.person]).get(wanted.person, ERASED)} #{wanted.person}"
    for name in ("since", "until"):
        if (at := getattr(wanted, name)) is not None:
            shown[name] = current_site().local(at).strftime("%Y-%m-%dT%H:%M")
    return render_template(
        "events/search.html",
        lines=visible_rows(found[:PAGE_LENGTH]),
        last=found[PAGE_LENGTH - 1].id if len(found) > PAGE_LENGTH else None,
        chosen=chosen,
        shown=shown,
        problem=problem,
        doors=[(str(door), name) for door, name in door_names(store).items()],
        results=[(result, capital(result)) for result in (*Result, ALARM)],
    )


@blueprint.get("/events/<int:event>")
@allow("watch")
def explain(event: int) -> str:
    store = current_store()
    [line] = visible_rows([find_event(store, event) or abort(404)])
    found = line.event
    capture, review = find_capture(store, event), reviews_of(store, [event]).get(event)
    if line.is_withheld:
        capture = review = None
    is_marked = found.reason is Reason.MARKED_AS_ANOTHER and found.result is not Result.NOTICE
    rejections = rejections_against(store, found) if is_marked else []
    rejected = events_by_id(store, [one.event for answer in rejections for one in answer])
    compared = find_person(store, found.person or found.candidate)
    related = events_by_id(store, [found.follows] if found.follows else []) + events_following(store, event)
    others = [found.evidence.runner_up if found.evidence else None, review.person if review else None]
    return render_template(
        "events/explain.html",
        line=line,
        is_marked=is_marked,
        rejections=rejections,
        rejected={row.event.id: row for row in visible_rows(rejected)},
        outline=capture and outline_path(unpacked(capture.crop), Description.from_bytes(capture.description)),
        compared=listed(store, compared) if compared else None,
        names=names_of(store, others),
        review=review,
        alarm=find_alarm(store, event),
        unlock=unlock_outcome(store, event),
        related=visible_rows(related),
    )
