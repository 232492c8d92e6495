"""The props for simulated clips: walls, lamps, rain, screens, and people cut from their recordings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from shared.vision.scaling import Box, centre_of, square_around

Image = NDArray[np.floating]  # with levels from 0 to 255, not yet rounded

FRAMES_PER_SECOND = 10
ROWS, COLUMNS = 480, 640
_DOWN, _ACROSS = np.mgrid[-1 : 1 : ROWS * 1j, -1 : 1 : COLUMNS * 1j].astype(np.float32)[..., None]


@dataclass(frozen=True)
class Recording:
    scene: Image  # with the person painted out
    frames: list[Image]
    faces: list[Box]
    outline: Image  # 1 on the person, in the first frame

    def before(self, background: Image, right: float = 0, size: float = 1) -> Iterator[Image]:
        """The person alone, cut out of each frame and set before another background."""
        for frame, face in zip(self.frames, self.faces, strict=True):
            follow = np.array(
                [[1, 0, face[0] - self.faces[0][0]], [0, 1, max(0, face[1] - self.faces[0][1])]]
            )
            outline = cv2.warpAffine(self.outline, follow, (COLUMNS, ROWS))
            yield pasted(background, frame, outline, size, right, (1 - size) * ROWS / 2)


def pasted(background: Image, picture: Image, mask: Image, size: float, right: float, down: float) -> Image:
    pose = np.array(cv2.getRotationMatrix2D((COLUMNS / 2, ROWS / 2), 0, size))
    pose[:, 2] += right, down
    cover = cv2.warpAffine(mask, pose, (COLUMNS, ROWS))[..., None]
    moved = cv2.warpAffine(picture, pose, (COLUMNS, ROWS), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return np.asarray(background + cover * (moved - background), np.float32)


def on_a_screen(
    scene: Image, shown: Iterable[Image], size: float, right: float = 0, bezel: int = 0, sway: float = 0
) -> Iterator[Image]:
    """A screen that loses no quality. It sways in the hand by `sway` pixels, or else is on a stand."""
    for number, picture in enumerate(shown):
        if bezel:
            inside = picture[bezel:-bezel, 4 * bezel : -4 * bezel]
            picture = np.full_like(picture, 15)
            picture[bezel:-bezel, 4 * bezel : -4 * bezel] = inside
        mask = np.ones((ROWS, COLUMNS), np.float32)
        mask[:, : 3 * bezel] = mask[:, COLUMNS - 3 * bezel :] = 0
        yield pasted(scene, picture, mask, size, right + sway * np.sin(number / 3), sway * np.cos(number / 4))


def plain_wall(random: np.random.Generator) -> Image:
    """A wall with no marks, lit unevenly and darker towards the corners."""
    across, down = random.uniform(-0.08, 0.08, 2)
    shading = 1 + across * _ACROSS + down * _DOWN - 0.06 * (_ACROSS**2 + _DOWN**2)
    return np.asarray(shading * random.uniform(150, 200) * random.uniform(0.94, 1.06, 3), np.float32)


def tinted(picture: Image, blue: float, green: float, red: float) -> Image:
    return picture * np.array([blue, green, red], np.float32)


def side_lamp(picture: Image) -> Image:
    """A warm lamp at the left, in place of most of the ceiling's light."""
    return np.asarray(tinted(picture, 0.75, 0.9, 1) * (0.75 - 0.3 * _ACROSS), np.float32)


def in_rain(picture: Image, random: np.random.Generator) -> Image:
    streaks = np.zeros((ROWS, COLUMNS), np.uint8)
    for x, y in random.integers((0, 0), (COLUMNS, ROWS), (250, 2)).tolist():
        cv2.line(streaks, (x, y), (x + 4, y + 28), 80, 1, cv2.LINE_AA)
    return np.asarray(picture + streaks[..., None] / np.float32(255) * (230 - picture), np.float32)


def through_a_wide_lens(picture: Image) -> Image:
    """Barrel distortion, which bends a flat sheet differently in each part of the view."""
    stretch = 1 + 0.2 * (_ACROSS**2 + (_DOWN * ROWS / COLUMNS) ** 2)
    return _moved_from(picture, _ACROSS * stretch, _DOWN * stretch)


def bent(picture: Image, face: Box, degrees: float) -> Image:
    """A sheet that is curved round an upright axis through the face, by this angle over the face's width."""
    middle, curvature = centre_of(face)[0] * 2 / COLUMNS - 1, np.radians(degrees) * COLUMNS / 2 / face[2]
    along = np.arcsin(np.clip((_ACROSS - middle) * curvature, -1, 1)) / curvature
    return _moved_from(picture, middle + along, _DOWN)


def _moved_from(picture: Image, across: Image, down: Image) -> Image:
    """Each pixel is taken from the given place, where the view runs from -1 to 1."""
    places = (np.concatenate([across, down], axis=2) + 1) * ((COLUMNS - 1) / 2, (ROWS - 1) / 2)
    x, y = cv2.split(places.astype(np.float32))
    return np.asarray(cv2.remap(picture, x, y, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE), np.float32)


def with_face_covered(picture: Image, face: Box) -> Image:
    left, top, side, _ = map(round, square_around(face, 1.3))
    covered = picture.copy()
    covered[max(0, top) : top + side, max(0, left) : left + side] = 200
    return covered


def seconds_of(picture: Image, seconds: float) -> list[Image]:
    return [picture] * round(seconds * FRAMES_PER_SECOND)
