"""A camera's fitness for judging liveness, in the words that its page and `doctor` share."""

from typing import NamedTuple

from shared.messages.health import FaceLight, FaceSize, SceneHealth, SceneState


class SceneCheck(NamedTuple):
    topic: str
    good: bool | None  # None until the camera has seen enough to tell
    detail: str
    advice: str = ""


_SCENES: dict[SceneState, SceneCheck] = {
    "known": SceneCheck("scene", True, "the empty doorway is known"),
    "unknown": SceneCheck(
        "scene",
        False,
        "the scene is not known yet, so a face alone opens no real lock",
        "Step out of view for a few seconds, and take any picture of a face out of it.",
    ),
    "changed": SceneCheck(
        "scene",
        False,
        "the view is not the known scene, so a face alone opens no real lock",
        "Put the camera back and clear its view. If the new view is right, accept it.",
    ),
}
_BACKGROUNDS = {
    False: SceneCheck("background", True, "the background has edges, which a picture cannot match by chance"),
    True: SceneCheck(
        "background",
        False,
        "the background is plain, so only its colour tells it from a picture",
        "It works, but a large sign behind the visitor is safer. Hang one up, and accept the view.",
    ),
}
_SIZES: dict[FaceSize, SceneCheck] = {
    "unseen": SceneCheck("face size", None, "no face has been seen since the camera started"),
    "good": SceneCheck("face size", True, "faces are large enough, with room around them"),
    "small": SceneCheck(
        "face size", False, "faces are small", "Move the camera nearer to where people stop."
    ),
    "close": SceneCheck(
        "face size", False, "faces fill the view", "Move the camera back, or use a wider lens."
    ),
}
_LIGHTS: dict[FaceLight, SceneCheck] = {
    "unseen": SceneCheck("light", None, "the light is judged when a face is seen"),
    "good": SceneCheck("light", True, "there is enough light on faces"),
    "dim": SceneCheck("light", False, "the doorway is dim", "Add a lamp."),
    "backlit": SceneCheck(
        "light", False, "faces are dark against a bright background", "Add a lamp beside the camera."
    ),
}


def scene_checks(health: SceneHealth) -> list[SceneCheck]:
    background = [_BACKGROUNDS[health.plain]] if health.state == "known" else []
    return [_SCENES[health.state], *background, _SIZES[health.face_size], _LIGHTS[health.light]]
