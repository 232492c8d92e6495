"""Holidays."""

from datetime import date

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit_table, json_option
from shared.dates import parse_day
from shared.operations import holidays
from shared.store.names import pick
from shared.store.site.holidays import all_holidays, holiday_days


@click.group()
def holiday() -> None:
    """Days on which schedules stay closed."""


@holiday.command("list")
@click.option("--year", type=click.IntRange(1, 9999), help="List each day of this year that is a holiday.")
@json_option
def list_holidays(year: int | None, as_json: bool) -> None:
    """List the holidays as they were entered."""
    store = current_store()
    if year:
        days = holiday_days(store, date(year, 1, 1)).items()
        emit_table(as_json, [{"day": day, "name": name} for day, name in days if day.year == year])
        return
    rows = [
        {
            "day": one.first_day,
            "name": one.name,
            "last_day": one.last_day,
            "yearly": one.yearly,
            "calendar": one.calendar or None,
            "skipped": one.skipped,
            "id": one.id,
        }
        for one in all_holidays(store)
    ]
    emit_table(as_json, rows)


@holiday.command("add")
@click.argument("day")
@click.argument("name", default="Holiday")
@click.option("--until", metavar="DAY", help="The last day, if there are several.")
@click.option("--yearly", is_flag=True, help="On the same dates in every year.")
def add_holiday(day: str, name: str, until: str | None, yearly: bool) -> None:
    """Make DAY, such as 2030-12-25, a holiday."""
    first, last = parse_day(day), parse_day(until or day)
    added = holidays.add_holiday(current_store(), first, name, COMMAND_LINE, last_day=last, yearly=yearly)
    click.echo(f"{added.name}: {added.when}.")


@holiday.command("country")
@click.argument("country")
@click.argument("region", default="")
def add_calendar(country: str, region: str) -> None:
    """Follow the public holidays of COUNTRY, or of its REGION, in every year."""
    added = holidays.add_calendar(current_store(), country, COMMAND_LINE, region)
    click.echo(f"Following {added.name}. `facegate holiday list --year YEAR` shows the days.")


@holiday.command("remove")
@click.argument("day", metavar="DAY|NAME")
@click.option("--whole", is_flag=True, help="Remove the entry with this name or id, with all its days.")
def remove_holiday(day: str, whole: bool) -> None:
    """Make DAY an ordinary day again. The rest of its range or calendar stays."""
    store = current_store()
    if whole:
        removed = holidays.remove_holiday(store, pick(all_holidays(store), day, "holiday").id, COMMAND_LINE)
        click.echo(f"Removed {removed.name}: {removed.when}.")
    else:
        holidays.make_ordinary(store, parsed := parse_day(day), COMMAND_LINE)
        click.echo(f"{parsed:%A} {parsed} is an ordinary day.")
