"""Weekly schedules on the site's wall clock, and their text form: "mon-fri 08:00-18:00, sat 22:00-06:00"."""

import re
import unicodedata
from collections.abc import Container
from datetime import date, datetime, timedelta

import msgspec

from shared.errors import Refusal

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_SETS = {"daily": range(7), "weekdays": range(5), "weekend": range(5, 7), "weekends": range(5, 7)}
DAY_MINUTES = 24 * 60
LONGEST_HOURS = 1000  # characters
_NOON = 12 * 60
_TIME = r"(?:\d{3,4}|\d{1,2}(?:[:.h]\d\d|h)?)(?: ?[ap]m)?"
_WINDOW = re.compile(
    rf"[\s,;]*(?P<days>[a-z][a-z,\s-]*?)?[\s:,]*(?P<start>{_TIME})-(?P<end>{_TIME})(?!\d)[\s,;.]*"
)
# Other ways to write the same, in the order in which they are replaced.
_SPELLINGS = {
    r"\b24 ?[/x] ?7\b": "daily all day",
    r"\ball day\b|\b24 ?hours\b": "00:00-24:00",
    r"\bevery ?day\b": "daily",
    r"\b(12 ?)?noon\b": "12pm",
    r"\b(12 ?)?midnight\b": "12am",
    r"(?<=[\d ][ap])\.m\b\.?": "m",
    r"(?<=[a-z])\.": "",
    r"\band\b|[&/+]": ",",
    r"\bfrom\b": "",
    r"\s*(?:[-–—−]|\b(?:to|till|until|through|thru)\b)\s*": "-",
}
_EXAMPLE = 'write hours like "mon-fri 08:00-18:00, sat 22:00-06:00"'


class Window(msgspec.Struct, frozen=True):
    """Opens on each of its days (Monday is 0). An end at or before the start falls on the next day."""

    days: tuple[int, ...]
    start: int  # minutes after midnight, included
    end: int  # not included

    def opening_day(self, moment: datetime) -> date | None:
        """Returns the day on which the window opened, or None if it is closed at this wall-clock moment."""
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
        openings = (window.opening_day(_never_going_back(moment)) for window in self.windows)
        return any(day and (self.on_holidays or day not in holidays) for day in openings)


def _never_going_back(moment: datetime) -> datetime:
    """While an autumn hour repeats, the wall clock counts as standing still at that hour's last minute.

    Otherwise a window that ended at 02:30 would open again, and one that began at 02:30 would close.
    """
    while moment.fold:
        later = (moment + timedelta(minutes=1)).replace(fold=1)
        is_repeated = later.utcoffset() != later.replace(fold=0).utcoffset()
        moment = later if is_repeated else moment.replace(fold=0)
    return moment


def parse_hours(text: str) -> tuple[Window, ...]:
    """Times with no days before them take the last days named. If no days are named, they hold daily."""
    if len(text) > LONGEST_HOURS:
        raise Refusal(f"the hours can have {LONGEST_HOURS:,} characters at most")
    rest = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    for spelling, usual in _SPELLINGS.items():
        rest = re.sub(spelling, usual, rest)
    windows: list[Window] = []
    days: tuple[int, ...] = ()
    while found := _WINDOW.match(rest):
        if found["days"] and windows and not days:
            raise Refusal(f"put the days before each of their times: {_EXAMPLE}")
        days = _days(found["days"]) if found["days"] else days
        start, end = _stretch(found["start"], found["end"])
        # 24:00 is the end of a day, so a window that starts then opens on the next.
        opening_days = {(day + start // DAY_MINUTES) % 7 for day in days or range(7)}
        windows.append(Window(tuple(sorted(opening_days)), start % DAY_MINUTES, end))
        rest = rest[found.end() :]
    if rest or not windows:
        raise Refusal(f'cannot read "{(rest or text)[:80]}": {_EXAMPLE}')
    return tuple(windows)


def week_in_words(windows: tuple[Window, ...]) -> dict[str, str]:
    """Returns each weekday's hours, so that staff can check what was understood."""
    week: dict[str, list[str]] = {name.capitalize(): [] for name in DAYS}
    for day, start, length in sorted(open_stretches(windows)):
        week[DAYS[day].capitalize()].append(f"{_clock(start)}-{_clock(start + length)}")
    return {name: ", ".join(hours) or "closed" for name, hours in week.items()}


def open_stretches(windows: tuple[Window, ...]) -> list[tuple[int, int, int]]:
    """Returns the weekday, first minute and length of each. A night is cut in two at midnight."""
    stretches = []
    for window in windows:
        for day in window.days:
            if window.end > window.start:
                stretches.append((day, window.start, window.end - window.start))
            else:
                stretches += [(day, window.start, DAY_MINUTES - window.start), ((day + 1) % 7, 0, window.end)]
    return [stretch for stretch in stretches if stretch[2]]


def format_hours(windows: tuple[Window, ...]) -> str:
    return ", ".join(f"{_day_names(w.days)} {_clock(w.start)}-{_clock(w.end)}" for w in windows)


def parse_time(text: str) -> int:
    """Returns the minutes after midnight of a time such as "18:30" or "6.30pm"."""
    if not re.fullmatch(_TIME, text):
        raise Refusal(f'"{text[:80]}" is not a time of day: write it like 03:30')
    hour, minute = (*map(int, re.findall(r"\d{1,2}(?=\d\d)|\d{1,2}", text)), 0)[:2]
    twelve_hour = text.endswith("m")
    if minute > 59 or hour * 60 + minute > DAY_MINUTES or (twelve_hour and not 1 <= hour <= 12):
        raise Refusal(f'"{text}" is not a time of day')
    if twelve_hour:
        hour = hour % 12 + 12 * text.endswith("pm")
    return hour * 60 + minute


def _stretch(first: str, last: str) -> tuple[int, int]:
    """Returns a window's start and end. In "6-10pm" and "9am-5", the bare hour makes the shorter stretch."""
    start, end = parse_time(first), parse_time(last)
    bare_start, bare_end = _could_be_pm(first), _could_be_pm(last)
    if (bare_start and last.endswith("m")) or (bare_end and first.endswith("m")):
        starts = (start % _NOON, start % _NOON + _NOON) if bare_start else (start,)
        ends = (end % _NOON, end % _NOON + _NOON) if bare_end else (end,)
        readings = [(one, other) for one in starts for other in ends]
        return min(readings, key=lambda pair: (pair[1] - pair[0]) % DAY_MINUTES or DAY_MINUTES)
    # "9-5" could mean office hours or a twenty-hour night, and "1-5" an afternoon or the small hours.
    backwards = end <= start < _NOON + 60 and not re.fullmatch(r"\d\d:\d\d", last)
    if bare_end and (backwards or (bare_start and start < 6 * 60)):
        raise Refusal(f'"{first}-{last}" is ambiguous: use the 24-hour clock, or add am or pm')
    return start, end


def _could_be_pm(time: str) -> bool:
    return bool(re.fullmatch(r"([1-9]|1[0-2])([:.]\d\d)?", time))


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
        if len(word) >= 2 and (name.startswith(word) or word in (f"{name}s", f"{name[:3]}s")):
            return number
    raise Refusal(f'"{word}" is not a day: {_EXAMPLE}')


def _day_names(days: tuple[int, ...]) -> str:
    if len(days) > 2 and days[-1] - days[0] == len(days) - 1:
        return f"{DAYS[days[0]][:3]}-{DAYS[days[-1]][:3]}"
    return " ".join(DAYS[day][:3] for day in days)


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
