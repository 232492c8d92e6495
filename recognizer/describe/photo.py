"""Reads faces from photos by the live door's own steps, and checks those that are to be enrolled."""

import math
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from recognizer.describe.describer import Describer, surroundings_of
from recognizer.describe.description import Description
from shared.errors import Refusal
from shared.vision.crop import FaceCrop, crop_face
from shared.vision.detect import Detection, faces_in_photo, open_detector
from shared.vision.model_files import ModelFiles
from shared.vision.picture import Picture
from shared.vision.read import read_photo
from shared.vision.scaling import Box, centre_of, side_of, turned

SMALLEST_FACE = 40  # pixels wide
# Faces this wide must be this sharp. A small face has less detail to show however well it is focused.
LEAST_SHARPNESS = (80, 120), (0.37, 0.44)
MOST_YAW = 45  # degrees
LEAST_FIT = 0.12  # low, because beards and dark skin lower the fit of good photos too
_SURE_FIT = 0.35
_LEAST_EYE_SPREAD = 0.3
_TURNED = "the head is turned too far: look straight at the camera"
_RIVAL_SIZE = 0.8  # of the main face; anything smaller is a bystander


class SeveralFaces(Refusal):
    def __init__(self, crops: list[FaceCrop]) -> None:
        super().__init__("the photo shows several faces of similar size: crop it to the one person")
        self.crops = crops  # an index into these chooses one in `for_enrolment`


class PhotoReader:
    """Reads photos, for one thread at a time. A refusal gives the cause, and the caller adds the name."""

    def __init__(self, models: ModelFiles | None) -> None:
        self._detector = open_detector(models)
        self._describer = Describer(models, score_look=False)  # every photo is a photo
        self.feature_set = self._describer.feature_set

    def faces(self, source: Path | BinaryIO) -> list[FaceCrop]:
        """Returns at least one face, with the main one first."""
        picture, faces = self._detect(source)
        return [crop_face(picture, face) for face in faces]

    def _detect(self, source: Path | BinaryIO) -> tuple[Picture, list[Detection]]:
        picture = read_photo(source)
        faces = faces_in_photo(self._detector, picture)
        rows, columns = picture.shape[:2]
        if not faces and min(rows, columns) < 2 * SMALLEST_FACE:
            raise Refusal(
                f"the photo is too small ({columns}×{rows} pixels) to show a face: use a larger one"
            )
        return (picture, faces) if faces else self._detect_tilted(picture)

    def _detect_tilted(self, picture: Picture) -> tuple[Picture, list[Detection]]:
        """Turns the picture until a face is found, because both detectors need an upright face."""
        for degrees in (30, -30, 90, -90, 180):
            upright = turned(picture, degrees, 800)
            found = sorted(self._detector.detect(upright, len(upright) // 8), key=lambda f: -side_of(f.box))
            # Every further search is another chance to see a face in the wallpaper.
            if faces := [f for f in found if self.describe(crop_face(upright, f)).fit >= _SURE_FIT]:
                return upright, faces
        raise Refusal("no face was found: use a well-lit photo taken from the front")

    def describe(self, crop: FaceCrop) -> Description:
        return self._describer.describe(crop)

    def for_enrolment(self, source: Path | BinaryIO, face: int | None = None) -> tuple[FaceCrop, Description]:
        picture, faces = self._detect(source)
        crops = [crop_face(picture, found) for found in faces]
        if face is None and any(_rivals(other.box, faces[0].box, picture) for other in faces[1:]):
            raise SeveralFaces(crops)
        if face is not None and not 0 <= face < len(crops):
            raise Refusal("the chosen face is not in this photo: choose again")
        crop = crops[face or 0]
        # The ASM knows no profiles and takes them for half-turned faces, but YuNet's eyes draw together.
        if crop.points and math.dist(*crop.points[:2]) < _LEAST_EYE_SPREAD * side_of(crop.box):
            raise Refusal(_TURNED)
        description = self.describe(crop)
        check_for_enrolment(description)
        return crop, description

    def reread(self, stored: FaceCrop) -> tuple[FaceCrop, Description]:
        """Describes a crop that another detector cut, as this one would have cut it."""
        surroundings = surroundings_of(stored)
        face = self._detector.detect_near(surroundings, stored.box)
        crop = stored
        if face:
            # The stored JPEG is kept as it is, since encoding it again would lose detail.
            grey = crop_face(surroundings, face).grey
            width = round(stored.width * face.box[2] / stored.box[2])
            crop = msgspec.structs.replace(stored, grey=grey, box=face.box, points=face.points, width=width)
        return crop, self.describe(crop)


def _rivals(other: Box, main: Box, picture: Picture) -> bool:
    """Says whether the photo could be meant to show the other face.

    It is not if that face is cut off and the main face is in the middle.
    """
    rows, columns = picture.shape[:2]
    left, top, width, height = other
    cut_off = min(left, top, columns - left - width, rows - top - height) < 0.03 * width
    centred = abs(centre_of(main)[0] - columns / 2) < 0.2 * main[2]
    return side_of(other) >= _RIVAL_SIZE * side_of(main) and not (cut_off and centred)


def check_for_enrolment(description: Description) -> None:
    """Refuses a face that shows too little detail, because strangers could match it."""
    if description.width < SMALLEST_FACE:
        raise Refusal(
            f"the face is too small ({description.width} pixels wide, at least {SMALLEST_FACE} are needed): "
            "move closer or use a larger photo"
        )
    if description.sharpness < np.interp(description.width, *LEAST_SHARPNESS):
        raise Refusal("the face is blurred: hold the camera still, focus on the face and add light")
    if abs(description.yaw) > MOST_YAW:
        raise Refusal(_TURNED)
    if description.fit < LEAST_FIT:
        raise Refusal("the eyes, nose and mouth cannot be made out: uncover the face and light it evenly")
