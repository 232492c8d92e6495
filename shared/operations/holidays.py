"""Adds and removes holidays."""

import re
from datetime import date

from holidays import country_holidays
from holidays.registry import COUNTRIES
from msgspec.structs import replace

from shared.errors import NotFound, Refusal
from shared.store.database import Store, columns_of
from shared.store.log import audit
from shared.store.names import clean_name, folded
from shared.store.site.holidays import Holiday, all_holidays, days_in

LONGEST_DAYS = 365


def countries() -> dict[str, str]:
    """Returns the names of the countries that have a calendar, by their code."""
    return {code: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name, code, *_ in COUNTRIES.values()}


def add_holiday(
    store: Store, day: date, name: str, actor: str, *, last_day: date | None = None, yearly: bool = False
) -> Holiday:
    last_day = last_day or day
    if last_day < day:
        raise Refusal(f"the last day, {last_day}, is before the first, {day}")
    if (last_day - day).days >= LONGEST_DAYS:
        raise Refusal(f"a holiday can last {LONGEST_DAYS} days at most")
    return _add(store, Holiday(name=clean_name(name), first_day=day, last_day=last_day, yearly=yearly), actor)


def add_calendar(store: Store, country: str, actor: str, region: str = "") -> Holiday:
    """Follows a country's public holidays in every year. It takes "DE-BY" as well as "Germany", "Bayern"."""
    if coded := re.fullmatch(r"\s*([A-Za-z]{2})[-_/](\w+)\s*", country):
        country, region = coded[1], region or coded[2]
    names = countries()
    code = next(
        (code for name, code, *others in COUNTRIES.values() if _is_one_of(country, name, code, *others)), None
    )
    if code is None:
        raise Refusal(f'there is no calendar for "{country[:80]}": name a country, such as Germany or DE')
    if not region.strip():
        return _add(store, Holiday(name=names[code], calendar=code), actor)
    calendar = country_holidays(code)
    regions = {one: one for one in calendar.subdivisions} | calendar.subdivisions_aliases
    found = next((one for alias, one in regions.items() if _is_one_of(region, alias)), None)
    if found is None:
        known = ", ".join(calendar.subdivisions) or "none"
        raise Refusal(f'{names[code]} has no calendar for "{region[:80]}" (its regions are: {known})')
    return _add(store, Holiday(name=f"{names[code]} ({found})", calendar=f"{code}-{found}"), actor)


def remove_holiday(store: Store, holiday: int, actor: str) -> Holiday:
    """Removes a whole entry, with all its days."""
    with store.write():
        found = next((one for one in all_holidays(store) if one.id == holiday), None)
        if found is None:
            raise NotFound("there is no such holiday")
        store.delete("holidays", holiday)
        _record(store, actor, "removed", found, found.when)
    return found


def make_ordinary(store: Store, day: date, actor: str) -> None:
    """Takes out one day. The other days of its range, its calendar or other years stay."""
    with store.write():
        covering = [one for one in all_holidays(store) if day in days_in(one, day.year)]
        if not covering:
            raise Refusal(f"{day} is not a holiday")
        for one in covering:
            if one.first_day == one.last_day == day and not one.yearly:
                remove_holiday(store, one.id, actor)
            else:
                store.update("holidays", one.id, {"skipped": sorted([*one.skipped, day])})
                _record(store, actor, "changed", one, f"{day}: from a holiday to an ordinary day")


def _add(store: Store, holiday: Holiday, actor: str) -> Holiday:
    """Adding the same days again replaces their entry, and so gives them the new name."""
    with store.write():
        for same in (one for one in all_holidays(store) if one.when == holiday.when):
            store.delete("holidays", same.id)
        added = replace(holiday, id=store.insert("holidays", columns_of(holiday, "id")))
        _record(store, actor, "added", added, added.when)
    return added


def _record(store: Store, actor: str, action: str, holiday: Holiday, detail: str) -> None:
    # A holiday's name stays out of the trail, since it can be a person's: "Ann's farewell".
    audit.record(store, actor, action, "holiday", holiday.id, detail, name=holiday.calendar and holiday.name)


def _is_one_of(typed: str, *names: str) -> bool:
    return folded(typed).replace(" ", "") in (folded(name).replace(" ", "") for name in names)
