import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from recognizer.evaluation.orl import orl_photo
from shared.errors import Refusal
from shared.vision import read
from shared.vision.picture import encode_jpeg
from shared.vision.read import decode_jpeg, files_under, read_photo

GREY = orl_photo(1, 1)
COLOUR = np.dstack([GREY, GREY // 2, GREY // 4])  # RGB


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return io.BytesIO(file.getvalue())


def difference(picture, rgb):
    return np.abs(picture[..., ::-1].astype(int) - rgb).mean()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "RGBA"), ("WEBP", "RGB"), ("GIF", "RGB"), ("BMP", "RGB"),
     ("TIFF", "RGB"), ("PPM", "RGB"), ("AVIF", "RGB")],
)  # fmt: skip
def test_every_format_gives_the_same_pixels(kind, mode):
    assert difference(read_photo(saved(Image.fromarray(COLOUR).convert(mode), kind)), COLOUR) < 4


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
@pytest.mark.parametrize("order", ["<", ">"])
def test_sixteen_bits_are_scaled_not_clipped(kind, order):
    deep = Image.fromarray((GREY.astype(np.uint16) * 257).astype(order + "u2" if kind == "TIFF" else "<u2"))
    assert difference(read_photo(saved(deep, kind)), GREY[..., None]) < 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_turned_phone_photo_comes_upright(kind, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    assert (
        difference(read_photo(saved(Image.fromarray(np.rot90(COLOUR, turns)), kind, exif=exif)), COLOUR) < 4
    )


def test_what_is_transparent_becomes_white():
    assert read_photo(saved(Image.new("RGBA", (8, 8), (9, 9, 9, 0)), "PNG")).min() == 255


@pytest.mark.parametrize(("kind", "mode"), [("JPEG", "RGB"), ("PNG", "P"), ("PNG", "I;16"), ("PNG", "LA")])
def test_a_large_photo_is_scaled_down(kind, mode):
    assert read_photo(saved(Image.new(mode, (4000, 100)), kind)).shape == (40, 1600, 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not a photo"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a photo"),
        (encode_jpeg(COLOUR)[:1500], "cut short"),
        (b"P5 8000 8000 255 ", "too many pixels"),
        (b"P5 30000 30000 255 ", "too many pixels"),
    ],
    ids=["empty", "text", "postscript", "half", "64-megapixels", "900-megapixels"],
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        read_photo(io.BytesIO(content))


def test_a_missing_or_overlong_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(Refusal, match="no such file"):
        read_photo(tmp_path / "absent.jpg")
    monkeypatch.setattr(read, "MAX_PHOTO_BYTES", 100)
    with pytest.raises(Refusal, match="larger than"):
        read_photo(io.BytesIO(encode_jpeg(COLOUR)))


@given(st.sampled_from(["JPEG", "PNG", "GIF", "BMP", "WEBP"]), st.integers(0, 150), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(kind, place, damage):
    content = bytearray(saved(Image.fromarray(COLOUR[:24, :24]), kind).read())
    content[place : place + len(damage)] = damage
    try:
        assert read_photo(io.BytesIO(content)).shape[2] == 3
    except Refusal:
        return


def test_folders_are_walked_in_order_without_system_files_or_loops(tmp_path):
    for name in ["b/2.jpg", "b/1.jpg", "a.jpg", "b/Thumbs.db", ".DS_Store", "b/._1.jpg", "__MACOSX/b/1.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/back").symlink_to(tmp_path)
    found = files_under([tmp_path, tmp_path / "absent.jpg"])
    assert [str(file.relative_to(tmp_path)) for file in found] == [
        "a.jpg",
        "b/1.jpg",
        "b/2.jpg",
        "absent.jpg",
    ]


def test_a_message_picture_must_be_a_small_jpeg():
    assert difference(decode_jpeg(encode_jpeg(COLOUR[..., ::-1])), COLOUR) < 4
    for content in [b"", b"\xff\xd8\xff", saved(Image.fromarray(COLOUR), "PNG").read()]:
        with pytest.raises(Refusal):
            decode_jpeg(content)
    with pytest.raises(Refusal, match="more than 100 pixels"):
        decode_jpeg(encode_jpeg(COLOUR), max_pixels=100)
