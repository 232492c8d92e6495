"""Imports staff lists for tests."""

from pathlib import Path

from sites import orl_jpeg

from recognizer.importing.report import ImportOptions
from recognizer.importing.run import import_people

LISTS = Path(__file__).parents[1] / "recognizer/importing/lists"


def run(store, text, photos=None, commit=True, **options):
    """`text` is the list itself, or the name of a file in LISTS. Confirmations are given as lists of ids."""
    if isinstance(text, str):
        text = text.encode() if "\n" in text else (LISTS / text).read_bytes()
    confirmed = {
        kind: options.pop(kind, ()) for kind in ("give_back", "corrected", "new_person", "same_person")
    }
    return import_people(store, text, photos, ImportOptions(commit, confirmed=confirmed, **options), "test")


def actions(report):
    return [row.action for row in report.rows]


def photo_folder(tmp_path, faces):
    """`faces` gives the ORL person for each file's name."""
    (folder := tmp_path / "photos").mkdir(exist_ok=True)
    for name, face in faces.items():
        (folder / f"{name}.jpg").write_bytes(orl_jpeg(face, 1))
    return folder
