"""One frame of a tracked face, described and matched."""

from dataclasses import dataclass

from recognizer.describe.description import Description
from recognizer.match.match import Match
from shared.cues import Placement, Position
from shared.vision.crop import FaceCrop


@dataclass(frozen=True)
class Sight:
    crop: FaceCrop
    description: Description
    match: Match
    model: int
    at: float
    position: Position | None = None

    @property
    def placement(self) -> Placement:
        return self.position.placement if self.position else Placement.NO_SCENE
