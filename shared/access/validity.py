"""When a person's access or a credential starts and ends, to the minute.

Both bounds are times on the site's wall clock, with no zone. An end that was given as a day is that day's
last instant.
"""

from datetime import date, datetime, time

from shared.errors import Refusal


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min)


def end_of(day: date) -> datetime:
    return datetime.combine(day, time.max)


def check_period(starts: datetime | None, ends: datetime | None) -> None:
    if starts and ends and ends <= starts:
        raise Refusal(f"the end {end_text(ends)} is not after the start {start_text(starts)}")


def has_started(starts: datetime | None, moment: datetime) -> bool:
    """`moment` is in the site's zone."""
    return starts is None or _is_reached(starts, moment)


def has_ended(ends: datetime | None, moment: datetime) -> bool:
    return ends is not None and _is_reached(ends, moment)


def is_later_start(new: datetime | None, old: datetime | None) -> bool:
    return new is not None and (old is None or new > old)


def is_earlier_end(new: datetime | None, old: datetime | None) -> bool:
    return new is not None and (old is None or new < old)


def start_text(starts: datetime | None) -> str | None:
    """Returns the first day, with the time only if access starts within it."""
    return _text(starts, time.min)


def end_text(ends: datetime | None) -> str | None:
    """Returns the last day, with the time only if access ends within it."""
    return _text(ends, time.max)


def _text(bound: datetime | None, whole_day: time) -> str | None:
    if bound is None:
        return None
    return bound.date().isoformat() if bound.time() == whole_day else bound.isoformat(" ", "minutes")


def _is_reached(bound: datetime, moment: datetime) -> bool:
    # Timestamps are compared, so that an end is not undone when an autumn hour repeats.
    return moment.timestamp() >= bound.replace(tzinfo=moment.tzinfo).timestamp()
