import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.messages.freshness import FRESH_SECONDS, SILENCE_SECONDS, Freshness, PeerClock

delays = st.floats(0, 5)


def answered(offset=0.0, out=0.01, held=0.0):
    """We send at 100 on our clock. The peer, whose clock is `offset` ahead, answers after `held`."""
    us, peer = Freshness(), Freshness()
    ours = us.stamp(None, 100.0)
    arrived = 100.0 + out + offset
    return us, peer.stamp(PeerClock(ours.run, ours.at, arrived), arrived + held)


@given(st.floats(-2e9, 2e9), delays, delays, delays)
def test_a_message_never_looks_younger_than_it_is_whatever_the_clocks_say(offset, out, held, back):
    us, stamp = answered(offset, out, held)
    age = us.accept(stamp, 100.0 + out + held + back)
    if out + back < FRESH_SECONDS - 0.001:
        assert age == pytest.approx(out + back, abs=1e-3)
    elif back > FRESH_SECONDS + 0.001:
        assert age is None


def test_a_message_counts_once_however_late_it_comes_again():
    us, stamp = answered()
    assert us.accept(stamp, 100.02) is not None
    assert [us.accept(stamp, 100.02 + later / 2) for later in range(20)] == [None] * 20


def test_a_message_for_an_earlier_run_is_refused():
    _, stamp = answered()
    assert Freshness().accept(stamp, 100.02) is None


def test_a_peer_that_has_not_heard_from_us_for_long_cannot_be_fresh():
    us, stamp = answered(held=SILENCE_SECONDS + 1)
    assert us.accept(stamp, 100.02 + SILENCE_SECONDS + 1) is None
