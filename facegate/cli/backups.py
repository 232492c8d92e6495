"""Backing a site up, restoring it, and checking its log."""

from dataclasses import asdict
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import click

from facegate.cli.output import COMMAND_LINE, current_home, current_store, emit, json_option
from shared.counting import counted
from shared.errors import Refusal
from shared.store.maintenance.backup import file_faults, log_faults, make_backup
from shared.store.site.lockdown import locked_down

_MOST_FAULTS_SHOWN = 100


@click.command()
@click.argument("file", type=Path)
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Save the whole site to one file, even while it runs.

    The file holds faces and the site's key, so keep it as safe as the site itself.
    """
    make_backup(current_store(), file, COMMAND_LINE)
    size = file.stat().st_size
    emit(
        as_json,
        {"file": file, "bytes": size},
        f"Saved the site, with its key, to {file} ({size / 10**6:.1f} MB).",
    )


@click.command()
@click.argument("file", type=Path)
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Put a backup in place of this site, which is saved first.

    Stop Facegate before. People who were erased here stay erased.
    """
    from recognizer.people import upkeep

    home = current_home()
    restored = upkeep.restore(home, file, COMMAND_LINE)
    made = datetime.fromtimestamp(restored.made_at, UTC)
    lines = [f"Restored the site as it was on {made:%Y-%m-%d at %H:%M} UTC."]
    if restored.erased_again:
        lines.append(f"Carried out again: {counted(restored.erased_again, 'erasure')}.")
    if restored.former_site:
        lines.append(f"The site that was here is in {restored.former_site}")
        lines.append("Groups, dates and rules are as they were in the backup.")
    if locked_down(home):
        lines.append("A lockdown is on: `facegate lockdown off` ends it.")
    lines += [f"Warning: in this backup, {fault}" for fault in restored.log_faults]
    emit(as_json, asdict(restored), "\n".join(lines))


@click.command()
@json_option
def verify(as_json: bool) -> None:
    """Check that the log is unaltered and the database sound."""
    store = current_store()
    faults = [f"database: {fault}" for fault in file_faults(store)]
    faults = faults or list(islice(log_faults(store), _MOST_FAULTS_SHOWN))
    sound = "The event log and the audit trail are as Facegate wrote them, and the database is sound."
    emit(as_json, {"intact": not faults, "faults": faults}, "\n".join(faults) or sound)
    if faults:
        raise Refusal(f"the site's records cannot be trusted: {faults[0]}")
