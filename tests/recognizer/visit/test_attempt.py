from dataclasses import replace

import pytest
from faces import made_up
from hypothesis import given
from hypothesis import strategies as st
from sights import sight_of

from recognizer.liveness.judgement import LIVE_ABOVE
from recognizer.match.match import Match
from recognizer.visit.attempt import MOST_FRAMES_PER_TRY, RUN, TRIES, Attempt
from shared.access.hints import Hint
from shared.cues import Placement
from shared.reasons import Reason

PHOTO, UNKNOWN, BRIEF = Reason.SUSPECTED_PHOTO, Reason.UNKNOWN, Reason.TOO_BRIEF


def frame(person=1, liveness=1.0, face=None, score=0.9, tie=False, marked=False, dim=False, **scene):
    """`person` None is a face that matches nobody. `face` numbers the face that is really in view."""
    accepted = person is not None and not tie
    match = Match(person or 1, score if person else 0.2, 0.6, accepted, tie, marked=marked)
    if liveness is not None and liveness < 0.015:  # a print, with its sheet around the head
        scene.setdefault("placement", Placement.HIDDEN)
    description = replace(made_up(face or 1, liveness=liveness), poor_light=dim)
    return lambda at: sight_of(description, match, at, **scene)


def findings(frames, attempt=None, seconds_apart=0.1):
    attempt = attempt or Attempt()
    found = [attempt.observe(one(number * seconds_apart)) for number, one in enumerate(frames)]
    return [finding for finding in [*found, attempt.finish()] if finding]


def outcomes(frames, **options):
    return [finding.refusal or finding.liveness.outcome for finding in findings(frames, **options)]


def test_three_live_matching_frames_are_recognized_and_the_best_is_kept():
    (finding,) = findings([frame(score=0.7), frame(score=0.95), frame(score=0.8), frame()])
    assert (finding.refusal, finding.liveness.outcome, finding.frames) == (None, "live", 3)
    assert finding.best.match.score == 0.95


@pytest.mark.parametrize("count", [1, 2])
def test_fewer_frames_are_too_brief_however_good(count):
    assert outcomes([frame(score=1.0)] * count) == [BRIEF]


def test_an_attempt_with_no_frames_has_no_finding():
    assert Attempt().finish() is None


@pytest.mark.parametrize(
    ("seen", "refusal", "frames"),
    [
        ({"person": None}, UNKNOWN, 3),
        ({"tie": True}, Reason.TIE, 5),
        ({"tie": True, "marked": True}, Reason.MARKED_AS_ANOTHER, 5),
        ({"liveness": 0.01}, PHOTO, 3),
    ],
)
def test_a_refusal_comes_within_five_frames_and_a_plain_one_in_three(seen, refusal, frames):
    first = findings([frame(**seen)] * 10)[0]
    assert (first.refusal, first.frames) == (refusal, frames)


@pytest.mark.parametrize(
    ("seen", "hint"),
    [
        ({"placement": Placement.FOREIGN}, Hint.STAND_ALONE),
        ({"placement": Placement.HIDDEN}, Hint.STAND_ALONE),
        ({"placement": Placement.TOO_CLOSE}, Hint.STEP_BACK),
        ({"placement": Placement.TOO_FAR}, Hint.COME_CLOSER),
        ({"moves": "flat"}, Hint.MOVE),
        ({"moves": "still"}, Hint.MOVE),
        ({"liveness": 0.3}, Hint.STEP_BACK),
        ({"liveness": 0.6, "placement": Placement.BEFORE_PLAIN_WALL}, Hint.STEP_BACK),
        ({"liveness": 0.0, "placement": Placement.IN_SCENE}, Hint.STEP_BACK),
        ({"liveness": 0.02, "placement": Placement.NO_SCENE, "dim": True}, None),
        ({"liveness": 0.02, "dim": True}, Hint.MORE_LIGHT),
    ],
)
def test_one_cue_against_a_face_is_one_doubt_with_a_hint_and_no_accusation(seen, hint):
    (finding,) = findings([frame(**seen)] * 300)
    assert (finding.refusal, finding.liveness.outcome, finding.liveness.hint) == (None, "doubt", hint)
    assert finding.frames <= 17


