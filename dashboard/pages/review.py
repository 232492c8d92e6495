"""Staff say who doubtful visits showed. Only an administrator's enrolment gives anyone access."""

from flask import Blueprint, abort, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.event_rows import lines_of
from dashboard.pages.people import typed_codes, typed_details
from dashboard.replies import done, from_script
from dashboard.wording import sentence
from recognizer.people import review
from shared.counting import counted
from shared.errors import Refusal
from shared.store.log.event_search import events_by_id
from shared.store.log.events import find_capture
from shared.store.log.reviews import unconfirmed_grants
from shared.store.log.trail import latest_reviews
from shared.store.people.directory import portraits_of
from shared.store.people.people import Person, get_person, names_of
from shared.store.site.access import all_groups

blueprint = Blueprint("review", __name__, url_prefix="/review")

BATCH = 36


@blueprint.get("")
@allow("guard")
def queue() -> str:
    store = current_store()
    found = review.review_queue(store, forms.optional("before", int))
    visits = [visit for case in found.cases for visit in case.visits]
    lines = {line.event.id: line for line in lines_of(store, visits)}
    cases = [[lines[visit.id] for visit in case.visits] for case in found.cases]
    suspects = {case[0].event.candidate for case in cases}
    return render_template(
        "review/queue.html", cases=cases, last=found.next_before, portraits=portraits_of(store, suspects)
    )


@blueprint.get("/grants")
@allow("guard")
def grants() -> str:
    store = current_store()
    found = unconfirmed_grants(store, forms.optional("before", int), BATCH + 1)
    return render_template(
        "review/grants.html",
        lines=lines_of(store, found[:BATCH]),
        last=found[BATCH - 1].id if len(found) > BATCH else None,
        portraits=portraits_of(store, {event.person for event in found}),
    )


@blueprint.get("/done")
@allow("guard")
def history() -> str:
    store = current_store()
    reviews = latest_reviews(store, BATCH)
    lines = lines_of(store, events_by_id(store, [one.event for one in reviews]))
    return render_template(
        "review/history.html",
        reviews=reviews,
        lines={line.event.id: line for line in lines},
        names=names_of(store, (one.person for one in reviews)),
    )


@blueprint.post("/confirm")
@allow("guard")
def confirm() -> ResponseReturnValue:
    person, events = _named_person(), _chosen_events()
    refused = review.confirm_all(current_store(), events, actor(), person.id)
    return _reviewed(f"Confirmed as {person.name}." + _left_out(events, refused), events)


@blueprint.post("/grants")
@allow("guard")
def confirm_grants() -> ResponseReturnValue:
    events = _chosen_events()
    refused = review.confirm_all(current_store(), events, actor())
    message = f"{counted(len(events) - len(refused), 'visit')} confirmed." + _left_out(events, refused)
    return done(message, url_for(".grants"))


@blueprint.post("/reject")
@allow("guard")
def reject() -> ResponseReturnValue:
    store, person, events = current_store(), _named_person(), _chosen_events()
    with store.write():
        for event in events:
            review.reject(store, event, actor(), person.id)
    return _reviewed(f"Marked as not {person.name}.", events)


@blueprint.post("/dismiss")
@allow("guard")
def dismiss() -> ResponseReturnValue:
    events = _chosen_events()
    review.dismiss(current_store(), events, actor())
    if forms.text("place") == "page":
        return done(f"{counted(len(events), 'visit')} dismissed.", url_for(".queue"))
    return _reviewed("Dismissed.", events)


@blueprint.post("/undo")
@allow("guard")
def undo() -> ResponseReturnValue:
    events = _chosen_events()
    for event in events:
        review.undo(current_store(), event, actor())
    pages = {"queue": url_for(".queue"), "history": url_for(".history")}
    return done("Undone.", pages.get(forms.text("place")) or url_for("events.explain", event=events[0]))


@blueprint.get("/<int:event>/enrol")
@allow("administrator")
def enrol_form(event: int) -> str:
    if find_capture(current_store(), event) is None:
        abort(404)
    return render_template("review/enrol.html", event=event, groups=all_groups(current_store()))


@blueprint.post("/<int:event>/enrol")
@allow("administrator")
def enrol(event: int) -> ResponseReturnValue:
    person, groups = Person(**typed_details()), forms.numbers("group")
    enrolled = review.enrol_from_capture(
        current_store(), event, person, groups, actor(), **typed_codes()
    ).person
    assert enrolled
    return done(f"{enrolled.name} is enrolled.", url_for("people.show", person=enrolled.id))


def _named_person() -> Person:
    known = forms.optional("person", int)
    return get_person(current_store(), known) if known else forms.person("who")


def _chosen_events() -> list[int]:
    events = forms.numbers("event")
    if not 0 < len(events) <= review.VISITS_PER_PAGE:
        raise Refusal(f"choose from 1 to {review.VISITS_PER_PAGE} visits")
    return events


def _left_out(events: list[int], refused: dict[int, str]) -> str:
    """Says which were refused. If all were, that is a refusal."""
    cause = next(iter(refused.values()), "")
    if len(refused) == len(events):
        raise Refusal(cause)
    return cause and " " + sentence(f"{counted(len(refused), 'picture')} left out: {cause}")


def _reviewed(message: str, events: list[int]) -> ResponseReturnValue:
    """In the queue the answer takes its card's place, so that no other card moves under the pointer."""
    if from_script() and forms.text("place") == "queue":
        return render_template("review/answer.html", message=message, events=events)
    return done(message, url_for("events.explain", event=events[0]))
