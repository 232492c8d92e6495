"""Raises an alarm while faces come faster than they can be judged, and says when that is over."""

from recognizer.live.logbook import Logbook
from shared.reasons import Reason
from shared.store.log.notices import notice

LATE_SECONDS = 1.0  # from a frame until it is judged
WINDOW_SECONDS = 5.0
FEWEST_LATE = 3
LATE_SHARE = 0.2
WINDOWS_TO_ALARM = 2  # in a row, so that a slow start or one burst raises none
WINDOWS_TO_END = 12


class OverloadWatch:
    def __init__(self, logbook: Logbook, now: float) -> None:
        self._logbook = logbook
        self._overloaded = False
        self._contrary_windows = 0  # how many in a row have disagreed with `_overloaded`
        self._window_began = now
        self._late = self._in_time = self._dropped_before = 0

    def count_judged(self, age: float) -> None:
        if age > LATE_SECONDS:
            self._late += 1
        else:
            self._in_time += 1

    def keep_up(self, dropped: int, now: float) -> None:
        """`dropped` is the running total of the faces that were never judged."""
        if now - self._window_began < WINDOW_SECONDS:
            return
        late = self._late + dropped - self._dropped_before
        total = late + self._in_time
        self._window_began, self._dropped_before, self._late, self._in_time = now, dropped, 0, 0
        # A starved server at a quiet door is late for every visit, with empty windows between them.
        if total or self._overloaded:
            self._judge_window(late, total)

    def _judge_window(self, late: int, total: int) -> None:
        is_behind = late >= max(FEWEST_LATE, LATE_SHARE * total)
        self._contrary_windows = self._contrary_windows + 1 if is_behind != self._overloaded else 0
        if self._contrary_windows < (WINDOWS_TO_ALARM if is_behind else WINDOWS_TO_END):
            return
        self._overloaded, self._contrary_windows = is_behind, 0
        if is_behind:
            cause = f"{late} of the last {total} faces were dropped or judged late. Badges and PINs go first"
            self._logbook.note(notice(None, Reason.OVERLOAD, cause, alarm=True))
        else:
            self._logbook.note(notice(None, Reason.OVERLOAD_ENDED))
