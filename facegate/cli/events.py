"""Searches the log from the command line."""

from datetime import datetime

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit, json_option
from facegate.event_lines import event_line
from shared.dates import parse_moment
from shared.operations.history import record_look_up
from shared.reasons import Result
from shared.reports.event_rows import filter_in_words
from shared.store.log.event_search import EventFilter, search_events
from shared.store.people.people import pick_person
from shared.store.site.doors import pick_door
from shared.store.site.settings import read_site


@click.command()
@click.option(
    "--last", type=click.IntRange(1, 100_000), default=20, show_default=True, help="How many to show."
)
@click.option("--person", help="A name or staff id. The look-up is noted in the audit trail.")
@click.option("--door")
@click.option("--result", type=click.Choice([*map(str, Result), "alarm"], case_sensitive=False))
@click.option(
    "--since", metavar="TIME", help='From this time on the site\'s clock, such as "2030-01-07 14:00".'
)
@click.option("--until", metavar="TIME", help="Before this time.")
@json_option
def events(
    last: int, person: str | None, door: str | None, result: str | None, as_json: bool, **times: str | None
) -> None:
    """Show the newest events of the log that match."""
    store = current_store()
    now = datetime.now(read_site(store).zone)
    since, until = (
        None if typed is None else parse_moment(typed, now).timestamp()
        for typed in (times["since"], times["until"])
    )
    wanted = EventFilter(
        person=None if person is None else pick_person(store, person, partly=True).id,
        door=None if door is None else pick_door(store, door).id,
        result=None if result in (None, "alarm") else Result(result),
        alarms_only=result == "alarm",
        since=since,
        until=until,
    )
    if wanted.person:
        record_look_up(store, wanted.person, filter_in_words(store, wanted), COMMAND_LINE)
    for event in reversed(search_events(store, wanted, limit=last)):
        emit(as_json, *event_line(store, event, with_names=True))
