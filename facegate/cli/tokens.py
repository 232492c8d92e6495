"""Tokens for the JSON API."""

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit, emit_table, json_option
from shared.operations import tokens
from shared.store import names
from shared.store.integrations.tokens import SCOPES, all_tokens


@click.group()
def token() -> None:
    """Make and revoke tokens for the JSON API."""


@token.command("add")
@click.argument("name")
@click.argument("scopes", nargs=-1)
@json_option
def add_token(name: str, scopes: tuple[str, ...], as_json: bool) -> None:
    """Make a token with these scopes, and print it this once."""
    typed = " ".join(scopes).lower().replace(",", " ").split()
    added, secret = tokens.add_token(current_store(), name, typed, COMMAND_LINE)
    emit(as_json, {"id": added.id, "name": added.name, "scopes": added.scopes, "token": secret}, secret)


@token.command("scopes")
@json_option
def list_scopes(as_json: bool) -> None:
    """Show what each scope allows."""
    emit_table(as_json, [{"scope": scope, "allows": allows} for scope, allows in SCOPES.items()])


@token.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """Show the tokens, without their secrets."""
    rows = [{"id": one.id, "name": one.name, "scopes": one.scopes} for one in all_tokens(current_store())]
    emit_table(as_json, rows, "No tokens.")


@token.command("revoke")
@click.argument("name")
def revoke_token(name: str) -> None:
    """Stop a token from working, at once."""
    store = current_store()
    tokens.revoke_token(store, names.pick(all_tokens(store), name, "token").id, COMMAND_LINE)
    click.echo("Revoked.")
