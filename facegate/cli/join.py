"""The commands for a node's own machine. They load no database."""

from pathlib import Path

import click
from msgspec.structs import replace

from facegate.cli.output import current_home
from shared.http_client import CERTIFICATES_FOLDER
from shared.joining import keep_join, read_join_file


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--host", help="The broker's name or address, if not the one in the file.")
@click.option("--username", help="A login of your own broker, in place of the file's. Asks for its password.")
def join(file: Path, host: str | None, username: str | None) -> None:
    """Make this machine a camera of a site, from its join file."""
    found = read_join_file(file)
    broker = replace(found.broker, host=(host or "").strip() or found.broker.host)
    if username:
        broker = replace(broker, username=username, password=click.prompt("Password", hide_input=True))
    keep_join(current_home(), replace(found, broker=broker))
    click.echo(f"Joined. Delete {file}, and start or restart `facegate camera`.")
    click.echo("`facegate doctor` checks the way to the site.")


@click.command("forget-certificates")
def forget_certificates() -> None:
    """Trust the next certificate of this machine's relays and cameras. Use it after you replace one."""
    files = list(current_home().nodes_folder.glob(f"*/{CERTIFICATES_FOLDER}/*.pem"))
    for file in files:
        file.unlink()
    click.echo(f"Certificates forgotten: {len(files)}")
