from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from shared.access.modes import Proof, best_ruling, face_proof, rule_on, rule_on_staff
from shared.access.rules import MODES, AccessContext, DoorPolicy, Group, PersonStatus, Rule
from shared.access.schedules import Schedule, parse_hours
from shared.access.validity import end_of, start_of
from shared.reasons import Reason, Result

MONDAY_NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)
TODAY, DAY, MINUTE = MONDAY_NOON.date(), timedelta(days=1), timedelta(minutes=1)
NOON = MONDAY_NOON.replace(tzinfo=None)
STAFF = Group(id=1, name="Staff")
ALWAYS = Rule(1, STAFF, 1)
DAYS = Rule(2, STAFF, 1, Schedule(name="Days", windows=parse_hours("mon-fri 08:00-18:00")))
NIGHTS = Rule(3, STAFF, 1, Schedule(name="Nights", windows=parse_hours("daily 22:00-06:00")))
ENROLLED, NO_PHOTO, DECLINER = PersonStatus(has_face=True), PersonStatus(), PersonStatus(declines_face=True)
USUAL = AccessContext(
    status=ENROLLED,
    door=DoorPolicy(),
    rules=[ALWAYS],
    holidays=frozenset(),
    lockdown=False,
    moment=MONDAY_NOON,
)
LIVE, PIN, BADGE = face_proof(live=True), Proof.PIN, Proof.BADGE

days = st.dates(date(2027, 1, 2), date(2027, 1, 12))
seldom = st.sampled_from([False, False, False, True])
moments = st.integers(0, 7 * 1440).map(lambda minutes: MONDAY_NOON + minutes * MINUTE)
contexts = st.builds(
    AccessContext,
    status=st.builds(
        replace,
        st.sampled_from([ENROLLED, ENROLLED, NO_PHOTO, DECLINER]),
        suspended=seldom,
        starts=st.none() | days.map(start_of),
        ends=st.none() | days.map(end_of),
    ),
    door=st.builds(DoorPolicy, mode=st.sampled_from(MODES), liveness_waived=seldom, real_lock=st.booleans()),
    rules=st.lists(st.sampled_from([ALWAYS, DAYS, NIGHTS]), max_size=3),
    holidays=st.frozensets(days, max_size=3),
    lockdown=seldom,
    moment=moments,
    doubted_since=st.none(),
)
proofs = st.integers(0, 63).map(Proof)


def is_entitled(context):
    """The rules, worked out another way."""
    person, now, holidays = context.status, context.moment, context.holidays
    night_began = (now - timedelta(hours=6)).date()
    in_hours = {
        ALWAYS: True,
        DAYS: now.weekday() < 5 and 8 <= now.hour < 18 and now.date() not in holidays,
        NIGHTS: (now.hour >= 22 or now.hour < 6) and night_began not in holidays,
    }
    today = now.date()
    in_dates = (person.starts or now).date() <= today <= (person.ends or now).date()
    return in_dates and not (person.suspended or context.lockdown) and any(map(in_hours.get, context.rules))


@settings(max_examples=400)
@given(contexts, proofs)
def test_no_grant_without_entitlement_and_all_that_the_mode_asks(context, proof):
    ruling, door = rule_on(proof, context), context.door
    if ruling.result is not Result.DENIED:
        assert is_entitled(context)
        assert ruling.rule
        assert context.status.has_face or Proof.FACE not in proof
    if ruling.result is Result.GRANTED and Proof.GUARD not in proof:
        factors = [one for one in (Proof.FACE, PIN, BADGE) if one in proof]
        assert len(factors) >= {"normal": 1, "face-and-code": 2, "guard": 9, "watch": 9}[door.mode]
        assert factors != [PIN] or context.status.declines_face
        if factors == [Proof.FACE] and door.real_lock:
            assert Proof.LIVE in proof or door.liveness_waived
    assert door.mode != "watch" or ruling.result in (Result.DENIED, Result.RECOGNIZED)


