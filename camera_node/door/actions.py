"""What the lock's and the contact's state machines ask to have done."""

from dataclasses import dataclass

from shared.messages.node import ReportKind


@dataclass(frozen=True)
class Switch:
    """Switches the relay. A call to the relay that is still under way is cancelled first."""

    seconds: float  # on for this long; 0 is off
    grants: tuple[int, ...] = ()


@dataclass(frozen=True)
class Check:
    """Asks an idle relay whether it is there and off."""


@dataclass(frozen=True)
class Notice:
    """Tells the server what happened."""

    kind: ReportKind
    grant: int | None = None
    detail: str = ""


Action = Switch | Check | Notice
