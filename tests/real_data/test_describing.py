"""Detection, the ASM, the learned models and the enrolment checks, on real photos."""

import io
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from recognizer.describe.asm import shipped_asm
from recognizer.describe.describer import Describer
from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.orl import orl_photo
from recognizer.training.asm_faces import fit_error, marked_faces
from shared.errors import Refusal
from shared.parallel import in_order
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models
from shared.vision.picture import encode_jpeg
from shared.vision.read import files_under, read_photo


@pytest.fixture(scope="module", params=["built-in", "learned"])
def models(request, models_folder):
    return find_models(models_folder) if request.param == "learned" else None


@pytest.fixture(scope="module")
def reader(models):
    return PhotoReader(models)


@pytest.fixture(scope="module")
def learned(models_folder):
    return PhotoReader(find_models(models_folder))


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def as_file(picture):
    return io.BytesIO(encode_jpeg(picture))


def first_frame(clip):
    return cv2.VideoCapture(str(clip)).read()[1]


def refused(reader, photos):
    causes = []
    for photo in photos:
        try:
            reader.for_enrolment(photo)
        except Refusal as refusal:
            causes.append(str(refusal))
    return causes


def run_python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=True
    ).stdout


def test_the_asm_is_within_five_percent_of_points_placed_by_people(data, models):
    faces = [face for face in marked_faces(data / "landmarks-test.csv", open_detector(models)) if face]
    assert len(faces) >= 215
    assert np.mean([fit_error(shipped_asm(), face) for face in faces]) <= 0.05


def test_the_wheels_orl_photos_are_the_original_ones(data):
    for person, folder in enumerate(sorted((data / "orl").iterdir(), key=lambda one: int(one.name[1:])), 1):
        for file in folder.iterdir():
            original = read_photo(file)[..., 0].astype(int)
            assert np.abs(orl_photo(person, int(file.stem)) - original).max() <= 3


def test_each_awkward_file_shows_the_same_face(data, reader):
    plain = reader.for_enrolment(data / "awkward/ok/plain.jpg")[1]
    for file in files_under([data / "awkward/ok"]):
        description = reader.for_enrolment(file)[1]
        assert cosine(description.texture, plain.texture) > 0.85, file.name
        assert plain.embedding is None or cosine(description.embedding, plain.embedding) > 0.85, file.name


@pytest.mark.parametrize(
    ("name", "cause"),
    [("900-megapixel.png", "too many pixels"), ("cut-short.jpg", "cut short"), ("empty.jpg", "empty"),
     ("face-18-pixels.jpg", "too small"), ("no-face.jpg", "no face"), ("text.jpg", "not a photo"),
     ("two-faces.jpg", "several faces")],
)  # fmt: skip
def test_each_unusable_file_is_refused_with_its_cause(data, reader, name, cause):
    with pytest.raises(Refusal, match=cause):
        reader.for_enrolment(data / "awkward/refuse" / name)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_a_huge_jpeg_is_never_decoded_at_full_size(data):
    code = """
import pathlib, re, sys
from shared.vision.read import read_photo
read_photo(pathlib.Path(sys.argv[1]))
print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
"""
    assert int(run_python(code, data / "awkward/ok/48-megapixel.jpg")) < 170_000  # kB; its pixels fill 340 MB


def test_ordinary_photos_pass_the_enrolment_checks(data, reader):
    photos = files_under([data / "door/enroll"]) + files_under([data / "orl", data / "london"])[::3]
    assert refused(reader, photos) == []
    assert len(refused(reader, files_under([data / "lfw-test/enroll"]))) <= 6


def test_a_face_sixty_pixels_wide_can_be_enrolled(data, learned):
    assert (
        refused(learned, [as_file(first_frame(clip)) for clip in data.glob("video/small-face-?1.mkv")]) == []
    )


def test_a_profile_is_not_enrolled(data, learned):
    with pytest.raises(Refusal, match="turned"):
        learned.for_enrolment(as_file(first_frame(data / "video/head-turn.mp4")))


@pytest.fixture(scope="module")
def look_of(models_folder, learned):
    describer = Describer(find_models(models_folder))
    return lambda frame: describer.describe(learned.faces(as_file(frame))[0]).liveness


def test_liveness_tells_people_from_prints(data, look_of):
    def liveness(kind):
        return [look_of(first_frame(clip)) for clip in files_under([data / "door" / kind])]

    assert np.median(liveness("live")) > 0.9
    assert max(liveness("prints")) < 0.5


@pytest.mark.parametrize(("tint", "noise"), [((1, 1, 1), 0), ((1, 0.85, 1), 0), ((1, 1, 1), 6)])
def test_liveness_is_not_judged_in_a_night_picture(data, look_of, tint, noise):
    grey = cv2.cvtColor(read_photo(files_under([data / "door/enroll"])[0]), cv2.COLOR_BGR2GRAY)
    night = grey[..., None] * tint + np.random.default_rng(0).normal(0, noise, (*grey.shape, 3))
    assert look_of(night.clip(0, 255).astype(np.uint8)) is None


def test_a_crop_cut_without_the_models_is_read_again_as_if_cut_with_them(data, learned):
    built_in = PhotoReader(None)
    for photo in files_under([data / "door/enroll"]) + files_under([data / "orl"])[::40]:
        again = learned.reread(built_in.for_enrolment(photo)[0])[1]
        assert cosine(again.embedding, learned.for_enrolment(photo)[1].embedding) > 0.9


def test_threads_do_not_mix_up_their_faces(data, models_folder):
    models, photos = find_models(models_folder), files_under([data / "door/enroll"]) * 2
    together = list(in_order(lambda: PhotoReader(models), PhotoReader.for_enrolment, photos))
    alone = PhotoReader(models)
    for crop, description in together:
        assert cosine(description.embedding, alone.describe(crop).embedding) > 0.99
