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
from recognizer.describe.description import Description
from recognizer.evaluation.presentations import is_video
from recognizer.identification import identification_of
from recognizer.match.match import Match
from recognizer.site import Recognition
from shared.errors import Refusal
from shared.operations.rulings import explain_access
from shared.store.people.directory import listed
from shared.store.people.people import find_person
from shared.store.site.doors import all_doors
from shared.vision.crop import FaceCrop

blueprint = Blueprint("dry_run", __name__, url_prefix="/try")

MOST_FACES = 8  # of one photo, the largest first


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
    is_clip = file.mimetype.startswith("video/") or is_video(Path(file.filename or ""))
    return _try_clip(file) if is_clip else _try_photo(file)


def _try_photo(file: FileStorage) -> str:
    store = current_store()
    with photo_reader(store) as reader:
        crops = reader.faces(cast(BinaryIO, file.stream))
        faces = [(crop, reader.describe(crop)) for crop in crops[:MOST_FACES]]
    matcher = Recognition.load(store).matcher
    tried = [_tried(crop, face, matcher.match(face)) for crop, face in faces]
    return render_template("people/try_photo.html", faces=tried, in_photo=len(crops))


def _tried(crop: FaceCrop, face: Description, match: Match) -> dict[str, object]:
    store = current_store()
    candidate = find_person(store, match.candidate)
    doors = all_doors(store) if match.accepted else []
    return {
        "found": identification_of(store, match, match.omega),
        "picture": portrait_url(crop),
        "outline": outline_path(crop, face),
        "compared": listed(store, candidate) if candidate else None,
        "rulings": [
            (door, explain_access(store, candidate, door, time.time())) for door in doors if candidate
        ],
    }


def _try_clip(file: FileStorage) -> str:
    with TemporaryDirectory(prefix="facegate-") as folder:
        clip = Path(folder) / f"clip{Path(secure_filename(file.filename or '')).suffix[:8]}"
        file.save(clip)
        return render_template("people/try_clip.html", decisions=parts().try_clip(current_store(), clip))
