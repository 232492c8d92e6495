from dataclasses import replace
from statistics import fmean

import pytest
from faces import made_up
from hypothesis import given
from hypothesis import strategies as st

from recognizer.match.match import Match
from recognizer.visit.attempt import LIVE_ABOVE, MOST_FRAMES_PER_TRY, RUN, TRIES, Attempt


def frame(person=1, liveness=1.0, face=None, score=0.9, tie=False):
    """`person` None is a face that matches nobody. `face` numbers the face that is really in view."""
    accepted = person is not None and not tie
    match = Match(person or 1, score if person else 0.2, 0.6, accepted, tie)
    return made_up(face or 1, liveness=liveness), match


def findings(frames, visit=None, seconds_apart=0.1):
    visit = visit or Attempt()
    found = [visit.observe(*one, number * seconds_apart) for number, one in enumerate(frames)]
    return [finding for finding in [*found, visit.finish()] if finding]


def outcomes(frames, **options):
    return [finding.outcome for finding in findings(frames, **options)]


def test_three_live_matching_frames_are_recognized_and_the_best_is_kept():
    (finding,) = findings([frame(score=0.7), frame(score=0.95), frame(score=0.8), frame()])
    assert (finding.outcome, finding.frames, finding.best_frame) == ("recognized", 3, 1)
    assert finding.liveness_judged
    assert finding.match.score == 0.95


@pytest.mark.parametrize("count", [1, 2])
def test_fewer_frames_are_too_brief_however_good(count):
    assert outcomes([frame(score=1.0)] * count) == ["too brief"]


def test_a_visit_with_no_frames_has_no_finding():
    assert Attempt().finish() is None


@pytest.mark.parametrize(
    ("seen", "outcome", "frames"),
    [({"person": None}, "unknown", 3), ({"tie": True}, "tie", 5), ({"liveness": 0.01}, "suspected photo", 3)],
)
def test_a_refusal_comes_within_five_frames_and_a_plain_one_in_three(seen, outcome, frames):
    first = findings([frame(**seen)] * 10)[0]
    assert (first.outcome, first.frames) == (outcome, frames)


def test_a_photo_is_flagged_with_whether_it_shows_an_enrolled_person():
    enrolled, unknown = (findings([frame(person, liveness=0.0)] * 5)[0] for person in (1, None))
    assert (enrolled.outcome, enrolled.match.accepted) == ("suspected photo", True)
    assert (unknown.outcome, unknown.match.accepted) == ("suspected photo", False)


def test_a_photo_shown_for_the_last_second_is_still_flagged():
    assert outcomes([frame(None)] * 7 + [frame(liveness=0.0, face=2)] * 10) == ["unknown", "suspected photo"]


def test_a_photo_that_fools_the_check_for_a_moment_is_not_let_in():
    photo, lucky = frame(liveness=0.0), frame(liveness=1.0)
    assert "recognized" not in outcomes([photo, lucky, lucky, photo] * 5)
    assert "recognized" not in outcomes([photo] * 5 + [lucky] * 4 + [photo] * 5)


def test_a_grey_picture_cannot_be_judged_and_is_never_called_a_photo():
    (finding,) = findings([frame(liveness=None)] * 5)
    assert (finding.outcome, finding.liveness_judged, finding.liveness) == ("recognized", False, None)
    assert set(outcomes([frame(None, liveness=None)] * 50)) == {"unknown"}


def test_one_grey_frame_in_the_run_means_that_liveness_was_not_judged():
    assert not findings([frame(), frame(liveness=None), frame()])[0].liveness_judged


def test_without_the_check_a_photo_is_recognized_but_not_as_live():
    (finding,) = findings([frame(liveness=0.0)] * 3, Attempt(check_liveness=False))
    assert (finding.outcome, finding.liveness_judged) == ("recognized", False)


def test_a_live_stranger_lends_no_liveness_to_the_photo_they_hold():
    stranger, photo = frame(None, face=2), frame(liveness=0.3)
    assert "recognized" not in outcomes(([stranger] * 3 + [photo] * 3) * 10)


def test_a_track_that_jumps_to_another_face_inherits_nothing():
    assert outcomes([frame(), frame(), frame(face=2), frame(face=2)]) == ["too brief"]
    assert outcomes([frame(1), frame(1), frame(2), frame(2)]) == ["too brief"]


def test_frames_far_apart_in_time_are_no_run():
    assert "recognized" not in outcomes([frame()] * 4, seconds_apart=10)


@pytest.mark.parametrize("rate", [5, 30])
def test_taking_off_sunglasses_after_five_seconds_helps_at_any_frame_rate(rate):
    frames = [frame(None, face=2)] * (5 * rate) + [frame()] * rate
    assert outcomes(frames, seconds_apart=1 / rate)[-1] == "recognized"


def test_a_stranger_who_stays_gets_few_tries_and_few_frames():
    visit, looked_at, tries = Attempt(), 0, 0
    for number in range(1000):
        looked_at += visit.wants(number / 25)
        tries += visit.observe(*frame(None), number / 25) is not None
    assert (tries, visit.exhausted) == (TRIES, True)
    assert looked_at < 40
    assert outcomes([frame()] * 5, visit=visit) == []


FRAMES = st.tuples(
    st.sampled_from([1, 1, 1, 2, None]),
    st.sampled_from([1.0, 0.9, 0.5, 0.0, None]),
    st.sampled_from([1, 1, 1, 2]),
)


@given(st.lists(st.tuples(FRAMES, st.integers(1, 4)), max_size=30))
def test_recognition_always_rests_on_a_run_of_one_live_face(stretches):
    seen = [one for one, count in stretches for _ in range(count)]
    for finding in findings([frame(*one) for one in seen]):
        if finding.outcome == "recognized":
            people, _, faces = zip(*seen[finding.frames - RUN : finding.frames], strict=True)
            assert people == (finding.match.candidate,) * RUN
            assert len(set(faces)) == 1
            assert not finding.liveness_judged or finding.liveness > LIVE_ABOVE


def test_doubtful_liveness_cannot_be_tried_for_ever():
    face, match = frame()
    found = findings([(replace(face, liveness=0.5), match)] * 500)
    assert found[-1].frames <= TRIES * MOST_FRAMES_PER_TRY
    assert {finding.outcome for finding in found} == {"suspected photo"}
    assert fmean(finding.liveness for finding in found) == 0.5


def test_a_photo_that_stays_is_only_glanced_at_until_a_frame_looks_live():
    visit = Attempt()
    for number in range(5):
        visit.observe(*frame(liveness=0.01), number / 10)
    assert (visit.wants(1.0), visit.wants(1.1)) == (False, True)
    visit.observe(*frame(liveness=0.9), 1.1)
    assert visit.wants(1.2)


@pytest.mark.parametrize(("score", "pause"), [(0.2, 0.85), (0.55, 0.25)])
def test_a_near_miss_is_looked_at_more_often_than_a_face_that_is_far_off(score, pause):
    visit = Attempt()
    for _ in range(5):
        visit.observe(made_up(1), Match(1, score, 0.6, accepted=False), 0.0)
    assert visit.pause(0.0) == pause
