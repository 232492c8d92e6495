"""Door screens."""

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.dashboard_port import running_port
from shared.languages import LANGUAGES, TABLETS_OWN
from shared.operations import screens
from shared.settings import read_settings
from shared.store import names
from shared.store.integrations.screens import all_screens
from shared.store.site import doors
from shared.store.site.doors import pick_door

LANGUAGE_HELP = f"{', '.join(LANGUAGES)}, or {TABLETS_OWN} for the tablet's own."


@click.group()
def screen() -> None:
    """Pair tablets as door screens, with a PIN pad and a call button."""


@screen.command("add")
@click.argument("door")
@click.option("--name", default="", help="Default: based on the door's name.")
@click.option("--language", default=TABLETS_OWN, show_default=True, help=LANGUAGE_HELP)
@json_option
def add_screen(door: str, name: str, language: str, as_json: bool) -> None:
    """Print a link that pairs one tablet with DOOR, once, within an hour."""
    store = current_store()
    web = read_settings(store.home).dashboard
    at = pick_door(store, door)
    added, code = screens.add_screen(store, at.id, name, COMMAND_LINE, language)
    path = f"/screen/pair?code={code}"
    port = running_port(store.home)
    link = f"{'https' if web.certificate else 'http'}://localhost:{port or web.port}{path}"
    here = f"that is {link}" if port else f"no dashboard runs now. Started without --port, it is {link}"
    text = f"On the tablet, open the dashboard's address followed by {path}\nOn this machine {here}"
    emit(as_json, {"name": added.name, "door": at.name, "code": code, "path": path}, text)


@screen.command("list")
@json_option
def list_screens(as_json: bool) -> None:
    """Show the screens and their doors."""
    store = current_store()
    door_names = doors.door_names(store)
    rows = [
        {
            "name": one.name,
            "door": door_names[one.door],
            "state": one.state,
            "language": one.language or TABLETS_OWN,
        }
        for one in all_screens(store)
    ]
    emit_table(as_json, rows, "No screens.")


@screen.command("set")
@click.argument("name")
@click.option("--language", required=True, help=LANGUAGE_HELP)
def set_screen(name: str, language: str) -> None:
    """Change the language of a screen."""
    store = current_store()
    chosen = names.pick(all_screens(store), name, "screen")
    spoken = screens.set_language(store, chosen.id, language, COMMAND_LINE).language
    click.echo(f"{chosen.name} speaks {LANGUAGES.get(spoken, 'the language of its tablet')}.")


@screen.command("revoke")
@click.argument("name")
def revoke_screen(name: str) -> None:
    """Unpair a screen, at once."""
    store = current_store()
    chosen = names.pick(all_screens(store), name, "screen")
    screens.revoke_screen(store, chosen.id, COMMAND_LINE)
    click.echo("Revoked.")
