"""A set of labelled photos, in each form that the experiments feed to a network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import cv2
import numpy as np

from recognizer.describe.asm import shipped_asm
from recognizer.describe.describer import Describer
from recognizer.describe.description import Description
from recognizer.describe.median import adaptive_median
from recognizer.describe.shape import as_pairs, as_shape, into_grey
from recognizer.describe.texture import shipped_texture_reader
from recognizer.evaluation.orl import PEOPLE, PHOTOS_EACH, orl_photo
from recognizer.evaluation.papers.tables import Column
from recognizer.methods.arrays import Floats, Labels
from shared.vision.crop import GREY_IN_FACES, GREY_SIDE, FaceCrop, crop_face
from shared.vision.detect import Detection, faces_in_photo, open_detector
from shared.vision.picture import Picture
from shared.vision.scaling import Box, resized

FACE_SIDE = round(GREY_SIDE / GREY_IN_FACES)


@dataclass(frozen=True)
class Faces:
    """Grey portraits, and the person that each shows. The photos are in order of person."""

    photos: Sequence[Picture]
    people: Labels

    @classmethod
    def by_person(cls, albums: Sequence[Sequence[Picture]]) -> Self:
        people = [person for person, album in enumerate(albums) for _ in album]
        return cls([photo for album in albums for photo in album], np.array(people))

    @cached_property
    def _detected(self) -> list[Box | None]:
        detector = open_detector(None)
        found = (faces_in_photo(detector, _in_colour(photo)) for photo in self.photos)
        return [faces[0].box if faces else None for faces in found]

    @property
    def undetected(self) -> int:
        return self._detected.count(None)

    @cached_property
    def boxes(self) -> list[Box]:
        """AdaBoost's boxes.

        Where it finds no face, the middle of the photo is used, so that none is left out.
        """
        return [box or _middle_of(photo) for box, photo in zip(self._detected, self.photos, strict=True)]

    @cached_property
    def _crops(self) -> list[FaceCrop]:
        return [
            crop_face(_in_colour(photo), Detection(box))
            for photo, box in zip(self.photos, self.boxes, strict=True)
        ]

    @cached_property
    def descriptions(self) -> list[Description]:
        describer = Describer(None)
        return [describer.describe(crop) for crop in self._crops]

    def whole(self, column: Column) -> Floats:
        """Gives the features of Sharma and Patterh, and of Lee.

        Their literal form is the whole filtered photo.
        """
        if column == "built_in":
            return self.with_asm(column)
        return _rows([adaptive_median(photo) for photo in self.photos])

    def without_asm(self, column: Column) -> Floats:
        """The equalized AdaBoost box, or the texture read as if every face had the mean shape."""
        greys = [_grey_of(crop) for crop in self._crops]
        if column == "built_in":
            asm = shipped_asm()
            reader = shipped_texture_reader()
            return _rows([reader.read(adaptive_median(grey), asm.in_box) for grey in greys])
        edge = (GREY_SIDE - FACE_SIDE) // 2
        return _rows([grey[edge:-edge, edge:-edge] for grey in greys])

    def with_asm(self, column: Column) -> Floats:
        """The equalized pixels inside the fitted contour, or the texture just as the door reads it."""
        if column == "built_in":
            return _rows([description.texture for description in self.descriptions])
        return _rows([_inside_contour(*pair) for pair in zip(self._crops, self.descriptions, strict=True)])


@cache
def orl_faces() -> Faces:
    return Faces.by_person(
        [[orl_photo(person + 1, photo + 1) for photo in range(PHOTOS_EACH)] for person in range(PEOPLE)]
    )


def targets_of(people: Labels) -> Floats:
    """An output per person, in rising order: 1 for the one shown and 0 for the others."""
    targets: Floats = (people[:, None] == np.unique(people)).astype(np.float64)
    return targets


def percent_named(outputs: Floats, targets: Floats) -> float:
    """How often the right person's output, and no other, is the largest."""
    largest = outputs == outputs.max(axis=1, keepdims=True)
    return 100 * float((largest == targets).all(axis=1).mean())


def _rows(arrays: Sequence[Picture | Floats]) -> Floats:
    return np.array([array.ravel() for array in arrays], np.float64)


def _in_colour(photo: Picture) -> Picture:
    return np.asarray(cv2.cvtColor(photo, cv2.COLOR_GRAY2BGR), np.uint8)


def _middle_of(photo: Picture) -> Box:
    height, width = photo.shape
    side = 0.8 * min(height, width)
    return (width - side) / 2, (height - side) * 0.7, side, side


def _grey_of(crop: FaceCrop) -> Picture:
    return np.frombuffer(crop.grey, np.uint8).reshape(GREY_SIDE, GREY_SIDE)


def _inside_contour(crop: FaceCrop, description: Description) -> Picture:
    points = as_pairs(into_grey(as_shape(description.outline), crop.box))
    contour = cv2.convexHull(points.clip(0, GREY_SIDE - 1).round().astype(np.int32))
    inside = cv2.fillConvexPoly(np.zeros((GREY_SIDE, GREY_SIDE), np.uint8), contour, 1)
    left, top, width, height = cv2.boundingRect(contour)
    face = np.asarray(_grey_of(crop) * inside, np.uint8)
    return resized(face[top : top + height, left : left + width], FACE_SIDE, FACE_SIDE)
