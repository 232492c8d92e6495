"""Reads photos for enrolment, and unpacks the pictures that are stored."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import msgspec

from recognizer.describe.description import Description
from recognizer.describe.photo import PhotoReader
from shared.errors import Refusal
from shared.parallel import in_order
from shared.vision.crop import FaceCrop
from shared.vision.model_files import ModelFiles

MOST_PHOTOS = 100  # of one person
TOO_MANY_PHOTOS = f"a person can have at most {MOST_PHOTOS} photos"


@dataclass(frozen=True)
class Photo:
    """A face that is good enough to enrol."""

    label: str  # what the user knows it by
    crop: FaceCrop
    description: Description
    digest: bytes


@dataclass(frozen=True)
class RefusedPhoto:
    label: str
    cause: str
    held: bool = False  # it can be enrolled once someone confirms that it shows this person


@dataclass(frozen=True)
class Album:
    """The usable photos and the refused files of one person."""

    photos: list[Photo] = field(default_factory=list)
    refused: list[RefusedPhoto] = field(default_factory=list)


def read_for_enrolment(
    reader: PhotoReader, label: str, source: Path | BinaryIO, face: int | None = None
) -> Photo:
    crop, description = reader.for_enrolment(source, face)
    if isinstance(source, Path):
        content = source.read_bytes()
    else:
        source.seek(0)
        content = source.read()
    return Photo(label, crop, description, hashlib.sha256(b"%d %b" % (face or 0, content)).digest())


def read_albums(models: ModelFiles | None, albums: Iterable[Sequence[Path]]) -> Iterator[Album]:
    """Reads each person's files, in order, on several cores."""
    return in_order(lambda: PhotoReader(models), _read_album, albums)


def _read_album(reader: PhotoReader, files: Sequence[Path]) -> Album:
    album = Album()
    for file in files[:MOST_PHOTOS]:
        try:
            album.photos.append(read_for_enrolment(reader, str(file), file))
        except Refusal as refusal:
            album.refused.append(RefusedPhoto(str(file), str(refusal)))
    album.refused.extend(RefusedPhoto(str(file), TOO_MANY_PHOTOS) for file in files[MOST_PHOTOS:])
    return album


def unpacked(stored_crop: bytes) -> FaceCrop:
    return msgspec.msgpack.decode(stored_crop, type=FaceCrop)


def picture_of(stored_crop: bytes) -> bytes:
    """Returns the colour JPEG of a sample's or a capture's crop."""
    return unpacked(stored_crop).surroundings