@settings(max_examples=200)
@given(contexts)
def test_whoever_is_entitled_gets_through_a_normal_door(context):
    proof = LIVE if context.status.has_face else BADGE
    assert (rule_on(proof, replace(context, door=USUAL.door)).result is Result.GRANTED) == is_entitled(
        context
    )


@settings(max_examples=200)
@given(contexts, moments, moments)
def test_a_doubted_clock_admits_only_those_whom_the_true_time_would(context, one, other):
    trusted, true = sorted([one, other])
    if rule_on(BADGE, replace(context, doubted_since=trusted)).result is not Result.DENIED:
        assert is_entitled(replace(context, moment=true))


def status(**fields):
    return {"status": replace(ENROLLED, **fields)}


DOUBTED = {"doubted_since": MONDAY_NOON - DAY}


@pytest.mark.parametrize(
    ("changes", "reason", "rule"),
    [
        ({"lockdown": True}, Reason.LOCKDOWN, ""),
        ({"status": NO_PHOTO}, Reason.UNKNOWN, ""),
        (status(suspended=True), Reason.SUSPENDED, ""),
        (status(starts=start_of(TODAY + DAY)), Reason.NOT_STARTED, "Access starts on 2027-01-05"),
        (status(starts=NOON + MINUTE), Reason.NOT_STARTED, "Access starts on 2027-01-04 12:01"),
        (status(ends=end_of(TODAY - DAY)), Reason.ENDED, "Access ended on 2027-01-03"),
        (status(ends=NOON), Reason.ENDED, "Access ended on 2027-01-04 12:00"),
        (status(starts=NOON, ends=NOON + MINUTE), Reason.FACE, "Staff: any time"),
        ({"rules": []}, Reason.NO_RULE, "None of this person's groups may use this door"),
        ({"rules": [NIGHTS, NIGHTS]}, Reason.OUTSIDE_HOURS, "Staff: Nights; Staff: Nights"),
        (
            {"rules": [NIGHTS, DAYS], "holidays": {TODAY}},
            Reason.HOLIDAY,
            "Staff: Days, which is closed on holidays",
        ),
        ({"rules": [NIGHTS, DAYS]}, Reason.FACE, "Staff: Days"),
        (
            DOUBTED | status(starts=NOON - 2 * DAY) | {"rules": [DAYS, ALWAYS]},
            Reason.FACE,
            "Staff: any time",
        ),
        (DOUBTED | status(starts=NOON), Reason.CLOCK_DOUBTED, "Access depends on the date"),
        (DOUBTED | status(ends=NOON + DAY), Reason.CLOCK_DOUBTED, "Access depends on the date"),
        (DOUBTED | {"rules": [DAYS]}, Reason.CLOCK_DOUBTED, "Access depends on the time of day"),
    ],
)
def test_each_ruling_names_its_rule(changes, reason, rule):
    assert rule_on(LIVE, replace(USUAL, **changes))[1:] == (reason, rule)


@pytest.mark.parametrize(
    ("door", "doubted", "expected"),
    [
        (DoorPolicy(), False, (Result.WAITING, Reason.LIVENESS_UNKNOWN)),
        (DoorPolicy(), True, (Result.WAITING, Reason.LIVENESS_UNKNOWN)),
        (DoorPolicy(liveness_waived=True), False, (Result.GRANTED, Reason.FACE_LIVENESS_WAIVED)),
        (DoorPolicy(real_lock=False), False, (Result.GRANTED, Reason.FACE_WITHOUT_LIVENESS)),
        (DoorPolicy(real_lock=False), True, (Result.WAITING, Reason.LIVENESS_UNKNOWN)),
    ],
)
def test_a_face_without_evidence_of_life_opens_no_real_lock_unless_waived(door, doubted, expected):
    assert rule_on(face_proof(False, doubted), replace(USUAL, door=door))[:2] == expected


