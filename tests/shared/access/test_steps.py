"""Entries, codes and guess limits at a door that keeps its state in memory, as a cut-off node does."""

import itertools
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from shared.access.credentials import Credential
from shared.access.entries import TRANSITIONS, Entry, Resolution, State, Step, changed_entries, waiting_for
from shared.access.guesses import any_limit_reached
from shared.access.hints import Hint
from shared.access.modes import face_proof
from shared.access.rules import AccessContext, DoorPolicy, Group, PersonStatus, Rule, Ruling
from shared.access.steps import ShownCode, Situation, resolve_answer, resolve_code, resolve_face
from shared.reasons import Reason, Result

ANNE, BOB, DORA, EVE = 1, 2, 3, 4
START = datetime(2027, 1, 4, 12, tzinfo=UTC)
NOON = START.replace(tzinfo=None)


class Site:
    """Anne and Bob have a face, and Dora and Eve decline. A code is named after its holder's number."""

    def __init__(self, mode="face-and-code"):
        self.now, self.policy, self.entries, self.guesses = START.timestamp(), DoorPolicy(mode=mode), {}, []
        self.people = dict.fromkeys((ANNE, BOB), PersonStatus(has_face=True))
        self.people |= dict.fromkeys((DORA, EVE), PersonStatus(declines_face=True))
        self.credentials = [
            Credential(person=person, kind=kind, digest=str(person).encode())
            for person in self.people
            for kind in ("pin", "badge")
        ]
        self.rows = itertools.count(1)

    def context_of(self, person):
        if person not in self.people:
            return None
        return AccessContext(
            status=self.people[person],
            door=self.policy,
            rules=[Rule(1, Group(name="Staff"), 1)],
            holidays=frozenset(),
            lockdown=False,
            moment=datetime.fromtimestamp(self.now, UTC),
        )

    def step(self, door, resolve):
        entries = list(self.entries.values())
        self.last = resolve(Situation(door, self.now, entries, self.context_of))
        if self.last is None:
            return None
        self.row = next(self.rows)
        self.entries |= {one.id: one for one in changed_entries(entries, self.last, self.row, door, self.now)}
        self.guesses += self.last.guesses
        return self.last.ruling.reason

    def face(self, person, door=1, live=True, hint=None):
        return self.step(door, lambda at: resolve_face(at, person, face_proof(live), hint))

    def code(self, kind, code, door=1, reader=""):
        digest = str(code).encode()
        found = [one for one in self.credentials if (one.kind, one.digest) == (kind, digest)]
        return self.step(
            door, lambda at: resolve_code(at, ShownCode(kind, digest, found, reader), self.guesses)
        )

    def call(self):
        return self.step(1, lambda _: Resolution(Ruling(Result.WAITING, Reason.CALL)))

    def answer(self, call, approve=True, door=1):
        return self.step(
            door, lambda at: resolve_answer(at, call, approve, Ruling(Result.GRANTED, Reason.MANUAL))
        )

    def states(self):
        return [entry.at(self.now).state for entry in self.entries.values()]

    def change_badge(self, person, **changes):
        self.credentials[2 * person - 1] = replace(self.credentials[2 * person - 1], **changes)


def test_every_open_state_times_out_and_no_ended_one_takes_a_step():
    for state in State:
        entry = Entry(id=1, door=1, person=1, state=state, since=1000.0)
        assert not entry.at(1090.1).state.is_open
        assert not entry.at(998.9).state.is_open
        assert entry.at(999).state is state
        assert any(map(entry.takes, Step)) == (state in TRANSITIONS)


def test_a_face_completes_only_the_badge_of_the_same_person_at_the_same_door():
    site = Site()
    assert site.code("badge", ANNE) is Reason.FACE_NEEDED
    assert [site.face(BOB), site.face(ANNE, door=2)] == [Reason.CODE_NEEDED] * 2
    assert (site.face(ANNE, live=False), site.last.person) == (Reason.FACE_AND_CODE, ANNE)
    assert site.states() == [State.ANSWERED, State.NEEDS_CODE, State.NEEDS_CODE]
    assert site.face(ANNE) is Reason.CODE_NEEDED


@pytest.mark.parametrize("kind", ["pin", "badge"])
def test_a_code_completes_only_the_face_of_its_holder_at_the_same_door_and_only_once(kind):
    site = Site()
    site.face(ANNE)
    for code, door in (BOB, 1), (ANNE, 2):
        site.code(kind, code, door)
        assert site.last.ruling.result is not Result.GRANTED
    assert (site.code(kind, ANNE), site.last.person, site.last.entry.id) == (Reason.FACE_AND_CODE, ANNE, 1)
    assert site.code(kind, ANNE) is not Reason.FACE_AND_CODE