@pytest.mark.parametrize("moves", ["flat", "still"])
def test_a_flat_face_with_its_own_background_is_a_photo(moves):
    assert set(outcomes([frame(placement=Placement.FOREIGN, moves=moves)] * 50)) == {PHOTO}
    assert outcomes([frame(placement=Placement.FOREIGN, moves=moves, dim=True)] * 50) == ["doubt"]
    assert set(outcomes([frame(liveness=0.0, placement=Placement.IN_SCENE, moves=moves)] * 50)) == {PHOTO}


def test_following_the_hint_ends_the_doubt():
    assert outcomes([frame(placement=Placement.TOO_CLOSE)] * 40 + [frame()] * 5) == ["doubt", "live"]
    assert outcomes([frame(moves="still")] * 40 + [frame()] * 5) == ["doubt", "live"]


def test_a_short_doubt_is_not_told_if_the_face_turns_out_live_but_is_if_it_leaves():
    hidden = [frame(placement=Placement.HIDDEN)] * 8
    assert (outcomes(hidden + [frame()] * 3), outcomes(hidden)) == (["live"], ["doubt"])


@pytest.mark.parametrize("placement", [Placement.NO_SCENE, Placement.SCENE_CHANGED, Placement.BADLY_LIT])
def test_without_the_scene_a_face_is_unjudged_at_once(placement):
    (finding,) = findings([frame(placement=placement)] * 10)
    assert (finding.liveness.outcome, finding.frames) == ("unjudged", RUN)


def test_a_photo_is_flagged_with_whether_it_shows_an_enrolled_person():
    enrolled, unknown = (findings([frame(person, liveness=0.0)] * 5)[0] for person in (1, None))
    assert (enrolled.refusal, enrolled.best.match.accepted) == (PHOTO, True)
    assert (unknown.refusal, unknown.best.match.accepted) == (PHOTO, False)


def test_a_photo_shown_for_the_last_second_is_still_flagged():
    assert outcomes([frame(None)] * 7 + [frame(liveness=0.0, face=2)] * 10) == [UNKNOWN, PHOTO]


def test_a_photo_that_fools_the_check_for_a_moment_is_not_let_in():
    photo, lucky = frame(liveness=0.0), frame(liveness=1.0)
    assert "live" not in outcomes([photo, lucky, lucky, photo] * 5)
    assert "live" not in outcomes([photo] * 5 + [lucky] * 4 + [photo] * 5)


def test_a_grey_picture_cannot_be_judged_and_is_never_called_a_photo():
    assert outcomes([frame(liveness=None, placement=Placement.FOREIGN, moves="still")] * 50) == ["unjudged"]
    assert set(outcomes([frame(None, liveness=None)] * 50)) == {UNKNOWN}


def test_one_grey_frame_in_the_run_means_that_liveness_was_not_judged():
    assert outcomes([frame(), frame(liveness=None), frame()]) == ["unjudged"]


def test_without_the_check_a_photo_is_recognized_but_not_as_live():
    (finding,) = findings([frame(liveness=0.0)] * 3, Attempt(check_liveness=False))
    assert (finding.refusal, finding.liveness) == (None, None)


def test_a_live_stranger_lends_nothing_to_the_photo_they_hold():
    stranger = frame(None, face=2)
    for photo in (frame(liveness=0.3), frame(moves="flat"), frame(placement=Placement.HIDDEN)):
        assert "live" not in outcomes(([stranger] * 3 + [photo] * 4) * 10)


def test_a_colleague_lends_no_movement_to_a_cut_out():
    assert "live" not in outcomes([frame(2, face=2)] * 2 + [frame(moves="flat")] * 30)


def test_a_video_lends_no_lasting_movement_to_a_cut_out():
    video, pause = frame(placement=Placement.HIDDEN), frame(placement=Placement.HIDDEN, moves="still")
    assert "live" not in outcomes([video] * 5 + [pause] * 3 + [frame(moves="still")] * 30)


def test_a_track_that_jumps_to_another_face_inherits_nothing():
    assert outcomes([frame(), frame(), frame(face=2), frame(face=2)]) == [BRIEF]
    assert outcomes([frame(1), frame(1), frame(2), frame(2)]) == [BRIEF]


