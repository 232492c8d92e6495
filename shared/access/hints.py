"""What a person can do when the camera cannot tell that they are live."""

from enum import StrEnum


class Hint(StrEnum):
    STEP_BACK = "step back a little"
    COME_CLOSER = "come a little closer"
    MORE_LIGHT = "turn towards the light"
    MOVE = "move your head a little"
    STAND_ALONE = "step up alone"
