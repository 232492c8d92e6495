"""Staff say who doubtful visits showed. Only an administrator's enrolment gives anyone access."""

from collections.abc import Callable

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.history import named_since, require_visible, visible_rows
from dashboard.pages.people import typed_codes, typed_details
from dashboard.replies import done, from_script
from dashboard.wording import sentence
from recognizer.people import review
from shared.counting import counted
from shared.errors import Refusal
from shared.operations import reviews
from shared.operations.reviews import Answered
from shared.store.log.event_search import events_by_id
from shared.store.log.events import find_capture
from shared.store.log.reviews import latest_reviews, unconfirmed_grants
from shared.store.people.directory import portraits_of
from shared.store.people.people import Person, get_person, names_of
from shared.store.site.access import all_groups

blueprint = Blueprint("review", __name__, url_prefix="/review")

BATCH = 36


@blueprint.get("")
@allow("guard")
def queue() -> str:
    store = current_store()
    found = review.review_queue(store, forms.optional("before", int), named_since())
    visits = [visit for case in found.cases for visit in case.visits]
    lines = {line.event.id: line for line in visible_rows(visits)}
    cases = [[lines[visit.id] for visit in case.visits] for case in found.cases]
    suspects = {case[0].event.candidate for case in cases}
    return render_template(
        "review/queue.html", cases=cases, last=found.next_before, portraits=portraits_of(store, suspects)
    )


@blueprint.get("/grants")
@allow("guard")
def grants() -> str:
    store = current_store()
    found = unconfirmed_grants(store, forms.optional("before", int), BATCH + 1, named_since())
    return render_template(
        "review/grants.html",
        lines=visible_rows(found[:BATCH]),
        last=found[BATCH - 1].id if len(found) > BATCH else None,
        portraits=portraits_of(store, {event.person for event in found}),
    )


@blueprint.get("/done")
@allow("guard")
def history() -> str:
    store = current_store()
    latest = latest_reviews(store, BATCH)
    lines = visible_rows(events_by_id(store, [one.event for one in latest]))
    return render_template(
        "review/history.html",
        reviews=latest,
        lines={line.event.id: line for line in lines if not line.is_withheld},
        names=names_of(store, (one.person for one in latest)),
    )


@blueprint.post("/confirm")
@allow("guard")
def confirm() -> ResponseReturnValue:
    store, person = current_store(), _named_person()
    answered = _answer(lambda event: review.confirm(store, event, person.id, actor()))
    return _reviewed(f"Confirmed as {person.name}.", answered)


@blueprint.post("/grants")
@allow("guard")
def confirm_grants() -> ResponseReturnValue:
    answered = _answer(lambda event: review.confirm_grant(current_store(), event, actor()))
    return done(f"{counted(len(answered.done), 'visit')} confirmed.{_left_out(answered)}", url_for(".grants"))


@blueprint.post("/reject")
@allow("guard")
def reject() -> ResponseReturnValue:
    store, person = current_store(), _named_person()
    answered = _answer(lambda event: review.reject(store, event, actor(), person.id))
    return _reviewed(f"Marked as not {person.name}.", answered)


@blueprint.post("/dismiss")
@allow("guard")
def dismiss() -> ResponseReturnValue:
    store = current_store()
    if forms.text("place") != "page":
        return _reviewed("Dismissed.", _answer(lambda event: reviews.dismiss(store, event, actor())))
    # "Dismiss the rest" expects that some of the page's visits have been answered.
    answered = reviews.answer_each(
        store, _chosen_events(), (), lambda one: reviews.dismiss(store, one, actor())
    )
    return done(f"{counted(len(answered.done), 'visit')} dismissed.", url_for(".queue"))


@blueprint.post("/undo")
@allow("guard")
def undo() -> ResponseReturnValue:
    answered = _answer(lambda event: reviews.undo(current_store(), event, actor()))
    pages = {"queue": url_for(".queue"), "history": url_for(".history")}
    event_page = url_for("events.explain", event=forms.optional("back_to", int) or answered.done[0])
    message = f"The review of {counted(len(answered.done), 'visit')} is undone.{_left_out(answered)}"
    return done(message, pages.get(forms.text("place"), event_page))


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
    require_visible(events_by_id(current_store(), events))
    return events


def _answer(answer: Callable[[int], object]) -> Answered:
    """Refuses if the answer could be given to none of the form's visits."""
    seen = request.form.getlist("seen", float)
    answered = reviews.answer_each(current_store(), _chosen_events(), seen, answer)
    if not answered.done:
        raise Refusal(next(iter(answered.left_out.values())))
    return answered


def _left_out(answered: Answered) -> str:
    causes = list(answered.left_out.values())
    return " " + sentence(f"{counted(len(causes), 'visit')} left out: {causes[0]}") if causes else ""


def _reviewed(message: str, answered: Answered) -> ResponseReturnValue:
    """In the queue the answer takes its card's place, so that no other card moves under the pointer."""
    message += _left_out(answered)
    if from_script() and forms.text("place") == "queue":
        return render_template("review/answer.html", message=message, reviews=answered.saved)
    return done(message, url_for("events.explain", event=answered.done[0]))
