"""Backing a site up, restoring it, and checking what it has stored."""

import os
import time
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import click

from facegate.cli.output import COMMAND_LINE, current_home, current_store, emit, json_option, printable
from facegate.cli.prompts import ask_secret
from shared.counting import counted
from shared.errors import Refusal
from shared.operations import nightly_copy as copies
from shared.operations import restore as restoring
from shared.operations.backups import BEFORE_RESTORE_DAYS, make_backup
from shared.operations.site_alarms import clock_doubt, confirm_clock
from shared.store.maintenance.encryption import BackupKey, new_backup_key
from shared.store.site.lockdown import locked_down

_MOST_CHANGES_SHOWN = 30


@click.command()
@click.argument("file", type=Path)
@click.option("--encrypt", is_flag=True, help="Ask for a passphrase, without which the file cannot be read.")
@json_option
def backup(file: Path, encrypt: bool, as_json: bool) -> None:
    """Save the whole site to one file, even while it runs.

    The file holds faces and the site's keys, so encrypt it or keep it as safe as the site itself.
    """
    make_backup(current_store(), file, COMMAND_LINE, _new_key() if encrypt else None)
    size = file.stat().st_size
    how = "encrypted" if encrypt else "not encrypted: see --encrypt"
    text = f"Saved the site, with its key, to {file} ({size / 10**6:.1f} MB, {how})."
    emit(as_json, {"file": file, "bytes": size, "encrypted": encrypt}, text)


@click.command("nightly-copy")
@click.argument("folder", type=Path, required=False)
@click.option(
    "--encrypt/--no-encrypt", default=True, help="Ask for a passphrase (the default), or do without."
)
@click.option("--off", is_flag=True, help="Stop copying. The copies stay where they are.")
@json_option
def nightly_copy(folder: Path | None, encrypt: bool, off: bool, as_json: bool) -> None:
    """Copy each night's backup to a second folder, or show where it goes."""
    store = current_store()
    if off and folder:
        raise click.UsageError("give a folder or --off, not both")
    if off:
        copies.stop_nightly_copy(store, COMMAND_LINE)
    elif folder:
        copies.check_copy_folder(store, folder)
        first = copies.start_nightly_copy(store, folder, _new_key() if encrypt else None, COMMAND_LINE)
        click.echo(printable(f"Made the first copy: {first}"), err=True)
    if setting := copies.read_nightly_copy(store.home):
        text = f"Each night's backup is copied to {setting.folder}, {'' if setting.key else 'not '}encrypted."
        emit(as_json, {"folder": setting.folder, "encrypted": bool(setting.key)}, text)
    else:
        emit(as_json, {"folder": None, "encrypted": False}, "The nightly backups are not copied anywhere.")


@click.command()
@click.argument("file", type=Path)
@click.option("--give-back", is_flag=True, help="Ask about each change since the backup whether to undo it.")
@json_option
def restore(file: Path, give_back: bool, as_json: bool) -> None:
    """Put a backup in place of this site, which is saved first.

    Stop Facegate first. Access that was removed since the backup stays removed. Erased people stay erased.
    """
    from recognizer.people.erase import face_search  # the other commands here start without SciPy

    home = current_home()
    restored = restoring.restore(
        home,
        file,
        face_search,
        COMMAND_LINE,
        ask_passphrase=lambda: _passphrase(is_new=False),
        gives_back=_GiveBackQuestion(is_asked=give_back).answer,
    )
    lines = _restore_report(restored)
    if locked_down(home):
        lines.append("A lockdown is on: `facegate lockdown off` ends it.")
    if doubt := clock_doubt(current_store()):
        lines.append(f"The clock is in doubt: {doubt}. If it is right, run `facegate confirm clock`.")
    emit(as_json, asdict(restored), "\n".join(lines))


@click.command()
@json_option
def verify(as_json: bool) -> None:
    """Check that the log is unaltered and the database is intact."""
    from recognizer.verification import site_faults  # the other commands here start without SciPy

    faults = site_faults(current_store())
    sound = "The event log and the audit trail are as Facegate wrote them, and the database is sound."
    emit(as_json, {"intact": not faults, "faults": faults}, "\n".join(faults) or sound)
    if faults:
        raise Refusal(f"the site's records cannot be trusted: {faults[0]}")


@click.group()
def confirm() -> None:
    """Say that the clock is right, or that you have reviewed a restore."""


@confirm.command("clock")
@json_option
def confirm_the_clock(as_json: bool) -> None:
    """Say that the clock is right although it jumped. Data past its retention period then expires."""
    confirm_clock(current_store(), COMMAND_LINE)
    now = datetime.now(UTC)
    emit(as_json, {"now": now.isoformat()}, f"The clock is trusted: it is {now:%Y-%m-%d %H:%M} UTC.")


@confirm.command("restore")
@json_option
def confirm_the_restore(as_json: bool) -> None:
    """Say that you have reviewed what a restore on a new machine brought back."""
    restoring.confirm_restore(current_store(), COMMAND_LINE)
    emit(as_json, {"reviewed": True}, "The restore is marked as reviewed.")


class _GiveBackQuestion:
    def __init__(self, is_asked: bool) -> None:
        self._last = "" if is_asked else "none"

    def answer(self, change: str) -> bool:
        if self._last not in ("all", "none"):
            question = printable(f"Since the backup, {change}. Undo that?")
            choices = click.Choice(["y", "n", "all", "none"], case_sensitive=False)
            self._last = click.prompt(question, "n", type=choices, err=True)
        return self._last in ("y", "all")


def _restore_report(restored: restoring.Restored) -> list[str]:
    made, days = datetime.fromtimestamp(restored.made_at, UTC), int(time.time() - restored.made_at) // 86_400
    age = f"{counted(days, 'day')} old" if days > 0 else "less than a day old"
    lines = [f"Restored the site as it was on {made:%Y-%m-%d at %H:%M} UTC. The backup is {age}."]
    if restored.erased_again:
        lines.append(f"Carried out again: {counted(restored.erased_again, 'erasure')}.")
    for heading, changes in (
        ("Changed since the backup, and kept so (--give-back asks about each):", restored.kept),
        ("Undone, as you confirmed:", restored.given_back),
    ):
        if changes:
            lines += [heading, *(f"  {change}" for change in changes[:_MOST_CHANGES_SHOWN])]
        if more := changes[_MOST_CHANGES_SHOWN:]:
            lines.append(f"  and {len(more)} more")
    if restored.replaced_another_site:
        lines.append("Warning: this backup is of another site than the one that was here.")
    if restored.former_site:
        kept_for = "" if restored.replaced_another_site else f" within {BEFORE_RESTORE_DAYS} days"
        lines.append(f"To go back, restore this file{kept_for}: {restored.former_site}")
    if restored.lost_marks:
        lines.append(
            'The newer "Not this person" marks were lost with the database, so a look-alike may get in again'
            f" as: {', '.join(restored.lost_marks)}. Review their next visits."
        )
    if restored.needs_review:
        lines.append(
            "This machine does not know what was taken away since the backup, so that has come back. Review"
            " people, badges, accounts, tokens and cameras, and then run `facegate confirm restore`."
        )
    return lines + [f"Warning: in this backup, {fault}" for fault in restored.log_faults]


def _new_key() -> BackupKey:
    return new_backup_key(_passphrase(is_new=True))


def _passphrase(is_new: bool) -> str:
    return os.environ.get("FACEGATE_PASSPHRASE") or ask_secret("Passphrase", twice=is_new)
