"""What a door's states ask to have done, and how a relay answers."""

from dataclasses import dataclass

from shared.messages.node import ReportKind


@dataclass(frozen=True)
class Switch:
    seconds: float  # on for this long; 0 is off


@dataclass(frozen=True)
class Notice:
    kind: ReportKind
    grant: int | None = None
    detail: str = ""


Action = Switch | Notice


class RelayFault(Exception):
    """The message is a cause fit for the log, so it never quotes a URL, a command or a password."""

    def __init__(self, cause: str, maybe_on: bool = False) -> None:
        super().__init__(cause)
        self.maybe_on = maybe_on  # the relay said that it is on, or may have obeyed a command to switch on
