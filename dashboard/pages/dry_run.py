"""Shows what would be decided for a photo or a clip. It never asks the recognizer, so it cannot unlock."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast

from flask import Blueprint, render_template
from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from dashboard import forms
from dashboard.auth import LARGEST_UPLOAD, allow
from dashboard.context import current_store, parts
from dashboard.faces import outline_path, photo_reader, portrait_url
from recognizer.dry_run import identification_of
from recognizer.site import Recognition
from shared.errors import Refusal
from shared.operations.rulings import explain_access
from shared.store.people.directory import listed
from shared.store.people.people import find_person
from shared.store.site.doors import all_doors

blueprint = Blueprint("dry_run", __name__, url_prefix="/try")

_UNLABELLED_VIDEO = (".mkv", ".avi", ".mov", ".mts", ".ts")  # some browsers know no type for these


@blueprint.get("")
@allow("guard")
def form() -> str:
    return render_template("people/try.html")


@blueprint.post("")
@allow("guard", LARGEST_UPLOAD)
def run() -> str:
    if not forms.files("file"):
        raise Refusal("choose a photo or a clip")
    file = forms.files("file")[0]
    is_video = file.mimetype.startswith("video/") or (file.filename or "").lower().endswith(_UNLABELLED_VIDEO)
    return _try_clip(file) if is_video else _try_photo(file)


def _try_photo(file: FileStorage) -> str:
    store = current_store()
    with photo_reader(store) as reader:
        crop = reader.faces(cast(BinaryIO, file.stream))[0]
        face = reader.describe(crop)
    match = Recognition.load(store).matcher.match(face)
    candidate = find_person(store, match.candidate)
    doors = all_doors(store) if match.accepted else []
    return render_template(
        "people/try_photo.html",
        found=identification_of(store, match, match.omega),
        picture=portrait_url(crop),
        outline=outline_path(crop, face),
        compared=listed(store, candidate) if candidate else None,
        rulings=[(door, explain_access(store, candidate, door, time.time())) for door in doors if candidate],
    )


def _try_clip(file: FileStorage) -> str:
    with TemporaryDirectory(prefix="facegate-") as folder:
        clip = Path(folder) / f"clip{Path(secure_filename(file.filename or '')).suffix[:8]}"
        file.save(clip)
        return render_template("people/try_clip.html", decisions=parts().try_clip(current_store(), clip))
