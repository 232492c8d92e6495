"""Photos on their way to being enrolled, and the pictures that are stored."""

import hashlib
import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import msgspec

from recognizer.describe.description import Description
from recognizer.describe.photo import PhotoReader
from shared.errors import Refusal
from shared.vision.crop import FaceCrop
from shared.vision.model_files import ModelFiles

MOST_PHOTOS = 100  # of one person
TOO_MANY_PHOTOS = f"a person can have at most {MOST_PHOTOS} photos"
_MOST_THREADS = 4  # each holds its own copy of the models


@dataclass(frozen=True)
class Photo:
    """A face that is good enough to enrol."""

    label: str  # what the user knows it by
    crop: FaceCrop
    description: Description
    digest: bytes


@dataclass(frozen=True)
class Refused:
    label: str
    cause: str


@dataclass(frozen=True)
class Album:
    """What came of reading one person's files."""

    photos: list[Photo] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)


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
    """Reads each person's files, in order, on several cores and only a little ahead of the caller."""
    own = threading.local()

    def read(files: Sequence[Path]) -> Album:
        if files and not hasattr(own, "reader"):
            own.reader = PhotoReader(models)
        album = Album()
        for file in files[:MOST_PHOTOS]:
            try:
                album.photos.append(read_for_enrolment(own.reader, str(file), file))
            except Refusal as refusal:
                album.refused.append(Refused(str(file), str(refusal)))
        album.refused.extend(Refused(str(file), TOO_MANY_PHOTOS) for file in files[MOST_PHOTOS:])
        return album

    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    ahead: deque[Future[Album]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for files in albums:
            ahead.append(pool.submit(read, files))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def unpacked(stored_crop: bytes) -> FaceCrop:
    return msgspec.msgpack.decode(stored_crop, type=FaceCrop)


def picture_of(stored_crop: bytes) -> bytes:
    """The colour JPEG of a sample's or a capture's crop."""
    return unpacked(stored_crop).surroundings
