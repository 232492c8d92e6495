"""Faces for pages: reading them from uploads, and framing stored ones as portraits."""

import base64
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import BinaryIO, cast

from werkzeug.datastructures import FileStorage

from recognizer.describe.describer import surroundings_of
from recognizer.describe.description import Description
from recognizer.describe.photo import PhotoReader
from recognizer.describe.shape import CURVES, RINGS
from recognizer.people.photos import (
    MOST_PHOTOS,
    TOO_MANY_PHOTOS,
    Album,
    Photo,
    RefusedPhoto,
    read_for_enrolment,
)
from recognizer.site import site_models
from shared.errors import Refusal
from shared.store.database import Store
from shared.vision.crop import FaceCrop, region_inside
from shared.vision.picture import Picture, encode_jpeg
from shared.vision.scaling import Box, cut_square

PORTRAIT_IN_FACES = 1.5
PORTRAIT_SIDE = 192


_reading = threading.Lock()
_reader_for = lru_cache(maxsize=1)(PhotoReader)


@contextmanager
def photo_reader(store: Store) -> Iterator[PhotoReader]:
    """Photos are read one at a time, which bounds memory and leaves the other cores to the doors."""
    models = site_models(store)
    with _reading:
        yield _reader_for(models)


def read_upload(store: Store, file: FileStorage, face: int | None = None) -> Photo:
    """`face` chooses one in a group photo."""
    with photo_reader(store) as reader:
        return read_for_enrolment(reader, file.filename or "photo", cast(BinaryIO, file.stream), face)


def read_uploads(store: Store, files: Sequence[tuple[FileStorage, int | None]]) -> Album:
    """Keeps the good photos, and names the others among the refused."""
    if len(files) > MOST_PHOTOS:
        raise Refusal(TOO_MANY_PHOTOS)
    album = Album()
    for file, face in files:
        try:
            album.photos.append(read_upload(store, file, face))
        except Refusal as refusal:
            album.refused.append(RefusedPhoto(file.filename or "photo", str(refusal)))
    return album


def portrait(crop: FaceCrop) -> bytes:
    surroundings = surroundings_of(crop)
    return encode_jpeg(cut_square(surroundings, _frame(surroundings, crop.box), PORTRAIT_SIDE), 85)


def portrait_url(crop: FaceCrop) -> str:
    """Returns a data URL, because a face that is not stored has no address."""
    return f"data:image/jpeg;base64,{base64.b64encode(portrait(crop)).decode()}"


def outline_path(crop: FaceCrop, face: Description) -> str:
    """Returns the ASM's fit as an SVG path, in hundredths of the portrait."""
    left, top, side, _ = _frame(surroundings_of(crop), crop.box)
    points = [f"{(x - left) / side * 100:.1f} {(y - top) / side * 100:.1f}" for x, y in face.outline]
    curves = [f"M{'L'.join(points[start:end])}" for start, end in CURVES]
    rings = [f"M{'L'.join(points[start:end])}Z" for start, end in RINGS]
    return "".join(curves + rings)


def _frame(surroundings: Picture, face: Box) -> Box:
    left, top, width, height = region_inside(surroundings, face, PORTRAIT_IN_FACES)
    side = min(width, height)
    return left + (width - side) / 2, top + (height - side) / 2, side, side
