import re

import pytest
from dashboards import signed_in, words
from enrolled import enrol, visit
from sites import orl_face

from shared.reasons import Reason
from shared.store.log.reviews import reviews_of
from shared.store.people.samples import samples_of


def undo_form(page):
    """The fields of the page's first Undo."""
    form = re.search(r'<form method="post" action="/review/undo.*?</form>', page, re.DOTALL)[0]
    return {name: re.findall(rf'name="{name}" value="(.*?)"', form) for name in ("event", "seen", "place")}


@pytest.fixture
def colleague(app, store):
    return signed_in(app, store, "guard", "cleo")


@pytest.mark.parametrize("answer", ["dismiss", "reject", "confirm"])
def test_a_second_guards_answer_neither_replaces_nor_claims_to_replace_the_first(
    store, guard, colleague, answer
):
    ann = enrol(store, "Ann", 2)
    event = visit(store, orl_face(2, 7), candidate=ann.id)
    colleague.do("/review/confirm", event=event, person=ann.id, place="queue")
    first = reviews_of(store, [event])
    for path in f"/review/{answer}", "/review/undo":
        assert (
            "cleo has reviewed this meanwhile"
            in guard.refusal(path, event=event, person=ann.id, place="queue").lower()
        )
    assert reviews_of(store, [event]) == first


def test_undo_takes_back_only_what_that_click_saved(store, guard, colleague):
    ann = enrol(store, "Ann", 2)
    theirs, mine = (visit(store, orl_face(2, 7), candidate=ann.id) for _ in range(2))
    colleague.do("/review/confirm", event=theirs, person=ann.id)
    card = guard.do("/review/dismiss", event=[mine, theirs], place="queue")
    assert "Dismissed. 1 visit left out: cleo has reviewed this meanwhile" in words(card)
    assert "The review of 1 visit is undone" in guard.do("/review/undo", **undo_form(card))
    assert list(reviews_of(store, [mine, theirs])) == [theirs]
    assert "already been undone" in guard.refusal("/review/undo", **undo_form(card))

    colleague.do("/review/reject", event=mine, person=ann.id)
    assert "meanwhile" in guard.refusal("/review/undo", **undo_form(card))
    guard.do("/review/undo", **undo_form(guard.page(f"/events/{mine}")))  # now with the review in sight
    assert list(reviews_of(store, [mine, theirs])) == [theirs]


def test_dismiss_the_rest_counts_only_what_it_dismissed(store, guard, colleague):
    events = [visit(store, orl_face(38, photo)) for photo in (1, 2, 3)]
    colleague.do("/review/dismiss", event=events[0])
    assert "2 visits dismissed" in guard.do("/review/dismiss", event=events, place="page")


def test_a_denial_names_the_review_behind_it_and_one_click_undoes_all_of_that_review(store, guard, colleague):
    ann = enrol(store, "Ann", 2)
    hers = [visit(store, orl_face(2, photo), person=ann.id) for photo in (6, 7)]
    strangers = visit(store, orl_face(38, 1), candidate=ann.id)
    guard.do("/review/reject", event=hers, person=ann.id)
    colleague.do("/review/reject", event=strangers, person=ann.id)
    denial = visit(store, orl_face(2, 7), candidate=ann.id, reason=Reason.MARKED_AS_ANOTHER)

    assert "Marked by staff as not Ann" in guard.reads("/")
    page = guard.page(f"/events/{denial}")
    assert re.search("guard marked 2 visits as not Ann.*cleo marked 1 visit as not Ann", words(page))
    assert "The review of 2 visits is undone" in guard.do("/review/undo", **undo_form(page))
    assert [one.event for one in samples_of(store, ann.id) if one.origin == "rejected"] == [strangers]
