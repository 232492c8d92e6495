"""The `facegate` command: finds the subcommand, and turns any failure into one line."""

import difflib
import gc
import importlib
import io
import logging
import os
import signal
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from facegate.cli.output import printable
from shared.errors import Refusal, os_error_in_words

# Help section → command → its module in facegate.cli, and its line of help. Only the module of the command
# that runs is imported, so that each starts quickly.
SECTIONS = {
    "Running": {
        "demo": ("services", "See it all work, on sample faces and with a simulated lock."),
        "run": ("services", "Run the whole system, with every camera of this machine."),
        "camera": ("services", "Run this machine's camera nodes, with their locks."),
        "recognizer": ("services", "Run the recognizer, which decides, logs and unlocks."),
        "dashboard": ("services", "Run the dashboard, with its nightly jobs and integrations."),
        "doctor": ("doctor", "Check cameras, broker, locks, models, disk and clock."),
    },
    "People": {
        "enroll": ("enroll", "Enrol people from photos."),
        "import": ("importing", "Add and update people from a staff list, in CSV or .xlsx."),
        "import-mapping": ("importing", "Show or change what a staff list's headings and values mean."),
        "person": ("people", "List, show, add, change and export people."),
        "badge": ("badges", "Give out badges, and mark them as lost or returned."),
        "pass": ("passes", "Issue and end visitors' passes."),
        "erase": ("people", "Erase a person permanently, from the nightly backups too."),
    },
    "Recognition": {
        "identify": ("identify", "Say who is in each photo, or folder of photos."),
        "replay": ("replay", "Play clips through a door's whole decision."),
        "train": ("training", "Retrain now, as every night."),
        "rollback": ("training", "Go back to the model before this one, or to MODEL (0: shipped)."),
        "models": ("training", "Show what recognition uses, and fetch the learned models."),
        "evaluate": ("evaluate", "Measure misses and false grants on your own photos."),
    },
    "Access": {
        "group": ("access", "Groups of people. Rules give access to groups."),
        "schedule": ("access", "Weekly hours, in the site's time zone."),
        "holiday": ("holidays", "Days on which schedules stay closed."),
        "rule": ("access", "Rules, each of which lets a group use a door."),
        "why": ("access", "Say whether PERSON would get in at DOOR, now or at TIME, and why."),
        "lockdown": ("guard", "Stop all unlocks, or allow them again."),
        "unlock": ("guard", "Unlock a door once, and wait until its relay confirms."),
        "hold": ("guard", "Hold a door unlocked until a set time, as for a delivery."),
        "evacuation": ("guard", "Release the doors that are marked for evacuation, or end that."),
        "roll-call": ("roll_call", "List who came in today, and tick them off."),
        "unblock": ("guard", "Lift the limit that wrong PINs or badges have put on a door."),
        "events": ("events", "Show the newest events of the log that match."),
        "report": ("reports", "Report who can open what, the entries, the people or the audit trail."),
        "set": ("settings", "Change one of the site's settings, or list them."),
    },
    "Doors": {
        "door": ("doors", "Doors and gates, their locks and their modes."),
        "cameras": ("cameras", "The cameras at the doors."),
        "reader": ("readers", "Card readers and keypads, on OSDP or Wiegand."),
        "forget-certificates": ("join", "Trust the next certificate of this machine's relays and cameras."),
    },
    "Several machines": {
        "mosquitto": ("machines", "Set up Mosquitto, for cameras on other machines."),
        "logins": ("machines", "Show the broker's logins, with their passwords and topics."),
        "join-file": ("cameras", "Write the join file of a camera on another machine."),
        "join": ("join", "Make this machine a camera of a site, from its join file."),
    },
    "Other systems": {
        "screen": ("screens", "Pair tablets as door screens, with a PIN pad and a call button."),
        "alert": ("alerts", "Send alarms by email, Teams, Slack, ntfy and the like."),
        "webhook": ("integrations", "Send signed events and alarms to other systems."),
        "home-assistant": ("integrations", "Show doors and events in Home Assistant, over MQTT."),
        "token": ("tokens", "Make and revoke tokens for the JSON API."),
    },
    "Upkeep": {
        "account": ("accounts", "Manage the dashboard's accounts and their sessions."),
        "sign-in": ("sign_in", "Show how staff sign in, or change what the options name."),
        "backup": ("backups", "Save the whole site to one file, even while it runs."),
        "nightly-copy": ("backups", "Copy each night's backup to a second folder, or show where it goes."),
        "restore": ("backups", "Put a backup in place of this site, which is saved first."),
        "replace-keys": ("keys", "Replace every device key, broker password and certificate."),
        "verify": ("backups", "Check that the log is unaltered and the database is intact."),
        "confirm": ("backups", "Say that the clock is right, or that you have reviewed a restore."),
    },
    "Research": {
        "reproduce": ("reproduce", "Rerun the papers' experiments."),
        "fit-asm": ("fit_asm", "Fit the active shape model to marked photos."),
        "measure-asm": ("fit_asm", "Measure the active shape model's error on marked photos."),
        "fit-shipped": ("fit_shipped", "Rebuild the shipped PCA, ANFIS and stranger tail."),
    },
}
MODULES = {name: module for commands in SECTIONS.values() for name, (module, _) in commands.items()}


