"""The event log: its filters, and the page that explains one decision."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import current_store
from dashboard.event_rows import ERASED, lines_of
from dashboard.faces import outline_path
from dashboard.wording import capital
from recognizer.describe.description import Description
from recognizer.liveness.judgement import LIVE_ABOVE
from recognizer.people.photos import unpacked
from shared.errors import Refusal
from shared.reasons import Result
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
_FILTERS = ("person", "door", "result", "since", "until")


def chosen_filter() -> EventFilter:
    alarms_only = forms.text("result") == ALARM
    return EventFilter(
        person=forms.optional("person", int),
        door=forms.optional("door", int),
        result=None if alarms_only else forms.optional("result", Result),
        alarms_only=alarms_only,
        since=forms.moment("since"),
        until=forms.moment("until"),
    )


@blueprint.get("/events")
@allow("watch")
def search() -> ResponseReturnValue:
    store, chosen = current_store(), {name: forms.text(name) for name in _FILTERS if forms.text(name)}
    wanted, problem = EventFilter(), ""
    try:
        wanted = chosen_filter()
        if "who" in request.args:
            # A link that is passed on holds the person's number, not their name.
            person = forms.person("who").id if forms.text("who") else None
            return redirect(url_for(".search", **{**chosen, "person": person}))  # type: ignore[arg-type]
    except Refusal as refusal:
        problem = str(refusal)
    found = [] if problem else search_events(store, wanted, forms.optional("before", int), PAGE_LENGTH + 1)
    name = names_of(store, [wanted.person]).get(wanted.person, ERASED)
    return render_template(
        "events/search.html",
        lines=lines_of(store, found[:PAGE_LENGTH]),
        last=found[PAGE_LENGTH - 1].id if len(found) > PAGE_LENGTH else None,
        chosen=chosen,
        wanted=wanted,
        who=f"{name} #{wanted.person}" if wanted.person else forms.text("who"),
        problem=problem,
        doors=door_names(store).items(),
        results=[(result, capital(result)) for result in (*Result, ALARM)],
    )


@blueprint.get("/events/<int:event>")
@allow("watch")
def explain(event: int) -> str:
    store = current_store()
    found = find_event(store, event) or abort(404)
    capture, review = find_capture(store, event), reviews_of(store, [event]).get(event)
    compared = find_person(store, found.person or found.candidate)
    related = events_by_id(store, [found.follows] if found.follows else []) + events_following(store, event)
    others = [found.evidence.runner_up if found.evidence else None, review.person if review else None]
    return render_template(
        "events/explain.html",
        line=lines_of(store, [found])[0],
        outline=capture and outline_path(unpacked(capture.crop), Description.from_bytes(capture.description)),
        compared=listed(store, compared) if compared else None,
        names=names_of(store, others),
        live_above=LIVE_ABOVE,
        review=review,
        alarm=find_alarm(store, event),
        unlock=unlock_outcome(store, event),
        related=lines_of(store, related),
    )
