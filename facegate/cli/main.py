"""The `facegate` command: finds the subcommand, and turns any failure into one line."""

import difflib
import importlib
import io
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from facegate.cli.output import printable
from shared.errors import Refusal

# Help section → command → module of facegate.cli. Only that module is imported.
SECTIONS = {
    "Running": {
        "demo": "services", "run": "services", "camera": "services", "recognizer": "services",
        "dashboard": "services", "doctor": "doctor",
    },
    "People": {"enroll": "enroll", "import": "enroll", "person": "people", "erase": "people"},
    "Recognition": {
        "identify": "identify", "replay": "identify", "train": "training", "rollback": "training",
        "models": "training", "evaluate": "evaluate",
    },
    "Access": {
        "group": "access", "schedule": "access", "holiday": "access", "rule": "access", "why": "access",
        "lockdown": "guard", "unlock": "guard", "events": "guard", "set": "settings",
    },
    "Doors": {"door": "doors", "cameras": "cameras"},
    "Several machines": {
        "mosquitto": "machines", "logins": "machines", "join-file": "machines", "join": "machines",
    },
    "Other systems": {
        "screen": "screens", "webhook": "integrations", "home-assistant": "integrations",
        "token": "tokens",
    },
    "Upkeep": {"account": "accounts", "backup": "upkeep", "restore": "upkeep", "verify": "upkeep"},
    "Research": {
        "reproduce": "reproduce", "fit-asm": "fit_asm", "measure-asm": "fit_asm",
        "fit-shipped": "fit_shipped",
    },
}  # fmt: skip
MODULES = {name: module for commands in SECTIONS.values() for name, module in commands.items()}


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


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        module = vars(importlib.import_module(f"facegate.cli.{MODULES[cmd_name]}"))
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
        for title, names in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(f"{one.name:<11}", one.get_short_help_str(70)) for one in commands])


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
    except (Refusal, OSError) as error:
        _fail(str(error))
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
