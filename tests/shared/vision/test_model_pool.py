import itertools
import threading
from contextlib import ExitStack

import pytest
from sites import wait_for

from shared.vision.model_pool import CROWDED_SECONDS, UNUSED_SECONDS, ModelPool


class Shop:
    """Copies that are numbered as they are made, on a clock that the test moves."""

    def __init__(self, most):
        self.now, self.looks, self.got, self.numbers = 0.0, 0, [], itertools.count(1)
        self.copies = ModelPool(lambda: next(self.numbers), most, self._clock)

    def _clock(self):
        self.looks += 1
        return self.now

    def arrive(self):
        """Returns once the newcomer has asked for a copy."""
        looks, thread = self.looks, threading.Thread(target=self.borrow, daemon=True)
        thread.start()
        wait_for(lambda: self.looks > looks)
        return thread

    def borrow(self):
        with self.copies.borrowed() as copy:
            self.got.append(copy)

    def queue_up(self, seconds):
        """Two come, this far apart, while the first copy is in use."""
        with self.copies.borrowed():
            first = self.arrive()
            self.now += seconds
            second = self.arrive()
        first.join()
        second.join()


@pytest.mark.parametrize(
    ("most", "seconds", "made"), [(8, CROWDED_SECONDS / 2, 1), (8, CROWDED_SECONDS, 2), (1, 10, 1)]
)
def test_only_a_queue_that_lasts_gets_another_copy(most, seconds, made):
    shop = Shop(most)
    shop.queue_up(seconds)
    assert (len(shop.got), max(shop.got)) == (2, made)


def test_short_queues_do_not_add_up():
    shop = Shop(8)
    for _ in range(5):
        shop.queue_up(CROWDED_SECONDS / 2)
    assert set(shop.got) == {1}


def test_a_second_copy_serves_beside_the_first_until_it_lies_unused():
    shop = Shop(2)
    shop.queue_up(CROWDED_SECONDS)
    with ExitStack() as both:
        assert {both.enter_context(shop.copies.borrowed()) for _ in range(2)} == {1, 2}
    shop.now += UNUSED_SECONDS + 1
    shop.borrow()
    shop.queue_up(2 * CROWDED_SECONDS)
    assert 3 in shop.got


def test_a_failed_run_gives_its_copy_back():
    shop = Shop(1)
    with pytest.raises(ZeroDivisionError), shop.copies.borrowed():
        _ = 1 / 0
    shop.borrow()
    assert shop.got == [1]
