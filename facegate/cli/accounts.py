"""The dashboard's accounts and their sessions."""

import click

from facegate.cli.options import given
from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from facegate.cli.prompts import ask_secret
from shared.errors import Refusal
from shared.operations import accounts
from shared.operations.edits import Edit
from shared.operations.one_time_codes import remove_code
from shared.operations.signing_in import end_session
from shared.roles import ROLES, Role
from shared.store.database import Store
from shared.store.site.settings import read_site
from shared.store.staff.accounts import Account, account_named, all_accounts
from shared.store.staff.sessions import all_sessions

_ROLE = click.Choice(list(ROLES), case_sensitive=False)
_history_option = click.option(
    "--history/--no-history",
    default=None,
    help="Let a guard or a read-only account look up where people have been.",
)


@click.group()
def account() -> None:
    """Manage the dashboard's accounts and their sessions."""


@account.command()
@click.argument("name")
@click.option("--role", type=_ROLE, default="administrator", show_default=True)
@_history_option
@json_option
def add(name: str, role: Role, history: bool | None, as_json: bool) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    added = accounts.add_account(
        current_store(), name, role, ask_secret("Password"), COMMAND_LINE, history=bool(history)
    )
    emit(as_json, accounts.account_record(added), f"Added {added.name} ({added.role}).")


@account.command("list")
@json_option
def list_accounts(as_json: bool) -> None:
    """List the accounts."""
    emit_table(as_json, [accounts.account_record(one) for one in all_accounts(current_store())])


@account.command("set")
@click.argument("name")
@click.option("--role", type=_ROLE)
@_history_option
@click.option("--blocked/--unblocked", default=None, help="Block a single sign-on account.")
@json_option
def change(name: str, as_json: bool, **options: object) -> None:
    """Change an account. It applies from the account's next request."""
    store, changes = current_store(), given(options)
    if not changes:
        raise Refusal("say what to change: see `facegate account set --help`")
    saved = accounts.change_account(store, _named(store, name).id, Edit(changes), COMMAND_LINE)
    emit_table(as_json, [accounts.account_record(saved)])


@account.command()
@click.argument("name")
@json_option
def reset(name: str, as_json: bool) -> None:
    """Set a new password, end the account's sessions and lift its limit on tries."""
    store = current_store()
    found = _named(store, name)
    accounts.set_password(store, found.id, ask_secret("Password"), COMMAND_LINE)
    emit(as_json, {"name": found.name}, f"The password of {found.name} is set.")


@account.command("reset-code")
@click.argument("name")
@json_option
def reset_code(name: str, as_json: bool) -> None:
    """Remove the one-time code of someone who has lost their phone and recovery codes."""
    store = current_store()
    found = _named(store, name)
    remove_code(store, found.id, COMMAND_LINE)
    emit(as_json, {"name": found.name}, f"The one-time code of {found.name} is removed.")


@account.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Remove an account, which is signed out at once."""
    store = current_store()
    found = _named(store, name)
    accounts.remove_account(store, found.id, COMMAND_LINE)
    emit(as_json, {"name": found.name}, f"Removed {found.name}.")


@account.command("sessions")
@json_option
def list_sessions(as_json: bool) -> None:
    """List who is signed in."""
    store = current_store()
    site = read_site(store)
    rows = [
        {
            "session": one.id,
            "name": one.name,
            "address": one.address,
            "started": site.local(one.started).isoformat(timespec="seconds"),
            "seen": site.local(one.seen).isoformat(timespec="seconds"),
        }
        for one in all_sessions(store)
    ]
    emit_table(as_json, rows, "Nobody is signed in.")


@account.command("sign-out")
@click.argument("name")
@click.option("--session", type=int, help="Only this one of `facegate account sessions`.")
@json_option
def sign_out(name: str, session: int | None, as_json: bool) -> None:
    """End an account's sessions."""
    store = current_store()
    found = _named(store, name)
    with store.write():
        ended = [one.id for one in all_sessions(store, found.id)] if session is None else [session]
        for number in ended:
            end_session(store, number, COMMAND_LINE, found.id)
    emit(as_json, {"name": found.name, "ended": ended}, f"Sessions of {found.name} ended: {len(ended)}.")


def _named(store: Store, name: str) -> Account:
    if found := account_named(store, name):
        return found
    raise Refusal(f'there is no account "{name}": see `facegate account list`')
