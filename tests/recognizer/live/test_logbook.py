from msgspec.structs import replace
from sites import KNOWN, STRANGER, orl_face

from recognizer.live.logbook import ALARM_REPEAT_SECONDS, REPEAT_SECONDS, Logbook
from shared.home import Home
from shared.reasons import Reason, Result
from shared.store.log.notices import notice
from shared.store.opening import open_store


def denial(reason):
    return replace(notice(1, reason), result=Result.DENIED)


def test_an_open_alarm_takes_its_repeats_but_not_a_later_one_or_another_persons(tmp_path):
    photo = replace(denial(Reason.SUSPECTED_PHOTO), alarm=True, person=1)
    moments = [0, 0.9 * ALARM_REPEAT_SECONDS, 1.8 * ALARM_REPEAT_SECONDS, 3 * ALARM_REPEAT_SECONDS]
    with open_store(Home(tmp_path)) as store:
        logbook = Logbook(store)
        assert [logbook.note(replace(photo, at=float(at))).id for at in moments] == [1, 1, 1, 2]
        assert logbook.note(replace(photo, at=moments[-1], person=2)).id == 3


def test_only_the_same_face_soon_after_repeats_a_denial(tmp_path):
    visits = [(0.0, STRANGER), (5.0, KNOWN), (9.0, STRANGER), (10 + REPEAT_SECONDS, STRANGER)]
    with open_store(Home(tmp_path)) as store:
        logbook, unknown = Logbook(store), denial(Reason.UNKNOWN)
        noted = [
            logbook.note(replace(unknown, at=at), None, orl_face(*who).description) for at, who in visits
        ]
    assert [event.id for event in noted] == [1, 2, 1, 3]


def test_a_denial_logged_without_a_face_does_not_swallow_the_next_strangers(tmp_path):
    with open_store(Home(tmp_path)) as store:
        logbook, unknown = Logbook(store), denial(Reason.UNKNOWN)
        noted = [logbook.note(unknown), logbook.note(unknown, None, orl_face(*STRANGER).description)]
    assert [event.id for event in noted] == [1, 2]
