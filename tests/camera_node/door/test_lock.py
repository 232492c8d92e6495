from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from camera_node.door.actions import Check, Notice, Switch
from camera_node.door.lock import LockStates
from camera_node.door.relays.relay import RelayFault
from shared.wiring import Wiring

STEP = 0.05
DOOR = Wiring(lock="shelly-gen1", address="relay", pulse=3)
GATE = Wiring(lock="gpio", address="GPIO17", pulse=0.5, travel=10)
FIXED_TIMER = Wiring(lock="esphome", address="relay", pulse=2)


class Bench:
    """The states, with a relay whose delay and faults can be chosen, on a clock of its own."""

    def __init__(self, wiring=DOOR, obeys_timer=False):
        self.wiring, self.lock, self.obeys_timer = wiring, LockStates(wiring), obeys_timer
        self.now, self.delay, self.fault = 1000.0, 0.0, None
        self.is_on, self.timer_ends, self.answer = False, 0.0, None
        self.switches, self.notices, self.rises, self.checks, self.carried = [], [], [], [], []
        self.wait(STEP)

    def do(self, event, *arguments, **options):
        for action in getattr(self.lock, event)(*arguments, self.now, **options):
            if isinstance(action, Switch):
                self.carried += action.grants
                self._switch(action.seconds)
            elif isinstance(action, Check):
                assert self.answer is None, "two calls at once"
                self.checks.append(self.now)
                fault = RelayFault(self.fault or "stayed on", self.is_on and not self.fault)
                self.checking, self.answer = (
                    True,
                    (self.now + self.delay, fault if self.fault or self.is_on else None),
                )
            else:
                self.notices.append((self.now, action))
        if self.answer and self.now >= self.answer[0]:
            fault, self.answer = self.answer[1], None
            self.do("switched", fault)

    def unlock(self, grant):
        self.do("unlock", grant, self.now)

    def wait(self, seconds):
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            self.is_on &= not (self.obeys_timer and self.now >= self.timer_ends)
            self.do("tick")

    def told(self):
        return [(notice.kind, notice.grant) for _, notice in self.notices]

    def causes(self):
        return [notice.detail for _, notice in self.notices if notice.kind != "unlocked" or notice.detail]

    def openness(self):
        """Whether the relay has confirmed an unlock, and whether the door could be opened without force."""
        return self.lock.is_open(self.now), self.lock.may_open(self.now)

    def _switch(self, seconds):
        assert self.answer is None or self.checking or not seconds, "only an off may cancel a command"
        self.checking = False
        self.switches.append((self.now, seconds))
        on = seconds > 0
        if self.fault in (None, "answer lost") or (self.fault == "welded" and on):
            self.rises += [self.now] * (on and not self.is_on)
            self.is_on = on
            self.timer_ends = self.now + (self.wiring.pulse if self.wiring == FIXED_TIMER else seconds)
        faults = {"unreachable": RelayFault("unreachable"), "answer lost": RelayFault("no answer", on)}
        faults["welded"] = RelayFault("stayed on", True) if self.is_on and not on else None
        self.answer = (self.now + self.delay, faults.get(self.fault))


def test_the_first_command_is_off():
    bench = Bench()
    bench.wait(20)
    assert [seconds for _, seconds in bench.switches] == [0]


def test_a_pulse_carries_its_timer_and_is_switched_off_as_well():
    bench = Bench()
    bench.unlock(1)
    bench.wait(2.9)
    assert (bench.is_on, bench.lock.state(bench.now)) == (True, "unlocked")
    bench.wait(0.2)
    assert (bench.is_on, bench.lock.state(bench.now)) == (False, "locked")
    assert [seconds for _, seconds in bench.switches] == [0, 3, 0]
    assert (bench.told(), bench.carried) == ([("unlocked", 1)], [1])