def test_frames_far_apart_in_time_are_no_run():
    assert "live" not in outcomes([frame()] * 4, seconds_apart=10.1)


@pytest.mark.parametrize("rate", [5, 30])
def test_taking_off_sunglasses_after_five_seconds_helps_at_any_frame_rate(rate):
    frames = [frame(None, face=2)] * (5 * rate) + [frame()] * rate
    assert outcomes(frames, seconds_apart=1 / rate)[-1] == "live"


def test_a_stranger_who_stays_gets_few_tries_and_few_frames():
    attempt, stranger, looked_at, tries = Attempt(), frame(None), 0, 0
    for number in range(1000):
        looked_at += attempt.wants(number / 25)
        tries += attempt.observe(stranger(number / 25)) is not None
    assert (tries, attempt.exhausted) == (TRIES, True)
    assert looked_at < 40
    assert outcomes([frame()] * 5, attempt=attempt) == []


FRAMES = st.tuples(
    st.sampled_from([1, 1, 1, 2, None]),
    st.sampled_from([1.0, 0.9, 0.3, 0.0, None]),
    st.sampled_from([1, 1, 1, 2]),
    st.sampled_from([Placement.IN_SCENE] * 6 + list(Placement)),
)


@given(st.lists(st.tuples(FRAMES, st.integers(1, 4)), max_size=15))
def test_a_live_finding_always_rests_on_a_run_of_one_face_in_the_scene(stretches):
    attempt, seen = Attempt(), []
    for number, one in enumerate(one for one, count in stretches for _ in range(count)):
        seen += [one] * attempt.wants(number / 10)
        finding = attempt.observe(frame(*one[:3], placement=one[3])(number / 10))
        if finding and finding.refusal is None and finding.liveness.outcome == "live":
            people, looks, faces, placements = zip(*seen[-RUN:], strict=True)
            assert people == (finding.best.match.candidate,) * RUN
            assert len(set(faces)) == 1
            assert None not in looks
            assert finding.liveness.score > LIVE_ABOVE
            assert placements.count(Placement.IN_SCENE) + placements.count(Placement.BEFORE_PLAIN_WALL) >= 2


def test_a_doubt_cannot_be_tried_for_ever():
    assert outcomes([frame(liveness=0.3)] * TRIES * MOST_FRAMES_PER_TRY + [frame()] * 20) == ["doubt"]


def test_a_photo_that_stays_is_only_glanced_at_until_a_frame_looks_live():
    attempt = Attempt()
    for number in range(5):
        attempt.observe(frame(liveness=0.01)(number / 10))
    assert (attempt.wants(1.0), attempt.wants(1.1)) == (False, True)
    attempt.observe(frame(liveness=0.9)(1.1))
    assert attempt.wants(1.2)


@pytest.mark.parametrize(("score", "pause"), [(0.2, 0.85), (0.55, 0.25)])
def test_a_near_miss_is_looked_at_more_often_than_a_face_that_is_far_off(score, pause):
    attempt = Attempt()
    for _ in range(5):
        attempt.observe(sight_of(made_up(1), Match(1, score, 0.6, accepted=False), 0.0))
    assert attempt.pause(0.0) == pause


def test_a_face_that_staff_marked_does_not_get_in_on_later_frames():
    marked = frame(tie=True, marked=True)
    assert set(outcomes([marked] * RUN + [frame()] * 200)) == {Reason.MARKED_AS_ANOTHER}


@pytest.mark.parametrize(("marked_frames", "then"), [(RUN - 1, {}), (RUN, {"face": 2}), (RUN, {"person": 2})])
def test_a_mark_does_not_outlast_a_stray_frame_or_keep_out_someone_else(marked_frames, then):
    assert outcomes([frame(tie=True, marked=True)] * marked_frames + [frame(**then)] * 50)[-1] == "live"


def test_a_denial_names_the_mark_even_if_only_some_frames_met_it():
    [first, *_] = findings([frame(), frame(tie=True, marked=True)] * 2)
    assert (first.refusal, first.best.match.marked) == (Reason.MARKED_AS_ANOTHER, True)
