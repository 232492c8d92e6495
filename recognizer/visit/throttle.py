"""Slows tries at a door after failures. It only ever delays, so nobody who belongs is locked out."""

from collections import deque
from typing import NamedTuple

from recognizer.describe.description import Description
from recognizer.match.continuity import surely_same

MEMORY_SECONDS = 600.0
FREE_FAILURES_OF_A_FACE = 3
FREE_FAILURES_IN_A_ROW = 6
LONGEST_DELAY_OF_A_FACE = 20.0
LONGEST_DELAY_OF_ANYONE = 2.0


class _Failure(NamedTuple):
    at: float
    face: Description


class Throttle:
    """Serves one door. A face that keeps failing waits long. Others wait a little, until the next grant."""

    def __init__(self) -> None:
        self._failures: deque[_Failure] = deque(maxlen=30)
        self._last_grant = float("-inf")

    def failed(self, face: Description, now: float) -> None:
        self._failures.append(_Failure(now, face))

    def granted(self, now: float) -> None:
        self._last_grant = now

    def delay(self, face: Description, now: float) -> float:
        self.forget_old(now)
        failed = [failure.face for failure in self._failures if failure.face.feature_set == face.feature_set]
        own = int(surely_same([face, *failed])[0, 1:].sum()) if len(failed) > FREE_FAILURES_OF_A_FACE else 0
        in_a_row = sum(failure.at > self._last_grant for failure in self._failures)
        return max(
            _doubling(own - FREE_FAILURES_OF_A_FACE, LONGEST_DELAY_OF_A_FACE),
            _doubling(in_a_row - FREE_FAILURES_IN_A_ROW, LONGEST_DELAY_OF_ANYONE),
        )

    def forget_old(self, now: float) -> None:
        while self._failures and now - self._failures[0].at > MEMORY_SECONDS:
            self._failures.popleft()


def _doubling(failures_too_many: int, longest: float) -> float:
    return min(2.0 ** (failures_too_many - 1), longest) if failures_too_many > 0 else 0.0
