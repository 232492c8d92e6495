"""Dates and times as people type them. What could mean two days is refused, not guessed."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, tzinfo

from dateutil import parser

from shared.errors import Refusal

_DAY_AND_MONTH = re.compile(r"\s*(\d{1,2})([/-])(\d{1,2})\2\d{4}")
_EARLIEST, _LATEST = datetime(1970, 1, 3, tzinfo=UTC), datetime(9999, 12, 29, tzinfo=UTC)


def parse_day(typed: str, day_first: bool | None = None) -> date:
    # Whatever the text leaves out comes from the default, so two defaults show it up.
    defaults = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)
    days = {_parsed(typed, default, day_first).date() for default in defaults}
    if len(days) > 1 or f"{min(days).year:04}" not in typed or re.fullmatch(r"\s*\d{6}\s*", typed):
        raise Refusal(f'"{typed}" is not a whole date with a four-digit year: write it like 2030-12-31')
    return days.pop()


def parse_start(typed: str, zone: tzinfo, day_first: bool | None = None) -> datetime:
    """Reads a day, or a day and a time, as the site's wall clock shows it. A day starts at midnight."""
    return _bound(typed, zone, day_first, time.min)


def parse_end(typed: str, zone: tzinfo, day_first: bool | None = None) -> datetime:
    """Like `parse_start`, but a day with no time lasts until it is over."""
    return _bound(typed, zone, day_first, time.max)


def _bound(typed: str, zone: tzinfo, day_first: bool | None, whole_day: time) -> datetime:
    day = parse_day(typed, day_first)
    early, late = (_parsed(typed, datetime.combine(day, time(hour)), day_first) for hour in (0, 12))
    if early != late or (whole_day == time.max and f"{early:%H:%M:%S}" == "23:59:59" and not early.tzinfo):
        return datetime.combine(day, whole_day)
    try:
        return (early.astimezone(zone) if early.tzinfo else early).replace(
            second=0, microsecond=0, tzinfo=None
        )
    except OverflowError as error:
        raise Refusal(f'"{typed}" is too far away: leave out its time zone') from error


def puts_day_first(typed: Iterable[str]) -> bool | None:
    """Tells from dates such as 25/03/2030 whether a file puts the day first.

    It returns None if they disagree.
    """
    pairs = [(int(found[1]), int(found[3])) for text in typed if (found := _DAY_AND_MONTH.match(text))]
    proven = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return proven.pop() if len(proven) == 1 else None


def parse_moment(typed: str, now: datetime) -> datetime:
    """Reads a moment in the zone of `now`. "mon 9:00" is the coming Monday, and a time alone is today."""
    moment = _parsed(typed, now.replace(hour=0, minute=0, second=0, microsecond=0))
    # Near the calendar's ends a change of zone overflows, and 9999-12-31 only stands for "never" anyway.
    return min(max(moment, _EARLIEST), _LATEST).astimezone(now.tzinfo)


def _parsed(typed: str, default: datetime, day_first: bool | None = None) -> datetime:
    if re.match(r"\s*\d{4}", typed):
        day_first = False
    elif re.match(r"\s*\d{1,2}\. ?\d{1,2}\.", typed):  # nobody puts the month first with dots
        day_first = True
    orders = (False, True) if day_first is None else (day_first,)
    try:
        readings = {parser.parse(typed, default=default, dayfirst=order) for order in orders}
    except (ValueError, OverflowError) as error:
        raise Refusal(
            f'"{typed}" is not a date or time: write it like 2030-12-31 or "2030-12-31 18:00"'
        ) from error
    if len(readings) > 1:
        either = " or ".join(sorted(str(reading.date()) for reading in readings))
        raise Refusal(f'"{typed}" could be {either}: write it in that form')
    return readings.pop()