@pytest.mark.parametrize(("seconds", "in_time"), [(30, True), (30.1, False), (-60, False)])
@pytest.mark.parametrize(
    ("mode", "first", "second"),
    [
        ("face-and-code", lambda site: site.face(ANNE), lambda site: site.code("pin", ANNE)),
        ("face-and-code", lambda site: site.code("badge", ANNE), lambda site: site.face(ANNE)),
        ("face-and-code", lambda site: site.code("badge", DORA), lambda site: site.code("pin", DORA)),
        ("normal", lambda site: site.face(ANNE, live=False), lambda site: site.code("pin", ANNE)),
    ],
)
def test_the_second_step_must_come_within_30_seconds(mode, first, second, seconds, in_time):
    site = Site(mode)
    first(site)
    site.now += seconds
    second(site)
    assert (site.last.ruling.result is Result.GRANTED) == in_time


def test_the_same_badge_twice_is_one_factor_and_one_entry():
    site = Site()
    assert [site.code("badge", DORA), site.code("badge", DORA)] == [Reason.PIN_NEEDED] * 2
    assert site.states() == [State.REPLACED, State.NEEDS_PIN]


def test_the_rules_are_checked_again_at_the_second_step():
    site = Site()
    site.face(ANNE), site.face(BOB)
    site.people[ANNE] = PersonStatus(has_face=True, suspended=True)
    del site.people[BOB]
    assert [site.code("pin", ANNE), site.code("pin", BOB)] == [Reason.SUSPENDED, Reason.WRONG_PIN]
    assert site.face(BOB) is Reason.UNKNOWN


def test_a_denial_or_another_persons_grant_leaves_an_entry_open():
    site = Site()
    site.face(ANNE), site.call(), site.face(BOB), site.code("pin", BOB)
    site.people[ANNE] = PersonStatus(has_face=True, suspended=True)
    site.face(ANNE)
    assert site.states() == [State.NEEDS_CODE, State.CALLING, State.ANSWERED]


def test_a_doubted_face_keeps_its_hint_and_can_be_answered_by_a_guard_for_longer_than_by_a_code():
    site = Site("normal")
    assert site.face(ANNE, live=False, hint=Hint.STEP_BACK) is Reason.LIVENESS_UNKNOWN
    assert (site.entries[1].hint, site.last.alarm) == (Hint.STEP_BACK, False)
    site.now += 90
    assert (site.answer(1), site.last.person) == (Reason.APPROVED, ANNE)


def test_a_guard_answers_once_and_only_what_waits_for_a_guard():
    site = Site()
    site.call(), site.call(), site.call(), site.face(ANNE, hint=Hint.MOVE)
    assert site.entries[4].hint is None
    assert [site.answer(1, door=2), site.answer(4)] == [None, None]
    assert [site.answer(1), site.answer(1), site.answer(2, False)] == [Reason.MANUAL, None, Reason.REFUSED]
    site.now += 90.1
    assert site.answer(3) is None
    assert site.states() == [State.ANSWERED, State.REFUSED, State.MISSED, State.EXPIRED]


@pytest.mark.parametrize(
    ("changes", "reason", "rule"),
    [
        ({"state": "lost"}, Reason.LOST_BADGE, "Its owner reported it lost"),
        ({"state": "returned"}, Reason.WITHDRAWN, "This badge is marked as returned"),
        ({"ends": NOON}, Reason.ENDED, "This badge ended on 2027-01-04 12:00"),
        ({"starts": NOON.replace(minute=1)}, Reason.NOT_STARTED, "This badge starts on 2027-01-04 12:01"),
    ],
)
@pytest.mark.parametrize("after_face", [False, True])
def test_a_badge_that_is_not_valid_names_its_owner_and_opens_nothing(changes, reason, rule, after_face):
    site = Site("face-and-code" if after_face else "normal")
    site.change_badge(ANNE, **changes)
    if after_face:
        site.face(ANNE)
    site.code("badge", ANNE)
    assert site.last.ruling == (Result.DENIED, reason, rule)
    assert (site.last.person, site.last.alarm) == (ANNE, reason is Reason.LOST_BADGE)


def test_a_code_of_two_people_names_nobody_unless_it_is_valid_for_only_one():
    site = Site("normal")
    site.change_badge(EVE, digest=b"3")
    assert (site.code("badge", DORA), site.last.person) == (Reason.WRONG_BADGE, None)
    site.change_badge(EVE, ends=NOON)
    assert (site.code("badge", DORA), site.last.person) == (Reason.BADGE, DORA)


def test_a_pin_alone_names_only_someone_who_declines_the_face():
    site = Site("normal")
    site.credentials.append(Credential(person=BOB, kind="pin", digest=b"3"))
    assert (site.code("pin", DORA), site.last.person) == (Reason.PIN, DORA)
    assert (site.code("pin", ANNE), site.last.person) == (Reason.WRONG_PIN, None)
    assert "No face or badge came first" in site.last.ruling.rule
    site.policy = DoorPolicy(mode="face-and-code")
    assert (site.code("pin", DORA), site.last.person, len(site.guesses)) == (Reason.WRONG_PIN, None, 2)


