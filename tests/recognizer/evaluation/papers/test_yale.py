import numpy as np
import pytest
from PIL import Image

from recognizer.evaluation.papers.yale import CONDITIONS, read_yale
from shared.errors import Refusal

EXPECTED = [[10 * i + subject for i in range(10)] for subject in (1, 2, 10)]


def save(file, level):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (8, 6), level).save(
        file, None if file.suffix.lower() in (".pgm", ".jpg", ".png") else "GIF"
    )


def lay_out(folder, pattern="subject{:02}.{}"):
    for subject in (1, 2, 10):
        for i, condition in enumerate([*CONDITIONS, "surprised"]):
            save(folder / pattern.format(subject, condition), 10 * i + subject)
    return folder


def levels(folder):
    return [[int(np.median(photo)) for photo in album] for album in read_yale(folder)]


@pytest.mark.parametrize(
    "pattern",
    [
        "subject{:02}.{}",
        "yalefaces/subject{:02}.{}.gif",
        "subject{0:02}/subject{0:02}.{1}",
        "Subject {}/{}.PGM",
        "s{}/{}.png",
        "{}/{}",
        "SUBJECT{:02}_{}.jpg",
    ],
)
def test_every_usual_layout_gives_the_same_photos(tmp_path, pattern):
    assert levels(lay_out(tmp_path, pattern)) == EXPECTED


def test_conditions_may_be_spelled_as_the_databases_notes_spell_them(tmp_path):
    lay_out(tmp_path)
    for old, new in (
        ("centerlight", "Centre-Light"),
        ("noglasses", "no glasses"),
        ("leftlight", "left_light"),
    ):
        (tmp_path / f"subject02.{old}").rename(tmp_path / f"subject02.{new}")
    assert levels(tmp_path) == EXPECTED


def test_the_original_archives_oddities_and_stray_files_change_nothing(tmp_path):
    lay_out(tmp_path)
    (tmp_path / "subject01.centerlight").rename(tmp_path / "subject01.gif")
    save(tmp_path / "subject01.glasses.gif", 11)
    save(tmp_path / "happy birthday.png", 200)
    for name in ("Readme.txt", ".DS_Store", "._subject02.sad", "subject02.sad.txt", "subject07.sad.xml"):
        (tmp_path / name).write_text("no photo")
    assert levels(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "subject02.sad").unlink(), "lacks the Yale photo subject02.sad"),
        (lambda folder: (folder / "subject02.sad").write_bytes(b""), "subject02.sad: the file is empty"),
        (lambda folder: save(folder / "rotated/subject02.sad", 200), "both could be subject02.sad"),
        (lambda folder: [file.unlink() for file in folder.glob("subject10*")], r"too few Yale subjects \(2;"),
    ],
)
def test_a_folder_that_would_give_other_figures_is_refused_with_the_cause(tmp_path, spoil, message):
    spoil(lay_out(tmp_path))
    with pytest.raises(Refusal, match=message):
        read_yale(tmp_path)
