import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sights import sight_of

from recognizer.describe.description import Description
from recognizer.match.match import Match
from recognizer.visit.throttle import (
    LONGEST_DELAY_OF_A_FACE,
    LONGEST_DELAY_OF_ANYONE,
    MEMORY_SECONDS,
    Throttle,
)
from recognizer.visit.visit import RECOGNITIONS, Visit
from shared.cues import Placement
from shared.reasons import Reason

ANNE, BEN, STRANGER, ANNE_IN_SUNGLASSES, PRINT_OF_ANNE = "anne", "ben", "stranger", "sunglasses", "print"
ANNE_IN_DOUBT = "doubt"
LOOKS = {  # whose face it is, whom it matches, and its liveness
    ANNE: (1, 1, 0.99),
    BEN: (2, 2, 0.99),
    STRANGER: (3, None, 0.99),
    ANNE_IN_SUNGLASSES: (1, None, 0.99),
    PRINT_OF_ANNE: (1, 1, 0.01),
    ANNE_IN_DOUBT: (1, 1, 0.3),
}


def face(number, liveness=0.99):
    features = np.random.default_rng(number).normal(size=904).astype(np.float32)
    return Description(
        "learned", features[:26], features, features[:128], np.zeros((68, 2)), 0, 1, 1, 100, liveness
    )


def sight(look, at):
    number, person, liveness = LOOKS[look]
    match = Match(person or 1, 0.9 if person else 0.1, 0.5, accepted=bool(person))
    return sight_of(
        face(number, liveness), match, at, Placement.HIDDEN if look == PRINT_OF_ANNE else Placement.IN_SCENE
    )


def outcome_of(conclusion):
    return conclusion.refusal or (conclusion.best.match.candidate if conclusion.live else "doubt")


def play(*scenes, delay=0.0, relock=3.0, real_lock=True):
    """Shows each (look, seconds) at ten frames a second, as a camera that heeds the pauses would."""
    track, told, now, next_frame = Visit(lambda *_: delay), [], 0.0, 0.0
    for look, seconds in scenes:
        for _ in range(round(seconds * 10)):
            now += 0.1
            if now < next_frame:
                continue
            if conclusion := track.observe(sight(look, now)):
                told.append((outcome_of(conclusion), round(now, 1)))
                if conclusion.refusal is None:
                    waiting = real_lock and not conclusion.live
                    track.rearm_at(now + (30 if waiting else relock), waiting)
            next_frame = now + track.pause(now)
    return told + [(outcome_of(conclusion), math.inf) for conclusion in [track.end()] if conclusion]


def outcomes(*scenes, **options):
    return [outcome for outcome, _ in play(*scenes, **options)]


def test_a_stranger_who_stands_for_an_hour_is_one_denial_told_within_seconds():
    [(outcome, at)] = play((STRANGER, 3600))
    assert (outcome, at < 4) == (Reason.UNKNOWN, True)


def test_someone_too_slow_to_the_handle_gets_in_again_but_cannot_hold_the_door_open():
    told = play((ANNE, 3600))
    assert [outcome for outcome, _ in told] == [1] * RECOGNITIONS
    assert 3 <= told[1][1] - told[0][1] < 4.5


def test_walking_in_just_as_the_door_rearms_is_no_denial():
    assert {tuple(outcomes((ANNE, seconds / 10))) for seconds in range(30, 50)} == {(1,), (1, 1)}


def test_taking_off_sunglasses_helps_without_walking_away():
    assert outcomes((ANNE_IN_SUNGLASSES, 5), (ANNE, 2)) == [Reason.UNKNOWN, 1]


def test_a_poor_first_moment_is_not_logged_as_a_denial():
    assert outcomes((ANNE_IN_SUNGLASSES, 1), (ANNE, 2)) == [1]


def test_the_next_in_a_queue_is_judged_anew_even_on_the_same_track():
    assert outcomes((STRANGER, 30), (ANNE, 2.5), (BEN, 2.5)) == [Reason.UNKNOWN, 1, 2]
    assert outcomes((ANNE, 1), (STRANGER, 6)) == [1, Reason.UNKNOWN]


def test_a_photo_held_up_after_a_denial_is_told_too():
    assert outcomes((STRANGER, 3), (PRINT_OF_ANNE, 30)) == [Reason.UNKNOWN, Reason.SUSPECTED_PHOTO]


def test_a_clear_photo_is_told_as_soon_as_its_first_try_fails():
    assert play((PRINT_OF_ANNE, 30)) == [(Reason.SUSPECTED_PHOTO, 0.3)]


def test_changing_faces_on_one_track_does_not_hide_failures_from_the_throttle():
    assert outcomes(*[(STRANGER, 15), (ANNE_IN_SUNGLASSES, 15)] * 2) == [Reason.UNKNOWN] * 4


def test_a_face_in_doubt_is_watched_while_it_waits_and_can_still_get_in():
    assert outcomes((ANNE_IN_DOUBT, 4), (ANNE, 2)) == ["doubt", 1]
    assert outcomes((ANNE_IN_DOUBT, 3600)) == ["doubt"] * RECOGNITIONS


def test_a_face_that_was_let_in_despite_a_doubt_is_not_let_in_again_during_that_unlock():
    assert outcomes((ANNE_IN_DOUBT, 2), (ANNE, 2), real_lock=False) == ["doubt"]


def test_a_face_in_doubt_that_turns_away_is_no_stranger():
    assert outcomes((ANNE_IN_DOUBT, 2), (ANNE_IN_SUNGLASSES, 6)) == ["doubt"]


def test_a_slowed_visit_waits_and_then_counts():
    [(person, at)] = play((ANNE, 7), delay=5)
    assert (person, at > 5) == (1, True)
    assert outcomes((ANNE, 3), delay=5) == [Reason.SLOWED]


@given(st.lists(st.tuples(st.sampled_from(list(LOOKS)), st.sampled_from([0.1, 0.2, 1, 6])), max_size=8))
def test_only_people_who_were_there_in_the_flesh_are_recognized(scenes):
    told = outcomes(*scenes)
    for look, person in ((ANNE, 1), (BEN, 2)):
        live_frames = sum(round(seconds * 10) for shown, seconds in scenes if shown in (look, ANNE_IN_DOUBT))
        assert told.count(person) <= (RECOGNITIONS if live_frames >= 3 else 0)


def test_a_thousand_tries_slow_the_stranger_much_and_the_others_little():
    throttle = Throttle()
    assert throttle.delay(face(3), 0) == 0
    for second in range(1000):
        throttle.failed(face(3), second)
    assert throttle.delay(face(3), 1000) == LONGEST_DELAY_OF_A_FACE
    assert throttle.delay(face(1), 1000) == LONGEST_DELAY_OF_ANYONE
    throttle.granted(1003)
    assert (throttle.delay(face(3), 1004), throttle.delay(face(2), 1004)) == (LONGEST_DELAY_OF_A_FACE, 0)
    assert throttle.delay(face(3), 1001 + MEMORY_SECONDS) == 0
