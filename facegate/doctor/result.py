"""The result of one check."""

from dataclasses import dataclass
from typing import Literal

Check = Literal[
    "home",
    "broker",
    "recognizer",
    "camera",
    "liveness",
    "lock",
    "reader",
    "copy",
    "contact",
    "models",
    "disk",
    "clock",
]


@dataclass(frozen=True)
class CheckResult:
    check: Check
    state: Literal["ok", "warning", "fault"]
    detail: str
    advice: str = ""
    subject: str = ""  # which camera or door