def test_a_wrong_pin_counts_against_everyone_who_waits_and_blames_only_a_lone_person():
    site = Site()
    site.face(ANNE)
    site.code("pin", 9)
    assert (site.last.ruling.rule, site.last.person, site.last.entry.state) == ("", ANNE, State.NEEDS_CODE)
    site.face(BOB)
    site.code("pin", 9)
    assert (site.last.person, {guess.person for guess in site.last.guesses}) == (None, {ANNE, BOB, None})


def test_five_wrong_pins_block_only_the_second_step_of_that_person():
    site = Site()
    site.face(ANNE)
    assert [site.code("pin", 9) for _ in range(5)] == [Reason.WRONG_PIN] * 5
    assert any_limit_reached([guess for guess in site.guesses if guess.person], site.now)
    site.now += 299
    site.face(ANNE)
    assert (site.code("pin", ANNE), site.last.alarm) == (Reason.TOO_MANY_GUESSES, True)
    site.face(BOB)
    assert site.code("pin", BOB) is Reason.FACE_AND_CODE
    site.now += 1
    assert site.code("pin", ANNE) is Reason.FACE_AND_CODE


def test_repeats_of_one_unknown_card_are_one_guess():
    site = Site("normal")
    assert {site.code("badge", 99) for _ in range(60)} == {Reason.WRONG_BADGE}
    assert (len(site.guesses), any_limit_reached(site.guesses, site.now)) == (1, False)
    assert site.code("badge", ANNE) is Reason.BADGE


def test_a_run_of_unknown_cards_pauses_only_that_reader_and_only_for_seconds():
    site = Site("normal")
    for number in range(5):
        site.code("badge", f"card {number}", reader="tablet")
    assert any_limit_reached(site.guesses, site.now)
    assert [site.code("badge", ANNE, reader="wall"), site.code("pin", DORA)] == [Reason.BADGE, Reason.PIN]
    site.now += 2.9
    assert (site.code("badge", ANNE, reader="tablet"), site.last.alarm) == (Reason.TOO_MANY_GUESSES, True)
    site.now += 0.1
    assert site.code("badge", "card 0", reader="tablet") is Reason.WRONG_BADGE
    assert site.code("badge", ANNE, reader="tablet") is Reason.BADGE
    assert site.code("badge", "card 5", reader="tablet") is Reason.TOO_MANY_GUESSES
    assert site.code("badge", ANNE, reader="tablet") is Reason.TOO_MANY_GUESSES
    assert not any_limit_reached(site.guesses, site.now + 300)


@pytest.mark.parametrize(("kind", "pauses"), [("badge", (3, 10, 30)), ("pin", (30, 120, 600))])
def test_guessing_without_rest_meets_ever_longer_pauses(kind, pauses):
    site, tick = Site("normal"), pauses[0] / 3
    while len(site.guesses) < 52:
        site.code(kind, f"{len(site.guesses):08}")
        site.now += tick
    gaps = [later.at - earlier.at for earlier, later in itertools.pairwise(site.guesses)]
    assert gaps == [tick] * 4 + [pauses[0]] * 15 + [pauses[1]] * 30 + [pauses[2]] * 2
    site.now += pauses[2]
    assert site.code(kind, DORA) in (Reason.BADGE, Reason.PIN)


def test_wrong_codes_from_before_the_clock_was_set_back_count_only_while_they_are_near():
    site = Site("normal")
    for _ in range(5):
        site.code("pin", 9)
    site.now -= 10
    assert site.code("pin", DORA) is Reason.TOO_MANY_GUESSES
    site.now -= 3600
    assert site.code("pin", DORA) is Reason.PIN


def test_wrong_badges_after_a_face_block_only_that_persons_second_step():
    site = Site()
    site.face(ANNE)
    for number in range(5):
        site.code("badge", f"card {number}")
    site.now += 10
    site.code("badge", ANNE)
    assert site.last.ruling.result is not Result.GRANTED
    site.face(BOB)
    assert site.code("badge", BOB) is Reason.FACE_AND_CODE


def test_the_newest_entry_is_tried_first():
    site = Site()
    site.face(ANNE), site.face(BOB)
    assert [one.person for one in waiting_for(Step.PIN, site.entries.values(), 1, site.now)] == [BOB, ANNE]


def test_a_pin_that_has_ended_is_named_as_a_pin():
    site = Site("normal")
    site.credentials = [Credential(person=DORA, kind="pin", digest=b"3", ends=NOON)]
    site.code("pin", DORA)
    assert site.last.ruling == (Result.DENIED, Reason.ENDED, "This PIN ended on 2027-01-04 12:00")
