"""Bulk import. The browser sends the files to preview and again to commit, so none is kept between."""

from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from flask import Blueprint, render_template
from werkzeug.security import safe_join

from dashboard import forms
from dashboard.auth import LARGEST_UPLOAD, allow
from dashboard.context import actor, current_store
from recognizer.people.importing import import_people
from recognizer.people.sheet import MOST_BYTES
from shared.errors import Refusal

blueprint = Blueprint("importing", __name__, url_prefix="/people/import")


@blueprint.get("")
@allow("administrator")
def form() -> str:
    return render_template("people/import.html", largest=LARGEST_UPLOAD)


@blueprint.post("")
@allow("administrator", LARGEST_UPLOAD)
def run() -> str:
    if not forms.files("table"):
        raise Refusal("choose the spreadsheet's CSV file")
    table, commit = forms.files("table")[0].read(MOST_BYTES + 1), forms.ticked("commit")
    with TemporaryDirectory(prefix="facegate-") as folder:
        photos = _save_photos(folder)
        report = import_people(current_store(), table, photos, actor(), forms.text("consent"), commit)
    return render_template("people/import_report.html", report=report, committed=commit)


def _save_photos(folder: str) -> Path | None:
    files = forms.files("photos")
    for file in files:
        # Browsers put the chosen folder's own name first.
        steps = PurePosixPath(file.filename or "").parts
        target = safe_join(folder, *(steps[1:] or steps))
        try:
            if target is None:
                raise ValueError("it points outside its folder")
            Path(target).parent.mkdir(parents=True, exist_ok=True)
            file.save(target)
        except (OSError, ValueError) as error:
            raise Refusal(f'the photo "{file.filename}" cannot be taken in: rename it') from error
    return Path(folder) if files else None
