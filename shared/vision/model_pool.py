"""Shares something large among threads, in as few copies as the load needs."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

Thing = TypeVar("Thing")

CROWDED_SECONDS = 0.6  # longer than one camera's crowd keeps a model busy
UNUSED_SECONDS = 60.0


class ModelPool(Generic[Thing]):
    """Threads take turns. A queue that lasts gets another copy, and a copy that lies unused is let go."""

    def __init__(self, make: Callable[[], Thing], most: int, clock: Callable[[], float] = time.monotonic):
        self._make, self._most, self._clock = make, most, clock
        self._free = deque([(make(), clock())])  # each with when it came back, the latest last
        self._count = 1
        self._queueing = 0
        self._crowded_since = math.inf
        self._returned = threading.Condition()

    @contextmanager
    def borrowed(self) -> Iterator[Thing]:
        copy = self._free_copy()
        if copy is None:
            try:
                copy = self._make()
            except BaseException:
                with self._returned:
                    self._count -= 1
                raise
        try:
            yield copy
        finally:
            self._take_back(copy)

    def _free_copy(self) -> Thing | None:
        """None when the caller is to make one."""
        with self._returned:
            now = self._clock()
            if len(self._free) > self._queueing:
                self._crowded_since = math.inf
            elif now - self._crowded_since >= CROWDED_SECONDS and self._count < self._most:
                self._count, self._crowded_since = self._count + 1, math.inf
                return None
            else:
                self._crowded_since = min(self._crowded_since, now)
                self._queueing += 1
                self._returned.wait_for(lambda: self._free)
                self._queueing -= 1
            return self._free.pop()[0]

    def _take_back(self, copy: Thing) -> None:
        with self._returned:
            now = self._clock()
            while self._free and now - self._free[0][1] > UNUSED_SECONDS:
                self._free.popleft()
                self._count -= 1
            self._free.append((copy, now))
            self._returned.notify()