def test_a_second_grant_restarts_the_pulse_but_the_same_grant_does_not():
    bench = Bench(obeys_timer=True)
    bench.unlock(1)
    bench.wait(2)
    bench.unlock(2)
    bench.wait(2.5)
    bench.unlock(2)
    assert bench.is_on
    bench.wait(0.6)
    assert not bench.is_on
    assert bench.told() == [("unlocked", 1), ("unlocked", 2), ("lock failed", 2)]
    assert bench.causes() == ["this grant was used before"]


def test_a_number_that_a_restored_site_gives_out_again_opens_the_door():
    bench = Bench()
    bench.unlock(7)
    bench.wait(61)
    bench.unlock(7)
    assert bench.told() == [("unlocked", 7)] * 2


def test_a_moving_gate_gets_no_second_pulse():
    bench = Bench(GATE)
    bench.unlock(1)
    bench.wait(4)
    bench.unlock(2)
    bench.do("exit_button")
    bench.wait(7)
    assert len(bench.rises) == 1
    assert bench.told() == [("unlocked", 1), ("unlocked", 2)]
    assert bench.causes() == ["the gate was opening already"]
    bench.unlock(3)
    assert len(bench.rises) == 2


def test_a_grant_is_not_queued_behind_a_slow_call():
    bench = Bench()
    bench.unlock(1)
    bench.delay = 2.5
    bench.wait(3.2)
    bench.unlock(2)
    bench.wait(10)
    assert bench.told() == [("unlocked", 1), ("lock failed", 2)]
    assert bench.causes() == ["the relay has not answered the last command"]
    assert len(bench.rises) == 1


def test_off_does_not_wait_for_the_answer_to_on_and_the_lock_is_not_called_locked_meanwhile():
    bench = Bench()
    bench.delay = 40
    bench.unlock(1)
    bench.wait(2.9)
    assert (bench.is_on, bench.lock.state(bench.now), bench.lock.is_open(bench.now)) == (
        True,
        "unlocked",
        False,
    )
    bench.wait(0.2)
    assert (bench.is_on, bench.told()) == (False, [("lock failed", 1)])
    assert bench.lock.state(bench.now) == "unlocked"  # the relay has not confirmed
    assert bench.causes() == ["the relay did not answer in time"]


def test_a_lockdown_does_not_wait_for_the_answer_to_on():
    bench = Bench()
    bench.delay = 40
    bench.unlock(1)
    bench.unlock(2)
    bench.do("set_lockdown", True)
    assert (bench.is_on, bench.told()) == (False, [("lock failed", 1), ("lock failed", 2)])
    assert bench.causes() == ["the door is in lockdown"] * 2


def test_an_on_that_arrives_after_its_off_is_found_within_a_second():
    bench = Bench()
    bench.delay = 40
    bench.unlock(1)
    bench.delay = 0
    bench.do("set_lockdown", True)
    bench.is_on = True
    bench.wait(1.1)
    assert (bench.is_on, bench.told()) == (False, [("lock failed", 1)])


def test_an_idle_relay_that_dies_is_noticed_with_its_cause_and_so_is_its_return():
    bench = Bench()
    bench.wait(60)
    bench.fault = "unreachable"
    bench.wait(12)
    assert (bench.lock.state(bench.now), bench.lock.fault) == ("fault", "unreachable")
    bench.wait(60)
    bench.fault = None
    bench.wait(6)
    assert [one for _, one in bench.notices] == [
        Notice("lock fault", None, "unreachable"),
        Notice("lock working"),
    ]
    assert (bench.lock.state(bench.now), bench.rises) == ("locked", [])


def test_a_grant_does_not_wait_behind_a_slow_check():
    bench = Bench()
    bench.delay = 2.5
    bench.wait(10.2)
    assert bench.checking
    bench.unlock(1)
    assert bench.is_on


