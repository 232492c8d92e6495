"""Weighs a face's place in the scene, its movement and its look, over the frames that gave its identity.

Live needs all three cues. A picture needs plain signs of one. Everything else is doubt, and accuses nobody.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Literal

from recognizer.describe.description import Description
from shared.access.hints import Hint
from shared.cues import Look, Movement, Placement

LIVE_ABOVE = 0.45
LIVE_BEFORE_A_WALL_ABOVE = 0.75  # a plain wall proves less, so the look must prove more
PHOTO_BELOW = 0.05
PHOTO_IN_POOR_LIGHT_BELOW = 0.005
FRAMES_OF_A_PHOTO = 3

IN_PLACE = Placement.IN_SCENE, Placement.BEFORE_PLAIN_WALL
_OUT_OF_PLACE = Placement.HIDDEN, Placement.FOREIGN
NO_EVIDENCE = Placement.NO_SCENE, Placement.SCENE_CHANGED, Placement.BADLY_LIT

_PLACEMENT_HINTS = {
    Placement.TOO_CLOSE: Hint.STEP_BACK,
    Placement.TOO_FAR: Hint.COME_CLOSER,
    Placement.HIDDEN: Hint.STAND_ALONE,
    Placement.FOREIGN: Hint.STAND_ALONE,
}


@dataclass(frozen=True)
class Liveness:
    placement: Placement
    movement: Movement
    look: Look
    score: float | None  # of the look, from 0 to 1

    @property
    def outcome(self) -> Literal["live", "picture", "doubt", "unjudged"]:
        """Further frames may settle a doubt. They cannot help a face that is unjudged."""
        if self.look is Look.PICTURE and self.placement not in IN_PLACE:
            return "picture"
        if self.look is Look.UNJUDGED or (self.look is Look.LIVE and self.placement in NO_EVIDENCE):
            return "unjudged"
        live = self.placement in IN_PLACE and self.movement is Movement.LIVELY and self.look is Look.LIVE
        return "live" if live else "doubt"

    @property
    def has_two_cues_against(self) -> bool:
        """Once the face has been watched for a while, such a doubt is a picture too."""
        other_cue = self.placement in _OUT_OF_PLACE or self.look is Look.PICTURE
        return other_cue and self.movement in (Movement.STILL, Movement.FLAT)

    @property
    def looks_doubtful(self) -> bool:
        return self.look not in (Look.LIVE, Look.UNJUDGED)

    @property
    def hint(self) -> Hint | None:
        if self.outcome != "doubt" or self.placement in NO_EVIDENCE:
            return None
        if self.placement in _PLACEMENT_HINTS:
            return _PLACEMENT_HINTS[self.placement]
        if self.look is not Look.LIVE:
            return Hint.MORE_LIGHT if self.look is Look.POOR_LIGHT else Hint.STEP_BACK
        return Hint.MOVE

    @property
    def cues(self) -> dict[str, str]:
        return {"scene": str(self.placement), "movement": str(self.movement), "look": str(self.look)}


def judge(faces: Sequence[Description], placements: Sequence[Placement], movement: Movement) -> Liveness:
    """Takes a description and a placement for each frame, the newest last."""
    placement = _placement_over(placements)
    scores = [face.liveness for face in faces if face.liveness is not None]
    poor_light = any(face.poor_light for face in faces)
    bar = LIVE_BEFORE_A_WALL_ABOVE if placement is Placement.BEFORE_PLAIN_WALL else LIVE_ABOVE
    if looks_like_a_photo(faces):
        look = Look.PICTURE
    # The median is asked too, so that one lucky frame of a photo cannot carry two others.
    elif scores and min(fmean(scores), median(scores)) <= bar:
        look = Look.POOR_LIGHT if poor_light else Look.UNCLEAR
    elif scores and min(scores) < PHOTO_BELOW:
        look = Look.UNCLEAR
    else:
        look = Look.LIVE if len(scores) == len(faces) else Look.UNJUDGED
    if poor_light and movement in (Movement.STILL, Movement.FLAT):
        movement = Movement.TOO_LITTLE  # noise hides the small movements of a real face
    return Liveness(placement, movement, look, fmean(scores) if scores else None)


def looks_like_a_photo(faces: Sequence[Description]) -> bool:
    verdicts = [is_a_photo(face) for face in faces if face.liveness is not None]
    return len(verdicts) >= FRAMES_OF_A_PHOTO and sum(verdicts) > len(verdicts) / 2


def is_a_photo(face: Description) -> bool:
    bar = PHOTO_IN_POOR_LIGHT_BELOW if face.poor_light else PHOTO_BELOW
    return face.liveness is not None and face.liveness < bar


def _placement_over(placements: Sequence[Placement]) -> Placement:
    """Someone may pass behind the head in one frame, though not in the newest."""
    out_of_place = [placement for placement in placements if placement not in IN_PLACE]
    if len(out_of_place) > 1 or placements[-1] not in IN_PLACE:
        return out_of_place[-1]
    return Placement.BEFORE_PLAIN_WALL if Placement.BEFORE_PLAIN_WALL in placements else Placement.IN_SCENE