def _remember_home(context: click.Context, _option: click.Parameter, home: Path | None) -> None:
    if home is not None:
        context.meta["home"] = home


HOME_OPTION = click.Option(
    ["--home"],
    type=click.Path(file_okay=False, path_type=Path),
    callback=_remember_home,
    expose_value=False,
    help="The site's folder. Default: FACEGATE_HOME, else the platform's data folder.",
)


def _accept_home(command: click.Command) -> click.Command:
    """Lets --home stand anywhere on the line."""
    if HOME_OPTION not in command.params:
        command.params.append(HOME_OPTION)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _accept_home(subcommand)
    return command


def _imported(module: str) -> ModuleType:
    """What imports make lives until the end, so the garbage collector is told not to search it."""
    gc.disable()
    try:
        return importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        module = vars(_imported(f"facegate.cli.{MODULES[cmd_name]}"))
        commands = (found for found in module.values() if isinstance(found, click.Command))
        return _accept_home(next(command for command in commands if command.name == cmd_name))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in MODULES and (alike := difflib.get_close_matches(args[0].lower(), MODULES, 1)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {alike[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            if sys.stderr.isatty():
                raise  # click then steps past the terminal's "^C" with an empty line
            raise click.Abort from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:<11}", summary) for name, (_, summary) in commands.items()])


@click.group(cls=Commands, params=[HOME_OPTION], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="facegate")
@click.pass_context
def facegate(context: click.Context) -> None:
    """Face access control for doors and gates. To see it work: facegate demo"""
    # SIGTERM unwinds a command as Ctrl-C does, so that scratch files go. A service has its Lifetime for that.
    if MODULES[context.invoked_subcommand or ""] != "services":
        signal.signal(signal.SIGTERM, signal.default_int_handler)


def main() -> None:
    # The matrices are small and the services share the cores, so BLAS threads only get in each other's way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name or "ω" may be missing from the locale's alphabet
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(facegate(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("stopped", 130)
    except Refusal as error:
        _fail(str(error))
    except OSError as error:
        _fail(os_error_in_words(error))
    except UnicodeEncodeError as error:  # the text is left out, as it may be a password
        _fail(f"an argument or a file's name is not {error.encoding.upper()} text: check the locale")
    except Exception as error:
        if type(error).__module__ == "sqlite3":  # not imported, since a camera node does without it
            _fail(f"the database cannot be used: {error}")
        if os.environ.get("FACEGATE_DEBUG"):
            raise
        _fail(f"unexpected {type(error).__name__}: {error} (FACEGATE_DEBUG=1 shows where)")


def _fail(message: str, status: int = 1) -> None:
    click.echo(f"Error: {printable(' '.join(message.splitlines()))}", err=True)
    sys.exit(status)