def test_the_fire_contact_holds_the_lock_through_a_lockdown_until_it_ends():
    for wiring in (DOOR, FIXED_TIMER, GATE):
        bench = Bench(wiring, obeys_timer=True)
        bench.do("set_lockdown", True)
        bench.do("set_fire_release", True)
        bench.wait(30)
        bench.do("set_lockdown", True)
        bench.do("hold", bench.now)
        bench.do("passed_through")
        bench.wait(30)
        assert (bench.is_on, len(bench.rises), bench.lock.state(bench.now)) == (True, 1, "held")
        bench.do("set_fire_release", False)
        assert (bench.is_on, bench.told()) == (False, [])


def test_lockdown_ends_a_hold_at_once_and_leaves_the_exit_button_working():
    bench = Bench()
    bench.do("hold", bench.now + 6)
    assert bench.lock.state(bench.now) == "held"
    bench.do("set_lockdown", True)
    bench.unlock(1)
    bench.do("hold", bench.now + 6)
    assert not bench.is_on
    assert bench.notices[0][1] == Notice("lock failed", 1, "the door is in lockdown")
    bench.do("exit_button")
    bench.wait(2.9)
    assert bench.is_on


def test_a_renewed_hold_never_lets_the_relays_timer_run_out():
    for wiring in (DOOR, FIXED_TIMER):
        bench = Bench(wiring, obeys_timer=True)
        for _ in range(10):
            bench.do("hold", bench.now + 6)
            bench.wait(2)
        assert (bench.is_on, len(bench.rises)) == (True, 1)
        bench.wait(4.1)
        assert not bench.is_on


def test_a_relay_that_stays_on_is_reported_once_and_tried_until_it_obeys():
    bench = Bench()
    bench.fault = "welded"
    bench.unlock(1)
    bench.wait(60)
    assert (bench.told(), bench.lock.state(bench.now)) == ([("unlocked", 1), ("lock stuck", None)], "fault")
    bench.fault = None
    bench.wait(6)
    assert (bench.is_on, bench.lock.state(bench.now)) == (False, "locked")


def test_a_relay_that_was_never_reached_is_not_called_stuck():
    bench = Bench()
    bench.fault = "unreachable"
    bench.unlock(1)
    bench.wait(60)
    assert bench.told() == [("lock failed", 1), ("lock fault", None)]
    assert bench.causes() == ["unreachable"] * 2


def test_a_failing_hold_is_told_once_and_taken_up_when_the_relay_returns():
    bench = Bench()
    for bench.fault in ["unreachable"] * 10 + [None] * 4:
        bench.do("hold", bench.now + 6)
        bench.wait(2)
    assert (bench.is_on, bench.told()) == (
        True,
        [(kind, None) for kind in ("lock failed", "lock fault", "lock working")],
    )


def test_each_new_failure_of_a_hold_or_the_exit_button_is_told_with_its_cause():
    bench = Bench()
    for bench.fault in "unreachable", None, "unreachable":
        bench.do("hold", bench.now + 6)
        bench.wait(0.6)
    bench.do("exit_button")
    failures = [notice.detail for _, notice in bench.notices if notice.kind == "lock failed"]
    assert failures == ["holding it unlocked: unreachable"] * 2 + ["exit button: unreachable"]


def test_a_failing_relay_is_tried_again_quickly_until_its_third_failure_raises_the_alarm():
    bench = Bench()
    bench.unlock(1)
    bench.fault = "unreachable"
    bench.wait(10)
    first, *later = [at for at, _ in bench.switches[2:]]
    assert [at - first for at in later] == pytest.approx([0.5, 1, 6], abs=4 * STEP)
    assert bench.notices[1:] == [(later[1], Notice("lock stuck", None, "unreachable"))]


def test_a_relay_that_is_stuck_raises_no_second_alarm_when_an_unlock_fails_too():
    bench = Bench()
    bench.unlock(1)
    bench.fault = "unreachable"
    bench.wait(10)
    bench.unlock(2)
    assert bench.told() == [("unlocked", 1), ("lock stuck", None), ("lock failed", 2)]


