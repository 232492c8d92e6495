"""A person's badges: adding them, and marking them as lost or returned."""

import time
from collections.abc import Sequence
from typing import Any

import click

from facegate.cli.options import given_values, period_options
from facegate.cli.output import COMMAND_LINE, current_store, emit_table, json_option, printable
from facegate.cli.prompts import agrees
from shared.access.credentials import Credential, CredentialState
from shared.errors import Refusal
from shared.exclusive import is_running
from shared.operations import card_readings
from shared.operations.credentials import add_badge, change_credential
from shared.operations.edits import Edit
from shared.store.database import Store
from shared.store.people import credentials
from shared.store.people.directory import credential_record
from shared.store.people.people import get_person, pick_person
from shared.store.site.doors import pick_door

_POLL_SECONDS = 0.2

_badge_argument = click.argument("typed", metavar="BADGE")
_label_option = click.option("--label", help="Tells a person's badges apart. Default: its last digits.")


@click.group()
def badge() -> None:
    """Give out badges, and mark them as lost or returned.

    BADGE is a card's number in any spelling, or '#' and the id that `list` shows. A PIN has an id too.
    """


@badge.command("list")
@click.argument("typed", metavar="PERSON")
@json_option
def list_badges(typed: str, as_json: bool) -> None:
    """Someone's badges and PIN, in every state."""
    store = current_store()
    _show(store, credentials.credentials_of(store, pick_person(store, typed, partly=True).id), as_json)


@badge.command()
@click.argument("typed", metavar="PERSON")
@click.argument("number")
@_label_option
@period_options
@json_option
def add(typed: str, number: str, as_json: bool, **options: Any) -> None:
    """Give someone one more badge."""
    store = current_store()
    person, details = pick_person(store, typed).id, given_values(store, options)
    _show(store, [add_badge(store, person, number, COMMAND_LINE, **details)], as_json)


@badge.command()
@click.argument("typed", metavar="PERSON")
@click.argument("door")
@click.option("--yes", is_flag=True, help="Take the first new card, without asking.")
@json_option
def read(typed: str, door: str, yes: bool, as_json: bool) -> None:
    """Give someone the new card that is shown next at a door's reader."""
    store = current_store()
    person, at = pick_person(store, typed), pick_door(store, door)
    if not is_running(store.home, "recognizer"):
        raise Refusal("the recognizer is not running, so no reader is heard: start Facegate first")
    reading = card_readings.await_card(store, person.id, at.id)
    click.echo(f"Show the card at {printable(at.name)} within two minutes.", err=True)
    try:
        while card_readings.reading_state(reading, time.time()) == "waiting":
            time.sleep(_POLL_SECONDS)
            reading = card_readings.get_reading(store, person.id)
        if reading.card is None:
            raise Refusal("no new card was shown. One that someone has, or that is lost, does not count")
        if not yes and not agrees(f"Card {reading.card} was shown. Give it to {person.name}?"):
            raise Refusal("the card was not added: answer y, or add --yes")
        _show(store, [card_readings.give_read_card(store, person.id, reading.card, COMMAND_LINE)], as_json)
    finally:
        card_readings.cancel_reading(store, person.id)


@badge.command("set")
@_badge_argument
@_label_option
@period_options
@json_option
def change(typed: str, as_json: bool, **options: Any) -> None:
    """Change a badge's label, or when it is valid."""
    _change(typed, given_values(current_store(), options), as_json)


def _add_state_command(name: str, state: CredentialState, summary: str) -> None:
    @badge.command(name, help=summary)
    @_badge_argument
    @json_option
    def mark(typed: str, as_json: bool) -> None:
        _change(typed, {"state": state}, as_json)


_add_state_command("lost", "lost", "Stop a badge. Showing it then raises an alarm.")
_add_state_command("found", "active", "Let a lost badge open doors again.")
_add_state_command("returned", "returned", "Stop a badge, which can then be given to someone else.")


def _change(typed: str, values: dict[str, Any], as_json: bool) -> None:
    store = current_store()
    _show(store, [change_credential(store, _pick(store, typed).id, Edit(values), COMMAND_LINE)], as_json)


def _pick(store: Store, typed: str) -> Credential:
    if typed.startswith("#") and typed[1:].isdecimal():
        return credentials.get_credential(store, int(typed[1:]))
    found = credentials.find_credentials(store, "badge", credentials.digests_for(store.home, "badge", typed))
    if len(found) != 1:
        how_many = "several badges have" if found else "no badge has"
        raise Refusal(f'{how_many} the number "{typed}": see `facegate badge list PERSON`')
    return found[0]


def _show(store: Store, shown: Sequence[Credential], as_json: bool) -> None:
    records = [credential_record(one) | {"person": get_person(store, one.person).name} for one in shown]
    emit_table(as_json, records, "No badge or PIN.")
