"""Shows and changes how staff sign in."""

from typing import Any

import click

from facegate.cli.options import given
from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from facegate.cli.prompts import ask_secret
from shared.operations.edits import Edit
from shared.operations.provider import change_sign_in, sign_in_fields
from shared.roles import ROLES
from shared.store.staff.sign_in_settings import groups_field, read_sign_in_settings


@click.command("sign-in")
@click.option(
    "--require-code/--no-require-code", default=None, help="Whether local accounts need a one-time code."
)
@click.option("--issuer", help='The OpenID Connect provider. "" removes it.')
@click.option("--client-id")
@click.option("--secret", is_flag=True, help="Ask for the client secret, or read it from standard input.")
@click.option("--claim", help="The claim that names a user's groups. Default: groups.")
@click.option(
    "--group",
    "groups",
    type=(click.Choice([*ROLES, "history"], case_sensitive=False), str),
    multiple=True,
    metavar="ROLE GROUP",
    help='Give a group a role, or "history". The groups that you name for a role replace its others.',
)
@json_option
def sign_in(secret: bool, groups: tuple[tuple[str, str], ...], as_json: bool, **options: Any) -> None:
    """Show how staff sign in, or change what the options name."""
    store = current_store()
    changes = given(options)
    for role, _ in groups:
        changes[groups_field(role)] = tuple(group for named, group in groups if named == role and group)
    if secret:
        changes["client_secret"] = ask_secret("Client secret").strip()
    settings = change_sign_in(store, Edit(changes), COMMAND_LINE) if changes else read_sign_in_settings(store)
    if as_json:
        emit(True, sign_in_fields(settings), "")
    else:
        emit_table(
            False, [{"setting": name, "value": value} for name, value in sign_in_fields(settings).items()]
        )
