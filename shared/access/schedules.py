"""Weekly schedules on the site's wall clock, and their text form: "mon-fri 08:00-18:00, sat 22:00-06:00"."""

import re
from collections.abc import Container
from datetime import date, datetime, timedelta

import msgspec

from shared.errors import Refusal

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_SETS = {"daily": range(7), "weekdays": range(5), "weekend": range(5, 7), "weekends": range(5, 7)}
DAY_MINUTES = 24 * 60
_TIME = r"\d{1,2}(?:[:.]\d\d)?(?: ?[ap]m)?"
_WINDOW = re.compile(rf"[\s,;]*(?P<days>[a-z][a-z,\s-]*?)\s*(?P<start>{_TIME})-(?P<end>{_TIME})[\s,;]*")
_EXAMPLE = 'write hours like "mon-fri 08:00-18:00, sat 22:00-06:00"'


class Window(msgspec.Struct, frozen=True):
    """Opens on each of its days (Monday is 0). An end at or before the start falls on the next day."""

    days: tuple[int, ...]
    start: int  # minutes after midnight, included
    end: int  # not included

    def opening_day(self, moment: datetime) -> date | None:
        """The day on which the window that covers this wall-clock moment opened, if one covers it."""
        length = (self.end - self.start) % DAY_MINUTES or DAY_MINUTES
        opened = moment.replace(tzinfo=None) - timedelta(minutes=self.start)
        covered = opened.weekday() in self.days and opened.hour * 60 + opened.minute < length
        return opened.date() if covered else None


class Schedule(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str
    windows: tuple[Window, ...]
    on_holidays: bool = False

    def covers(self, moment: datetime, holidays: Container[date] = ()) -> bool:
        """A night belongs to the day it starts on, so a holiday closes the night that follows it."""
        openings = (window.opening_day(moment) for window in self.windows)
        return any(day and (self.on_holidays or day not in holidays) for day in openings)


def parse_hours(text: str) -> tuple[Window, ...]:
    rest = re.sub(r"\s*(?:[-–—]|\bto\b)\s*", "-", text.casefold())
    windows = []
    while found := _WINDOW.match(rest):
        start, end = parse_time(found["start"]), parse_time(found["end"])
        # "9-5" could mean office hours or a twenty-hour night.
        if end <= start and re.fullmatch(r"[1-9]([:.]\d\d)?", found["end"]) and start <= 12 * 60:
            raise Refusal(f'"{found["start"]}-{found["end"]}" is ambiguous: use the 24-hour clock')
        windows.append(Window(_days(found["days"]), start % DAY_MINUTES, end))
        rest = rest[found.end() :]
    if rest or not windows:
        raise Refusal(f'cannot read "{rest or text}": {_EXAMPLE}')
    return tuple(windows)


def format_hours(windows: tuple[Window, ...]) -> str:
    return ", ".join(f"{_day_names(w.days)} {_clock(w.start)}-{_clock(w.end)}" for w in windows)


def parse_time(text: str) -> int:
    """Returns the minutes after midnight of a time such as "18:30" or "6.30pm"."""
    if not re.fullmatch(_TIME, text):
        raise Refusal(f'"{text[:80]}" is not a time of day: write it like 03:30')
    hour, minute = (*map(int, re.findall(r"\d+", text)), 0)[:2]
    twelve_hour = text.endswith("m")
    if minute > 59 or hour * 60 + minute > DAY_MINUTES or (twelve_hour and not 1 <= hour <= 12):
        raise Refusal(f'"{text}" is not a time of day')
    if twelve_hour:
        hour = hour % 12 + 12 * text.endswith("pm")
    return hour * 60 + minute


def _days(text: str) -> tuple[int, ...]:
    days: set[int] = set()
    for part in text.replace(",", " ").split():
        if part in DAY_SETS:
            days.update(DAY_SETS[part])
            continue
        first, _, last = part.partition("-")
        start, end = _day(first), _day(last or first)
        days.update((start + step) % 7 for step in range((end - start) % 7 + 1))
    return tuple(sorted(days))


def _day(word: str) -> int:
    for number, name in enumerate(DAYS):
        if len(word) >= 2 and name.startswith(word):
            return number
    raise Refusal(f'"{word}" is not a day: {_EXAMPLE}')


def _day_names(days: tuple[int, ...]) -> str:
    if len(days) > 2 and days[-1] - days[0] == len(days) - 1:
        return f"{DAYS[days[0]][:3]}-{DAYS[days[-1]][:3]}"
    return " ".join(DAYS[day][:3] for day in days)


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
