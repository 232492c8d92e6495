"""The command that checks a machine."""

import logging
from dataclasses import asdict

import click

from facegate.cli.output import current_home, emit, json_option
from facegate.doctor.examination import examine
from shared.errors import Refusal


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check cameras, broker, locks, models, disk and clock.

    Works with or without the services running, and on a camera's own machine. It unlocks nothing.
    """
    logging.disable(logging.WARNING)  # what the parts would log is in the findings
    faults = 0
    for found in examine(current_home()):
        what = f'{found.check} "{found.subject}"' if found.subject else found.check
        advice = found.advice and f"\n{'':9}{found.advice}"
        emit(as_json, asdict(found), f"{found.state:<9}{what}: {found.detail}{advice}")
        faults += found.state == "fault"
    if faults:
        raise Refusal(f"{faults} of the checks found a fault")
