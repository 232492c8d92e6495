"""The result of matching one face against everyone enrolled."""

import msgspec

from shared.reasons import Reason

_MARKED_RULE = "too like a face that staff marked as not this person"


class Match(msgspec.Struct, frozen=True):
    candidate: int | None
    """The likeliest person, accepted or not. None when nobody is enrolled."""
    score: float | None
    """Z, from 0 to 1."""
    omega: float
    accepted: bool
    """Z ≥ ω, and no tie."""
    tie: bool = False
    runner_up: int | None = None
    runner_up_score: float | None = None
    inputs: dict[str, float] = {}
    """What the network saw for the candidate, by name."""
    rule: str = ""
    """The network's strongest rule, in words."""
    marked: bool = False
    """The tie is with a face that staff marked as not the candidate."""

    @property
    def refusal(self) -> Reason:
        """Why the face was not accepted, if it was not."""
        return Reason.MARKED_AS_ANOTHER if self.marked else Reason.TIE if self.tie else Reason.UNKNOWN

    def as_marked(self) -> "Match":
        return msgspec.structs.replace(self, accepted=False, tie=True, marked=True, rule=_MARKED_RULE)
