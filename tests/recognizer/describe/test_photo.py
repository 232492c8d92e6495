import dataclasses
import io
import math

import cv2
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.distance import pdist

from recognizer.describe.description import Description
from recognizer.describe.photo import PhotoReader, SeveralFaces, check_for_enrolment
from recognizer.evaluation.orl import orl_photo
from shared.errors import Refusal
from shared.vision.picture import encode_jpeg
from shared.vision.scaling import scaled, turned

READER = PhotoReader(None)
FACE = scaled(orl_photo(1, 1), 2)


def photo_of(*faces):
    """The faces side by side."""
    tiles = [np.pad(face, ((30, 270 - len(face)), (40, 40)), constant_values=50) for face in faces]
    return io.BytesIO(encode_jpeg(np.hstack(tiles)))


CROP, DESCRIPTION = READER.for_enrolment(photo_of(FACE))


def test_the_outline_lies_on_the_face_and_the_built_in_features_claim_no_liveness():
    left, top, width, height = CROP.box
    assert (DESCRIPTION.outline[17:] > (left, top)).all()
    assert (DESCRIPTION.outline[17:] < (left + width, top + height)).all()
    assert (DESCRIPTION.feature_set, DESCRIPTION.embedding, DESCRIPTION.liveness) == ("built-in", None, None)


@pytest.mark.parametrize("embedding", [None, np.arange(128, dtype=np.float32)])
def test_a_description_survives_storage(embedding):
    description = dataclasses.replace(DESCRIPTION, embedding=embedding)
    stored = vars(Description.from_bytes(description.to_bytes()))
    for name, value in vars(description).items():
        assert stored[name] == pytest.approx(value, abs=1e-3 if name == "texture" else 0)


def test_printing_a_face_shows_none_of_it():
    assert len(repr(CROP) + repr(DESCRIPTION)) < 200


@pytest.mark.parametrize(
    "fault",
    [
        {"grey": b"short"},
        {"grey": bytes(len(CROP.grey))},
        {"box": (0, 0, math.nan, 50)},
        {"box": (0, 0, 0, 0)},
        {"box": (1e9, 0, 50, 50)},
        {"width": -1},
        {"points": ()},
        {"points": ((1, 1),) * 5},
        {"points": ((math.inf, 1),) * 5},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_an_impossible_crop_is_refused(fault):
    with pytest.raises(Refusal, match="the face crop"):
        READER.describe(replace(CROP, **fault))


@pytest.mark.parametrize(
    ("face", "cause"),
    [
        (scaled(FACE, 0.17), "too small"),
        (cv2.GaussianBlur(FACE, (0, 0), 6), "blurred"),
        (cv2.blur(FACE, (25, 1)), "blurred"),
        (FACE * 0, "no face"),
    ],
    ids=["tiny", "out of focus", "shaken", "empty"],
)
def test_a_poor_photo_is_not_enrolled(face, cause):
    with pytest.raises(Refusal, match=cause):
        READER.for_enrolment(photo_of(face))


@pytest.mark.parametrize(("fault", "cause"), [({"yaw": -50}, "turned"), ({"fit": 0.05}, "uncover")])
def test_a_turned_or_covered_face_is_not_enrolled(fault, cause):
    with pytest.raises(Refusal, match=cause):
        check_for_enrolment(dataclasses.replace(DESCRIPTION, **fault))


@pytest.mark.parametrize("faces", [(FACE, FACE), (FACE, FACE, FACE)], ids=["pair", "one in the middle"])
def test_equal_faces_need_a_choice(faces):
    with pytest.raises(SeveralFaces) as several:
        READER.for_enrolment(photo_of(*faces))
    assert READER.for_enrolment(photo_of(*faces), face=1)[0] == several.value.crops[1]
    with pytest.raises(Refusal, match="choose again"):
        READER.for_enrolment(photo_of(*faces), face=-1)


@pytest.mark.parametrize("degrees", [40, -40, 90, -90, 180])
def test_a_tilted_or_sideways_photo_shows_the_same_face(degrees):
    tilted = turned(np.pad(FACE, 40, constant_values=50), degrees, 800)
    outline = READER.for_enrolment(io.BytesIO(encode_jpeg(tilted)))[1].outline
    proportions = [pdist(points) / pdist(points).mean() for points in (outline, DESCRIPTION.outline)]
    assert np.abs(np.subtract(*proportions)).mean() < 0.03


def test_a_bystander_is_no_reason_to_refuse():
    photo = photo_of(scaled(orl_photo(2, 1), 1.2), FACE)
    assert len(READER.faces(photo)) == 2
    photo.seek(0)
    assert READER.for_enrolment(photo)[0].width == pytest.approx(CROP.width, rel=0.1)
