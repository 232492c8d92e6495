"""Asks the user at a terminal. In a script, the answer is read from standard input."""

import sys

import click

from facegate.cli.output import printable


def agrees(question: str) -> bool:
    if sys.stdin.isatty():
        return click.confirm(printable(question), err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def ask_secret(label: str, twice: bool = True) -> str:
    """A secret is never an argument, which the shell's history and other users would see."""
    if sys.stdin.isatty():
        return str(click.prompt(label, hide_input=True, confirmation_prompt=twice, err=True))
    return sys.stdin.readline().rstrip("\r\n")