def test_only_a_relay_that_can_answer_is_checked_and_only_every_ten_seconds():
    for wiring, checks in (DOOR, 3), (GATE, 0), (Wiring(), 0):
        bench = Bench(wiring)
        bench.wait(35)
        assert len(bench.checks) == checks


def test_a_relay_that_is_dead_from_the_start_is_a_fault_after_two_tries_and_an_alarm_after_three():
    lock = LockStates(DOOR)
    assert lock.tick(0.0) == [Switch(0)]
    assert (lock.state(0.0), lock.fault) == ("locked", "")
    assert lock.unlock(1, -2.0, 0.0) == [
        Notice("lock failed", 1, "the relay has not answered the last command")
    ]
    seen = []
    for now in 1.0, 3.0, 5.0:
        seen.append((lock.switched(RelayFault("unreachable"), now), lock.state(now)))
        lock.tick(now + 1)
    assert seen == [([], "locked"), ([], "fault"), ([Notice("lock fault", None, "unreachable")], "fault")]


def test_the_door_counts_as_open_once_the_relay_confirms_and_may_open_from_the_call():
    bench = Bench()
    seen = [bench.openness()]
    bench.delay = 1
    bench.unlock(1)
    for seconds in 0.5, 1, 5:
        bench.wait(seconds)
        seen.append(bench.openness())
    assert seen == [(False, False), (False, True), (True, True), (False, False)]

    bench.fault = "unreachable"
    bench.do("hold", bench.now + 6)
    assert bench.openness() == (False, True)


def test_a_gate_is_open_while_it_moves_and_gets_no_pulse_if_it_only_may_be_moving():
    for fault, sure in (None, True), ("answer lost", False):
        bench = Bench(GATE)
        bench.fault = fault
        bench.unlock(1)
        bench.fault = None
        bench.wait(5)
        assert bench.openness() == (sure, True)
        assert bench.lock.state(bench.now) == ("unlocked" if sure else "locked")
        bench.unlock(2)
        bench.wait(6)
        assert (bench.openness(), len(bench.rises)) == ((False, False), 1)
    assert bench.notices[-1][1] == Notice("lock failed", 2, "the gate may be moving after a fault")


def test_a_hold_for_a_fire_outlasts_a_lockdown_and_any_other_hold_does_not():
    for fire in True, False:
        bench = Bench()
        bench.do("hold", bench.now + 6, fire=fire)
        assert bench.lock.is_held_for_fire(bench.now) == fire
        bench.do("set_lockdown", True)
        assert bench.is_on == fire
        bench.wait(6.1)
        assert (bench.is_on, bench.lock.is_held_for_fire(bench.now)) == (False, False)


def test_the_end_of_a_lockdown_lets_grants_through_again():
    bench = Bench()
    for lockdown in True, False:
        bench.do("set_lockdown", lockdown)
    bench.unlock(1)
    assert bench.is_on


def test_a_relays_timer_is_set_for_no_longer_than_the_hold_and_only_once_for_each_lease():
    bench = Bench()
    for _ in range(3):
        bench.do("hold", bench.now + 6)
        bench.wait(0.5)
    bench.unlock(1)
    assert [seconds for _, seconds in bench.switches] == pytest.approx([0, 6, 6, 6, 5.5])


def test_a_fire_release_renews_the_relays_timer_every_two_seconds():
    bench = Bench()
    bench.do("set_fire_release", True)
    bench.wait(9)
    assert [seconds for _, seconds in bench.switches] == pytest.approx([0] + [6] * 5)


def test_a_silent_relay_is_given_up_and_switched_off_before_a_long_pulse_would_end():
    bench = Bench(Wiring(lock="shelly-gen1", address="relay", pulse=10))
    bench.delay = 40
    bench.unlock(1)
    bench.wait(2.4)
    bench.unlock(2)
    bench.wait(0.9)
    assert bench.told() == []
    bench.now += 0.3  # both time out in one tick
    bench.wait(STEP)
    assert (bench.is_on, bench.told()) == (False, [("lock failed", 2), ("lock failed", 1)])
    assert bench.causes()[1] == "the relay did not answer in time"
    bench.wait(1)
    assert [seconds for _, seconds in bench.switches] == [0, 10, 0]


