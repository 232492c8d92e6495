import time

from enrolled import DAY, enrol, visit
from sites import orl_face

from recognizer.people import review
from shared.operations.settings import change_site
from shared.store.maintenance import expiry
from shared.store.maintenance.expiry import expire
from shared.store.maintenance.verification import log_faults
from shared.store.people import samples


def pictures(store):
    return store.column("SELECT event FROM captures ORDER BY event")


def test_strangers_pictures_go_first_then_pictures_then_events(store):
    enrol(store, "Ann", 2)
    face = orl_face(38, 1)
    visit(store, face, days_ago=366, alarm=True)
    visit(store, face, days_ago=31, person=1)
    known = visit(store, face, days_ago=29, person=1)
    visit(store, face, days_ago=8)
    stranger = visit(store, face, days_ago=6)
    assert expire(store) == expiry.Expired(pictures=3, labels=0, events=1, audit_rows=0)
    assert pictures(store) == [known, stranger]
    assert store.column("SELECT id FROM events ORDER BY id") == [2, 3, 4, 5]
    assert list(log_faults(store)) == []


def test_a_crowd_of_strangers_pushes_out_only_strangers(store, monkeypatch):
    monkeypatch.setattr(expiry, "MOST_PICTURES", 2)
    enrol(store, "Ann", 2)
    known = visit(store, orl_face(2, 1), person=1)
    crowd = [visit(store, orl_face(38, 1)) for _ in range(5)]
    expire(store)
    assert pictures(store) == [known, *crowd[-2:]]


def test_reviewed_captures_are_bounded_and_enrolment_photos_stay(store, monkeypatch):
    monkeypatch.setattr(expiry, "MOST_LABELS_EACH", 1)
    ann = enrol(store, "Ann", 2, [1])
    older, newer = (visit(store, orl_face(2, 7), person=ann.id, days_ago=days) for days in (50, 40))
    for event in older, newer:
        review.confirm_grant(store, event, "guard")
    review.reject(store, visit(store, orl_face(38, 1), person=ann.id, days_ago=31), "guard")
    expire(store)
    assert [sample.event for sample in samples.samples_of(store, ann.id)] == [None, newer]


def test_the_whole_log_can_expire_in_steps_and_go_on(store, monkeypatch):
    monkeypatch.setattr(expiry, "_ROWS_AT_ONCE", 3)
    for days in (0, -5000, 0, 0, 0):  # one from a clock that ran ahead
        visit(store, days_ago=days)
    assert expire(store, time.time() + 400 * DAY).events == 5
    assert visit(store) == 6
    assert list(log_faults(store)) == []


def test_a_row_made_to_look_old_leaves_a_trace_when_it_expires(store):
    visit(store)
    store.execute("UPDATE events SET at = 0")
    expire(store)
    assert "row 1 was changed" in next(log_faults(store))


def test_movements_and_the_audit_trail_have_periods_of_their_own(store):
    visit(store)
    change_site(store, "test", keep_events_days=30, keep_audit_days=730)
    after_a_month, after_two_years = (expire(store, time.time() + days * DAY) for days in (31, 731))
    assert (after_a_month.events, after_a_month.audit_rows) == (1, 0)
    assert after_two_years.audit_rows > 0
    assert list(log_faults(store)) == []


def test_a_site_can_keep_no_pictures_of_enrolled_people(store):
    ann = enrol(store, "Ann", 2)
    visit(store, orl_face(2, 7), person=ann.id)
    change_site(store, "test", keep_pictures_days="0")
    visit(store, orl_face(2, 8), person=ann.id)
    missed, stranger = (visit(store, face, candidate=ann.id) for face in (orl_face(2, 9), orl_face(38, 1)))
    assert pictures(store) == [1, missed, stranger]
    review.confirm(store, missed, ann.id, "guard")
    review.reject(store, stranger, "guard")
    assert expire(store).labels == 0
    assert pictures(store) == [stranger]


def test_a_picture_from_a_clock_that_ran_ahead_still_expires(store):
    visit(store, orl_face(38, 1), days_ago=-400)
    assert [expire(store, time.time() + days * DAY).pictures for days in (0, 8)] == [0, 1]
