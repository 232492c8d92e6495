"""Checks of the machine itself: its services, models, disk and clock."""

import shutil

from facegate.doctor.result import CheckResult
from shared.errors import Refusal
from shared.home import Home, write_private
from shared.vision.model_files import find_models

MEGABYTE = 1_000_000
CLOCK_SLACK_SECONDS = 60
SET_CLOCK = "Set the clock, and keep it right with `timedatectl set-ntp true`."


def check_models(home: Home, if_absent: CheckResult) -> CheckResult:
    try:
        found = find_models(home.models_folder)
    except Refusal as refusal:
        return CheckResult("models", "fault", str(refusal), "Replace that file, and restart Facegate.")
    return CheckResult("models", "ok", "the learned models are here and intact") if found else if_absent


def check_disk(home: Home, needed_bytes: int) -> CheckResult:
    probe = home.path / ".doctor"
    try:
        write_private(probe, bytes(4096))
        probe.unlink()
    except OSError as error:
        advice = "Free some space, or mend the disk or the folder's owner: nothing can be logged."
        return CheckResult("disk", "fault", f"cannot write in {home.path}: {error.strerror}", advice)
    free = shutil.disk_usage(home.path).free
    if free < needed_bytes:
        detail = f"only {free // MEGABYTE:,} MB are free, and {needed_bytes // MEGABYTE:,} MB are needed"
        advice = "Free some space, or keep fewer pictures and backups: see `facegate set`."
        return CheckResult("disk", "fault", detail, advice)
    return CheckResult("disk", "ok", f"{free // MEGABYTE:,} MB are free")


def check_node_clock(seconds_ahead: float) -> CheckResult:
    if abs(seconds_ahead) < CLOCK_SLACK_SECONDS:
        return CheckResult("clock", "ok", "it agrees with the site's")
    side = "ahead of" if seconds_ahead > 0 else "behind"
    detail = f"it is {abs(seconds_ahead) / 60:,.0f} minutes {side} the site's"
    advice = f"Doors and the log do not go by it, but others' TLS certificates do. {SET_CLOCK}"
    return CheckResult("clock", "warning", detail, advice)
