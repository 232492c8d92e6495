"""What each cue to liveness can say about a face. The event's page shows these words."""

from enum import StrEnum

import msgspec


class Placement(StrEnum):
    """Whether the face stands in the scene that its camera knows. The camera node works this out."""

    IN_SCENE = "stands in the known scene"
    BEFORE_PLAIN_WALL = "stands before the known plain wall"
    HIDDEN = "the known scene does not reach the head"
    FOREIGN = "its background is not the known scene"
    TOO_CLOSE = "too close for the scene to show"
    TOO_FAR = "too far away to compare with the scene"
    BADLY_LIT = "the scene is too dark or too bright to compare"
    NO_SCENE = "no scene is known, since the camera has not seen the doorway empty"
    SCENE_CHANGED = "the camera was moved or blocked"


class Movement(StrEnum):
    LIVELY = "moves as a real face does"
    STILL = "is perfectly still"
    FLAT = "moves only as a flat sheet does"
    TOO_LITTLE = "moved too little to tell"
    UNWATCHED = "not watched"


class Look(StrEnum):
    LIVE = "looks like a real face"
    UNCLEAR = "could be a face or a picture"
    POOR_LIGHT = "unclear in this poor light"
    PICTURE = "looks like a picture"
    UNJUDGED = "cannot be judged in a grey picture, or without the learned models"


class Position(msgspec.Struct, frozen=True):
    """Where a face stands in the whole frame, which the recognizer never sees."""

    box: tuple[float, float, float, float]  # left, top, width and height, in the frame's pixels
    placement: Placement
