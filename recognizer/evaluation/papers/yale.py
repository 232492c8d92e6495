"""Reads the Yale Face Database (Belhumeur, Hespanha and Kriegman, 1997) from a folder of the user's."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from shared.errors import Refusal
from shared.vision.picture import Picture
from shared.vision.read import files_under, read_photo
from shared.vision.scaling import to_grey

# Yoo, Oh and Pedrycz leave out the eleventh, "surprised".
CONDITIONS = (
    "centerlight", "glasses", "happy", "leftlight", "noglasses", "normal",
    "rightlight", "sad", "sleepy", "wink",
)  # fmt: skip
FEWEST_PEOPLE = 3
SAME_PICTURE = 3.0  # mean difference in grey levels, which allows for a copy saved as JPEG

# Landmarks and labels are often kept beside the photos, under the same names.
_NOTES = (".txt", ".xml", ".json", ".csv", ".pts", ".mat", ".npy")
_CONDITION = re.compile("|".join(CONDITIONS))
_SUBJECT = re.compile(r"subject[\W_]*(\d+)", re.IGNORECASE)


def read_yale(folder: Path) -> list[list[Picture]]:
    """Each subject's ten grey photos, in the order of CONDITIONS. Other files are passed over."""
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder: name the folder that holds the unpacked Yale faces")
    files: dict[int, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files_under([folder]):
        subject = _subject_of(file)
        condition = _CONDITION.search(re.sub(r"[^a-z]", "", file.name.lower()).replace("centre", "center"))
        if file.suffix.lower() in _NOTES:
            continue
        if subject is not None and condition:
            files[subject][condition[0]].append(file)
        elif re.fullmatch(r"subject01(\.\w{3})?", file.name.lower()):
            # The original archive's name for subject01.centerlight
            files[1]["unnamed"].append(file)
    subjects = sorted(subject for subject, found in files.items() if found.keys() - {"unnamed"})
    if len(subjects) < FEWEST_PEOPLE:
        raise Refusal(
            f"{folder} holds too few Yale subjects ({len(subjects)}; at least {FEWEST_PEOPLE} are needed): "
            "the names must give subject and condition, as in subject01.happy or subject01/happy.gif"
        )
    files[1].setdefault("centerlight", files[1]["unnamed"])
    return [[_photo(files[s][c], f"subject{s:02}.{c}", folder) for c in CONDITIONS] for s in subjects]


def _subject_of(file: Path) -> int | None:
    number = _SUBJECT.search(file.name) or re.fullmatch(
        r"(?:s|subject)?[\W_]*(\d+)", file.parent.name.lower()
    )
    return int(number[1]) if number else None


def _photo(files: list[Path], name: str, folder: Path) -> Picture:
    """The one picture that these files hold. Copies of the database often have a photo under two names."""
    pictures: dict[Path, Picture] = {}
    problem = f"{folder} lacks the Yale photo {name}"
    # The shortest name is the likeliest original.
    for file in sorted(files, key=lambda file: len(str(file))):
        try:
            pictures[file] = to_grey(read_photo(file))
        except Refusal as refusal:
            problem = f"{file}: {refusal}"
    if not pictures:
        raise Refusal(problem)
    (first, picture), *others = pictures.items()
    for file, other in others:
        if other.shape != picture.shape or np.abs(other.astype(int) - picture).mean() > SAME_PICTURE:
            raise Refusal(f"{first} and {file} differ, and both could be {name}: move one away")
    return picture
