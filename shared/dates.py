"""Dates and times as people type them. What could mean two days is refused, not guessed."""

import re
from datetime import date, datetime

from dateutil import parser

from shared.errors import Refusal


def parse_day(typed: str) -> date:
    # Whatever the text leaves out comes from the default, so two defaults show it up.
    days = {_parsed(typed, datetime(year, month, month)).date() for year, month in ((2000, 1), (2004, 3))}  # noqa: DTZ001
    if len(days) > 1:
        raise Refusal(f'"{typed}" is not a whole date: write it like 2030-12-31')
    return days.pop()


def parse_moment(typed: str, now: datetime) -> datetime:
    """In the zone of `now`. "mon 9:00" is the coming Monday, and a time alone is today."""
    moment = _parsed(typed, now.replace(hour=0, minute=0, second=0, microsecond=0))
    return moment.astimezone(now.tzinfo)


def _parsed(typed: str, default: datetime) -> datetime:
    year_first = bool(re.match(r"\s*\d{4}", typed))
    try:
        readings = {
            parser.parse(typed, default, dayfirst=first and not year_first) for first in (False, True)
        }
    except (ValueError, OverflowError) as error:
        raise Refusal(
            f'"{typed}" is not a date or time: write it like 2030-12-31 or "2030-12-31 18:00"'
        ) from error
    if len(readings) > 1:
        either = " or ".join(sorted(str(reading.date()) for reading in readings))
        raise Refusal(f'"{typed}" could be {either}: write it in that form')
    return readings.pop()