def test_a_gate_whose_relay_never_answered_may_be_moving_and_a_late_grant_still_gets_its_answer():
    bench = Bench(GATE)
    bench.delay = 40
    bench.unlock(1)
    bench.delay = 0
    bench.wait(2)
    bench.do("unlock", 2, bench.now - 2)
    assert (bench.openness(), bench.told()) == ((False, True), [("lock failed", 1), ("lock failed", 2)])


def test_a_moving_gates_hold_is_renewed_only_while_its_relay_is_surely_still_on():
    for waited, renewed in (0.8, True), (0.95, False):
        bench = Bench(GATE)
        bench.do("hold", bench.now + 1)
        bench.wait(waited)
        bench.do("hold", bench.now + 6)
        assert any(seconds > 5 for _, seconds in bench.switches) == renewed


def test_an_on_whose_answer_was_lost_is_still_looked_for_after_other_failures():
    bench = Bench()
    bench.fault, bench.delay = "answer lost", STEP
    bench.unlock(1)
    bench.fault = "unreachable"
    bench.wait(0.2)
    bench.unlock(2)
    bench.fault = None
    bench.wait(1.5)
    assert len(bench.checks) == 1


STEPS = st.one_of(
    st.tuples(st.sampled_from(["unlock", "unlock", "exit_button", "passed_through"]), st.none()),
    st.tuples(st.just("wait"), st.sampled_from([0.05, 0.3, 1, 2.9, 7])),
    st.tuples(st.just("hold"), st.sampled_from([0, 1, 6])),
    st.tuples(st.just("set_lockdown"), st.booleans()),
    st.tuples(st.just("delay"), st.sampled_from([0, 0.2, 1.5, 4.5])),
    st.tuples(st.just("fault"), st.sampled_from([None, "unreachable", "answer lost", "welded"])),
)


@settings(max_examples=300)
@given(st.sampled_from([DOOR, GATE, FIXED_TIMER]), st.booleans(), st.lists(STEPS, min_size=8, max_size=40))
def test_whatever_happens_every_on_has_a_cause_every_grant_one_answer_and_the_end_is_off(
    wiring, timer, steps
):
    bench, arrived, causes, lockdown = Bench(wiring, timer), {}, [], False
    for name, value in steps:
        now, done = bench.now, len(bench.switches)
        if name == "unlock":
            arrived[len(arrived)] = now
            causes += [] if lockdown else [("grant", now + 1)]
            bench.unlock(len(arrived) - 1)
        elif name == "hold":
            causes = [cause for cause in causes if cause[0] != "hold"] + [("hold", now + value)] * (
                not lockdown
            )
            bench.do("hold", now + value)
        elif name == "set_lockdown":
            lockdown, causes = value, [cause for cause in causes if cause[0] == "exit" or not value]
            bench.do(name, value)
        elif name == "wait":
            bench.wait(value)
        elif name in ("delay", "fault"):
            setattr(bench, name, value)
        else:
            causes += [("exit", now + 4.6)] * (name == "exit_button")
            bench.do(name)
        for at, seconds in bench.switches[done:]:
            assert not seconds or any(at <= until for _, until in causes)
            assert seconds <= 6.001

    bench.delay, bench.fault = 0, None
    bench.wait(25)
    assert (bench.is_on, bench.lock.state(bench.now)) == (False, "locked")
    answers = [(at, notice.grant) for at, notice in bench.notices if notice.grant is not None]
    assert Counter(grant for _, grant in answers) == Counter(arrived.keys())
    assert all(at - arrived[grant] < 5 for at, grant in answers)
    if wiring.travel:
        assert all(later - earlier >= wiring.travel for earlier, later in pairwise(bench.rises))
