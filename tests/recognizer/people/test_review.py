from dataclasses import replace

import pytest
from enrolled import enrol, visit
from sites import orl_face

from recognizer.people import review
from shared.errors import Refusal
from shared.operations.people import add_person
from shared.operations.reviews import answer_each, dismiss, undo
from shared.reasons import Reason
from shared.store.log import reviews
from shared.store.people import samples
from shared.store.people.people import Person


def labels(store, person):
    return [(one.origin, one.event) for one in samples.samples_of(store, person.id) if one.event]


def queued(store, before=None):
    return [[event.id for event in case.visits] for case in review.review_queue(store, before).cases]


@pytest.fixture
def ann(store):
    return enrol(store, "Ann", 2)


def test_the_queue_holds_denied_and_borderline_visits_with_each_face_together(store, ann):
    first = visit(store, orl_face(38, 1))
    other = visit(store, orl_face(6, 1))
    clear = visit(store, orl_face(2, 7), person=ann.id)
    borderline = visit(store, orl_face(2, 7), person=ann.id, score=0.905)
    visit(store)
    again = visit(store, orl_face(38, 1))
    assert queued(store) == [[again, first], [borderline], [other]]
    assert [event.id for event in reviews.unconfirmed_grants(store)] == [borderline, clear]


def test_pages_leave_out_no_visit(store, monkeypatch):
    monkeypatch.setattr(review, "VISITS_PER_PAGE", 2)
    first, second, third = (visit(store, orl_face(38, 1)) for _ in range(3))
    assert (queued(store), review.review_queue(store).next_before) == ([[third, second]], second)
    assert (queued(store, second), review.review_queue(store, second).next_before) == ([[first]], None)


def test_a_confirmed_visit_becomes_a_sample_until_it_is_undone(store, ann):
    event = visit(store, orl_face(2, 7))
    assert review.confirm(store, event, ann.id, "guard")
    review.confirm(store, event, ann.id, "guard")
    assert (labels(store, ann), queued(store)) == ([("confirmed", event)], [])
    undo(store, event, "guard")
    assert (labels(store, ann), queued(store)) == ([], [[event]])


def test_a_wrong_name_is_a_counter_example_beside_the_right_one(store, ann):
    bea = enrol(store, "Bea", 6)
    event = visit(store, orl_face(6, 8), person=ann.id)
    review.reject(store, event, "guard")
    review.confirm(store, event, bea.id, "guard")
    assert (labels(store, ann), labels(store, bea)) == ([("rejected", event)], [("confirmed", event)])
    assert reviews.reviews_of(store, [event])[event].person == bea.id


@pytest.mark.parametrize("sign", [{"reason": Reason.SUSPECTED_PHOTO}, {"liveness": 0.01}])
def test_nothing_is_learned_from_a_suspected_photo(store, ann, sign):
    event = visit(store, orl_face(2, 7), candidate=ann.id, **sign)
    with pytest.raises(Refusal, match="photo held up"):
        review.confirm(store, event, ann.id, "guard")
    with pytest.raises(Refusal, match="photo held up"):
        review.enrol_from_capture(store, event, ann, [], "administrator")
    review.reject(store, event, "guard")
    assert labels(store, ann) == []


def test_a_poor_picture_is_labelled_but_not_learned_from(store, ann):
    photo = orl_face(2, 7)
    event = visit(store, replace(photo, description=replace(photo.description, width=20)))
    assert not review.confirm(store, event, ann.id, "guard")
    assert (labels(store, ann), queued(store)) == ([], [])


def test_a_face_is_compared_with_enrolment_photos_only_so_that_labels_cannot_drift(store, ann):
    stranger = orl_face(38, 1)
    for _ in range(6):
        wrong = samples.StoredSample(
            person=ann.id,
            origin="confirmed",
            taken_at=0,
            features="built-in",
            description=stranger.description.to_bytes(),
        )
        samples.add_sample(store, wrong, b"crop", "test")
    with pytest.raises(Refusal, match="quite unlike"):
        review.confirm(store, visit(store, stranger), ann.id, "guard")


def test_a_guard_cannot_give_a_face_to_someone_who_has_none(store):
    bea = add_person(store, Person(name="Bea", consent="form"), None, "test")
    with pytest.raises(Refusal, match="no enrolment photo"):
        review.confirm(store, visit(store, orl_face(38, 1)), bea.id, "guard")


def test_a_batch_confirms_what_it_can_and_explains_the_rest(store, ann):
    granted, unknown = visit(store, orl_face(2, 7), person=ann.id), visit(store, orl_face(38, 1))
    answered = answer_each(
        store, [granted, unknown, 999], (), lambda one: review.confirm_grant(store, one, "guard")
    )
    assert (answered.done, list(answered.left_out)) == ([granted], [unknown, 999])
    assert labels(store, ann) == [("confirmed", granted)]
    answer_each(store, [unknown, granted], (), lambda one: dismiss(store, one, "guard"))
    verdicts = {event: one.verdict for event, one in reviews.reviews_of(store, [granted, unknown]).items()}
    assert verdicts == {granted: "confirmed", unknown: "dismissed"}


def test_enrolling_from_a_capture_takes_consent_and_a_group(store, ann):
    event, bea = visit(store, orl_face(38, 1)), Person(name="Bea", consent="form")
    with pytest.raises(Refusal, match="group"):
        review.enrol_from_capture(store, event, bea, [], "administrator")
    with pytest.raises(Refusal, match="consent"):
        review.enrol_from_capture(store, event, Person(name="Bea"), [1], "administrator")
    assert review.enrol_from_capture(store, event, bea, [1], "administrator").added == 1
    with pytest.raises(Refusal, match="was enrolled from this picture"):
        undo(store, event, "guard")