@pytest.mark.parametrize(
    ("mode", "person", "proof", "reason"),
    [
        ("normal", ENROLLED, BADGE, Reason.BADGE),
        ("normal", ENROLLED, PIN, Reason.WRONG_PIN),
        ("normal", NO_PHOTO, PIN, Reason.WRONG_PIN),
        ("normal", DECLINER, PIN, Reason.PIN),
        ("normal", ENROLLED, Proof.FACE | PIN, Reason.FACE_AND_CODE),
        ("face-and-code", ENROLLED, LIVE, Reason.CODE_NEEDED),
        ("face-and-code", ENROLLED, BADGE | PIN, Reason.FACE_NEEDED),
        ("face-and-code", ENROLLED, Proof.FACE | BADGE, Reason.FACE_AND_CODE),
        ("face-and-code", DECLINER, PIN, Reason.WRONG_PIN),
        ("face-and-code", NO_PHOTO, BADGE, Reason.PIN_NEEDED),
        ("face-and-code", NO_PHOTO, BADGE | PIN, Reason.BADGE_AND_PIN),
        ("guard", ENROLLED, LIVE | PIN, Reason.GUARD_NEEDED),
        ("guard", ENROLLED, Proof.GUARD, Reason.APPROVED),
        ("watch", ENROLLED, LIVE, Reason.WATCH_ONLY),
    ],
)
def test_what_each_mode_asks_for(mode, person, proof, reason):
    assert rule_on(proof, replace(USUAL, status=person, door=DoorPolicy(mode=mode))).reason is reason


def test_staff_unlock_except_in_a_lockdown_or_at_a_door_that_only_watches():
    cases = ("guard", False), ("normal", True), ("watch", False)
    rulings = [rule_on_staff(DoorPolicy(mode=mode), lockdown, Reason.MANUAL) for mode, lockdown in cases]
    assert [ruling[:2] for ruling in rulings] == [
        (Result.GRANTED, Reason.MANUAL), (Result.DENIED, Reason.LOCKDOWN), (Result.DENIED, Reason.WATCH_ONLY),
    ]  # fmt: skip
    assert "until its mode is changed" in rulings[2].rule


@pytest.mark.parametrize(
    ("mode", "person", "able", "reason", "words"),
    [
        ("normal", NO_PHOTO, Proof(0), Reason.NOTHING_TO_SHOW, "no photo and no valid badge or PIN"),
        ("normal", NO_PHOTO, PIN, Reason.NOTHING_TO_SHOW, "PIN alone does not open"),
        ("normal", NO_PHOTO, BADGE, Reason.BADGE, "Staff"),
        ("normal", DECLINER, PIN, Reason.PIN, "Staff"),
        ("normal", ENROLLED, LIVE | BADGE, Reason.FACE, "Staff"),
        ("normal", ENROLLED, Proof.FACE | BADGE, Reason.BADGE, "Staff"),
        ("normal", ENROLLED, Proof.FACE, Reason.LIVENESS_UNKNOWN, "Staff"),
        ("normal", PersonStatus(suspended=True), Proof(0), Reason.SUSPENDED, ""),
        ("face-and-code", ENROLLED, LIVE, Reason.NOTHING_TO_SHOW, "PIN or badge after the face"),
        ("face-and-code", ENROLLED, LIVE | PIN, Reason.CODE_NEEDED, "Staff"),
        ("face-and-code", NO_PHOTO, BADGE, Reason.NOTHING_TO_SHOW, "face or PIN after the badge"),
        ("face-and-code", NO_PHOTO, BADGE | PIN, Reason.PIN_NEEDED, "Staff"),
    ],
)
def test_a_what_if_counts_only_on_what_the_person_has(mode, person, able, reason, words):
    ruling = best_ruling(able, replace(USUAL, status=person, door=DoorPolicy(mode=mode)))
    assert (ruling.reason, words in ruling.rule) == (reason, True)
