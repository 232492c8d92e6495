"""What one face is worth against everyone enrolled."""

import msgspec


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
