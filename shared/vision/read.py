"""Turns files and bytes into pixels, within stated limits."""

import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from shared.errors import Refusal
from shared.vision.picture import Picture

MAX_PHOTO_BYTES = 64_000_000
MAX_JPEG_PIXELS = 120_000_000  # a JPEG is decoded at a fraction of its size
MAX_PIXELS = 52_000_000
LONGEST_SIDE = 1600

_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "GIF", "BMP", "TIFF", "PPM")
_SYSTEM_NAMES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "icon\r"}
_TOO_MANY_PIXELS = (
    f"the photo has too many pixels (the limit is {MAX_JPEG_PIXELS // 10**6} megapixels for JPEG, "
    f"{MAX_PIXELS // 10**6} for other formats): scale it down"
)

# Pillow warns of sizes and odd metadata, which are either harmless or refused below.
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_photo(source: Path | BinaryIO) -> Picture:
    """Returns an upright colour picture of at most LONGEST_SIDE pixels.

    A refusal gives the cause, and the caller adds the file's name.
    """
    import pillow_heif

    pillow_heif.register_heif_opener()
    content = _read_bytes(source)
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            return _pixels_of(image)
    except Image.DecompressionBombError as error:
        raise Refusal(_TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise Refusal("the file is not a photo: use JPEG, PNG, HEIC, WebP or another usual format") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise Refusal("the photo is damaged or cut short: copy or export it again") from error


def _read_bytes(source: Path | BinaryIO) -> bytes:
    if isinstance(source, Path):
        try:
            if not source.is_file():
                raise Refusal("there is no such file")
            with source.open("rb") as file:
                return _read_bytes(file)
        except OSError as error:
            raise Refusal(f"the file cannot be read: {error.strerror}") from error
    content = source.read(MAX_PHOTO_BYTES + 1)
    if not content:
        raise Refusal("the file is empty")
    if len(content) > MAX_PHOTO_BYTES:
        raise Refusal(f"the file is larger than {MAX_PHOTO_BYTES // 10**6} MB: scale the photo down")
    return content


def _pixels_of(image: Image.Image) -> Picture:
    if image.width * image.height > MAX_JPEG_PIXELS:
        raise Refusal(_TOO_MANY_PIXELS)
    excess = max(*image.size, LONGEST_SIDE) / LONGEST_SIDE
    image.draft(None, (max(1, int(image.width / excess)), max(1, int(image.height / excess))))
    if image.width * image.height > MAX_PIXELS:
        raise Refusal(_TOO_MANY_PIXELS)
    if image.mode.startswith("I"):  # 16 bits of grey, which Pillow would clip instead of scaling
        image = image.convert("I").point(lambda level: level / 257).convert("L")
    if image.mode in ("P", "1"):  # these modes cannot be scaled smoothly
        image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.HAMMING, reducing_gap=1.0)
    image = ImageOps.exif_transpose(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR), np.uint8)


def is_system_file(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


def files_under(paths: Iterable[Path]) -> list[Path]:
    """Lists the given files, and the files in the given folders in counting order, without system files."""
    return [
        file
        for path in paths
        for file in (sorted(_walk(path), key=counting_order) if path.is_dir() else [path])
    ]


def counting_order(path: Path) -> tuple[list[str], Path]:
    """A sort key that puts 2.jpg before 10.jpg."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part.casefold()) for part in path.parts], path


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        # A link back to a folder above would never end.
        above = {ancestor.resolve() for ancestor in (here, *here.parents)}
        folders[:] = [f for f in folders if not is_system_file(f) and (here / f).resolve() not in above]
        yield from (here / name for name in files if not is_system_file(name))


def decode_jpeg(content: bytes, max_pixels: int = 3840 * 2160) -> Picture:
    """Decodes a JPEG that came in a message, looking at its size first."""
    try:
        width, height = Image.open(io.BytesIO(content), formats=("JPEG",)).size
    except (OSError, Image.DecompressionBombError) as error:
        raise Refusal("the picture is not a usable JPEG") from error
    if width * height > max_pixels:
        raise Refusal(f"the picture has more than {max_pixels:,} pixels")
    picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if picture is None:
        raise Refusal("the picture is damaged")
    return np.asarray(picture, np.uint8)
