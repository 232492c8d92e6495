from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognizer.decide.modes import Proof, rule_on
from recognizer.decide.rules import AccessContext
from shared.access.schedules import Schedule, parse_hours
from shared.reasons import Reason, Result
from shared.store.people.people import Person
from shared.store.site.access import Group, Rule
from shared.store.site.doors import MODES, Door
from shared.wiring import Wiring

MONDAY_NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)
TODAY, DAY = MONDAY_NOON.date(), timedelta(days=1)
STAFF = Group(id=1, name="Staff")
ALWAYS = Rule(1, STAFF, 1)
DAYS = Rule(2, STAFF, 1, Schedule(name="Days", windows=parse_hours("mon-fri 08:00-18:00")))
NIGHTS = Rule(3, STAFF, 1, Schedule(name="Nights", windows=parse_hours("daily 22:00-06:00")))
REAL = Wiring(lock="gpio", address="17")
USUAL = AccessContext(Person(name="A"), Door(name="D", wiring=REAL), [ALWAYS], {}, False, MONDAY_NOON)
LIVE = Proof.FACE | Proof.LIVE

days = st.none() | st.dates(date(2027, 1, 2), date(2027, 1, 12))
seldom = st.sampled_from([False, False, False, True])
standings = st.builds(
    AccessContext,
    st.builds(Person, name=st.just("A"), declines_face=seldom, suspended=seldom, starts=days, ends=days),
    st.builds(
        Door,
        name=st.just("D"),
        mode=st.sampled_from(MODES),
        liveness_waived=seldom,
        wiring=st.sampled_from([REAL, Wiring()]),
    ),
    st.lists(st.sampled_from([ALWAYS, DAYS, NIGHTS]), max_size=3),
    st.dictionaries(days.filter(bool), st.just("Holiday"), max_size=3),
    seldom,
    st.integers(0, 7 * 1440).map(lambda minutes: MONDAY_NOON + timedelta(minutes=minutes)),
)
proofs = st.integers(0, 31).map(Proof)


def is_entitled(standing):
    """The rules, worked out another way."""
    person, now, holidays = standing.person, standing.moment, standing.holidays
    night_began = (now - timedelta(hours=6)).date()
    in_hours = {
        ALWAYS: True,
        DAYS: now.weekday() < 5 and 8 <= now.hour < 18 and now.date() not in holidays,
        NIGHTS: (now.hour >= 22 or now.hour < 6) and night_began not in holidays,
    }
    in_dates = (person.starts or date.min) <= now.date() <= (person.ends or date.max)
    return in_dates and not (person.suspended or standing.lockdown) and any(map(in_hours.get, standing.rules))


@settings(max_examples=600)
@given(standings, proofs)
def test_no_grant_without_entitlement_and_all_that_the_mode_asks(standing, proof):
    ruling, door = rule_on(proof, standing), standing.door
    if ruling.result is not Result.DENIED:
        assert is_entitled(standing)
        assert ruling.rule
    if ruling.result is Result.GRANTED and Proof.GUARD not in proof:
        factors = [one for one in (Proof.FACE, Proof.PIN, Proof.BADGE) if one in proof]
        assert len(factors) >= {"normal": 1, "face-and-code": 2, "guard": 9, "watch": 9}[door.mode]
        assert factors != [Proof.PIN] or standing.person.declines_face
        if factors == [Proof.FACE] and door.wiring.real_lock:
            assert Proof.LIVE in proof or door.liveness_waived
    assert door.mode != "watch" or ruling.result in (Result.DENIED, Result.RECOGNIZED)


@settings(max_examples=300)
@given(standings)
def test_whoever_is_entitled_gets_through_a_normal_door(standing):
    standing = replace(standing, door=USUAL.door)
    proof = Proof.BADGE if standing.person.declines_face else LIVE
    assert (rule_on(proof, standing).result is Result.GRANTED) == is_entitled(standing)


@pytest.mark.parametrize(
    ("changes", "reason", "rule"),
    [
        ({"lockdown": True}, Reason.LOCKDOWN, ""),
        ({"person": Person(name="A", suspended=True)}, Reason.SUSPENDED, ""),
        ({"person": Person(name="A", starts=TODAY + DAY)}, Reason.NOT_STARTED, "2027-01-05"),
        ({"person": Person(name="A", ends=TODAY - DAY)}, Reason.ENDED, "2027-01-03"),
        ({"person": Person(name="A", starts=TODAY, ends=TODAY)}, Reason.FACE, "Staff: any time"),
        ({"rules": []}, Reason.NO_RULE, "groups"),
        ({"rules": [NIGHTS]}, Reason.OUTSIDE_HOURS, "Staff: Nights"),
        ({"rules": [NIGHTS, DAYS], "holidays": {TODAY: "x"}}, Reason.HOLIDAY, "Staff: Days"),
        ({"rules": [NIGHTS, DAYS]}, Reason.FACE, "Staff: Days"),
    ],
)
def test_each_ruling_names_its_rule(changes, reason, rule):
    ruling = rule_on(LIVE, replace(USUAL, **changes))
    assert ruling.reason is reason
    assert rule in ruling.rule


@pytest.mark.parametrize(
    ("door", "expected"),
    [
        (Door(name="D", wiring=REAL), (Result.WAITING, Reason.LIVENESS_UNKNOWN)),
        (Door(name="D", wiring=REAL, liveness_waived=True), (Result.GRANTED, Reason.FACE_LIVENESS_WAIVED)),
        (Door(name="D"), (Result.GRANTED, Reason.FACE_WITHOUT_LIVENESS)),
    ],
)
def test_a_face_of_unknown_liveness_opens_no_real_lock_unless_waived(door, expected):
    assert rule_on(Proof.FACE, replace(USUAL, door=door))[:2] == expected
