"""What a camera node sends of a face. Photos are cut the same way, so every path sees the same bytes."""

import cv2
import msgspec
import numpy as np

from shared.vision.detect import Detection, Point
from shared.vision.picture import Picture, encode_jpeg
from shared.vision.scaling import Box, centre_of, cut_square, scaled, square_around, to_grey

GREY_SIDE = 144
GREY_IN_FACES = 1.5
SURROUNDINGS_IN_FACES = 2.7  # the region that the liveness model was trained on
WIDEST_FACE = 112


class FaceCrop(msgspec.Struct, frozen=True):
    grey: bytes  # the equalized `grey_square`: GREY_SIDE rows of GREY_SIDE raw pixels
    surroundings: bytes  # a colour JPEG
    box: Box  # in the pixels of the surroundings, as are the points
    points: tuple[Point, ...] | None
    width: int  # of the face in the frame that it came from

    def __repr__(self) -> str:
        return f"FaceCrop(width={self.width})"  # keeps faces out of logs


def grey_square(box: Box) -> Box:
    return square_around(box, GREY_IN_FACES)


def crop_face(frame: Picture, detection: Detection) -> FaceCrop:
    box = detection.box
    left, top, width, height = region_inside(frame, box, SURROUNDINGS_IN_FACES)
    scale = min(1.0, WIDEST_FACE / box[2])
    inside = detection.moved(scale, -left * scale, -top * scale)
    return FaceCrop(
        grey=equalized_face(frame, box).tobytes(),
        surroundings=encode_jpeg(scaled(frame[top : top + height, left : left + width], scale)),
        box=inside.box,
        points=inside.points,
        width=round(box[2]),
    )


def region_inside(picture: Picture, box: Box, times: float) -> tuple[int, int, int, int]:
    """Enlarges the box, then shifts and trims it until it lies inside the picture."""
    rows, columns = picture.shape[:2]
    width, height = min(columns, max(1, round(box[2] * times))), min(rows, max(1, round(box[3] * times)))
    x, y = centre_of(box)
    left = min(max(0, round(x - width / 2)), columns - width)
    top = min(max(0, round(y - height / 2)), rows - height)
    return left, top, width, height


def equalized_face(frame: Picture, box: Box) -> Picture:
    """Equalizes the `grey_square` by the face's own histogram, so that the background has no effect."""
    grey = to_grey(cut_square(frame, grey_square(box), GREY_SIDE))
    edge = round(GREY_SIDE * (1 - 1 / GREY_IN_FACES) / 2)
    counts = np.bincount(grey[edge:-edge, edge:-edge].ravel(), minlength=256)
    levels = (1.5 + 253 * (counts.cumsum() - counts / 2) / counts.sum()).astype(np.uint8)
    levels[0], levels[255] = 0, 255  # only dead and hot pixels stay extreme, for the median filter to find
    return np.asarray(cv2.LUT(grey, levels), np.uint8)
