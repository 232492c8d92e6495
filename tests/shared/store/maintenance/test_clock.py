import pytest
from clocks import DAY, MachineClock

from shared.store.maintenance.clock import doubted_since


@pytest.fixture
def machine(monkeypatch, store):
    return MachineClock(monkeypatch, store)


@pytest.mark.parametrize(
    ("step", "trusted"),
    [
        (("run", 20 * DAY), True),
        (("run", 400 * DAY), False),
        (("jump", 60), True),
        (("jump", -60), True),
        (("jump", 3600), False),
        (("jump", -3600), False),
        (("jump", 10 * 3600, True), True),  # a board with no battery reaches its time server
        (("jump", 400 * DAY, True), False),
        (("restart", 3 * DAY), True),
        (("restart", 14 * DAY), False),
        (("restart", 14 * DAY, True), True),
        (("restart", 400 * DAY), False),
        (("restart", 400 * DAY, True), False),
        (("restart", -3600), False),
    ],
    ids=str,
)
def test_a_power_off_is_believed_and_a_jump_is_not(store, machine, step, trusted):
    before = machine.reading.at
    getattr(machine, step[0])(*step[1:])
    assert doubted_since(store) == doubted_since(store) == (None if trusted else before)


def test_a_time_server_that_jumps_while_it_keeps_the_clock_is_doubted(store, machine):
    machine.restart(60, synchronised=True)
    assert doubted_since(store) is None
    machine.jump(DAY, synchronised=True)
    assert doubted_since(store)


def test_a_clock_that_was_set_back_never_catches_up(store, machine):
    before = machine.reading.at
    machine.restart(-3600)
    assert doubted_since(store) == before
    machine.run(7200)
    assert doubted_since(store) == pytest.approx(before + 7200)


@pytest.mark.parametrize("wrong_by", [400 * DAY, -400 * DAY])
def test_the_doubt_ends_when_the_clock_is_put_right(store, machine, wrong_by):
    machine.restart(DAY + wrong_by)
    assert doubted_since(store)
    machine.run(600)
    machine.jump(-wrong_by)
    assert doubted_since(store) is None


def test_with_no_noted_time_the_log_says_when_the_site_last_ran(store, machine):
    (store.home.path / "clock.json").unlink()
    machine.restart(400 * DAY)
    assert doubted_since(store) == store.value("SELECT max(at) FROM audit")
