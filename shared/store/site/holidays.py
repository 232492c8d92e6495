"""Holidays: single days, ranges, yearly ones and countries' calendars."""

from datetime import MAXYEAR, UTC, date, datetime
from functools import lru_cache

import msgspec

from shared.store.database import Store


class Holiday(msgspec.Struct, frozen=True, kw_only=True):
    """Has either both days or a calendar."""

    id: int = 0
    name: str
    first_day: date | None = None
    last_day: date | None = None
    yearly: bool = False
    calendar: str = ""  # a country's code, perhaps with a region's: DE or DE-BY
    skipped: tuple[date, ...] = ()  # days that staff made ordinary again

    @property
    def when(self) -> str:
        if not (self.first_day and self.last_day):
            return f"the public holidays of {self.calendar}"
        ends = dict.fromkeys([self.first_day, self.last_day])
        if self.yearly:
            return " to ".join(f"{day.day} {day:%b}" for day in ends) + ", every year"
        return " to ".join(f"{day:%A}, {day.day} {day:%b %Y}" for day in ends)


def all_holidays(store: Store) -> list[Holiday]:
    return store.all(Holiday, "SELECT * FROM holidays ORDER BY calendar = '', NOT yearly, first_day, id")


def holiday_days(store: Store, around: date | None = None) -> dict[date, str]:
    """Returns the names of the holidays in the year of that day, the year before and the year after."""
    year = (around or datetime.now(UTC)).year
    years = range(max(year - 1, 1), min(year + 1, MAXYEAR) + 1)
    holidays = all_holidays(store)
    return dict(sorted(named for one in holidays for year in years for named in days_in(one, year).items()))


@lru_cache(maxsize=4096)
def days_in(holiday: Holiday, year: int) -> dict[date, str]:
    """Returns the holiday's days in one year, with their names. Each decision at a door needs them."""
    first, last = holiday.first_day, holiday.last_day
    if first and last:
        whole_year = range(date(year, 1, 1).toordinal(), date(year, 12, 31).toordinal() + 1)
        covers = _in_yearly_range if holiday.yearly else lambda first, day, last: first <= day <= last
        days = {day: holiday.name for day in map(date.fromordinal, whole_year) if covers(first, day, last)}
    else:
        days = calendar_days(holiday.calendar, year)
    return {day: name for day, name in days.items() if day not in holiday.skipped}


def calendar_days(calendar: str, year: int) -> dict[date, str]:
    from holidays import country_holidays  # slow to load, and most sites have no calendar

    country, _, region = calendar.partition("-")
    found = country_holidays(country, subdiv=region or None, years=year, language="en_US")
    return {day: name for day, name in found.items() if day.year == year}


def _in_yearly_range(first: date, day: date, last: date) -> bool:
    start, middle, end = ((one.month, one.day) for one in (first, day, last))
    return start <= middle <= end if start <= end else not end < middle < start
