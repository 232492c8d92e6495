"""The dashboard's accounts, for the first one on a server and for a lost password."""

import sys

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.errors import Refusal
from shared.roles import ROLES, Role
from shared.store.staff.accounts import account_named, add_account, all_accounts, set_password


@click.group()
def account() -> None:
    """Add or list the dashboard's accounts, or reset a password."""


@account.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(list(ROLES), case_sensitive=False),
    default="administrator",
    show_default=True,
)
@json_option
def add(name: str, role: Role, as_json: bool) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    added = add_account(current_store(), name, role, _new_password(), COMMAND_LINE)
    emit(as_json, {"name": added.name, "role": added.role}, f"Added {added.name} ({added.role}).")


@account.command("list")
@json_option
def list_accounts(as_json: bool) -> None:
    """List the accounts."""
    emit_table(as_json, [{"name": one.name, "role": one.role} for one in all_accounts(current_store())])


@account.command()
@click.argument("name")
@json_option
def reset(name: str, as_json: bool) -> None:
    """Set a new password, end the account's sessions and lift its limit on tries."""
    store = current_store()
    found = account_named(store, name)
    if found is None:
        raise Refusal(f'there is no account "{name}": see `facegate account list`')
    set_password(store, found.id, _new_password(), COMMAND_LINE)
    emit(as_json, {"name": found.name}, f"The password of {found.name} is set.")


def _new_password() -> str:
    """Never an argument, which the shell's history and other users would see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
