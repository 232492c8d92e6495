"""Imports the staff list and the photos that came with a request, for the page and for the API."""

from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from werkzeug.datastructures import FileStorage
from werkzeug.security import safe_join

from dashboard import forms
from recognizer.importing.report import ImportOptions, ImportReport
from recognizer.importing.run import import_people
from recognizer.importing.table import MOST_BYTES
from shared.errors import Refusal
from shared.store.database import Store


def import_upload(
    store: Store, table: FileStorage | None, options: ImportOptions, actor: str
) -> ImportReport:
    if not table:
        raise Refusal("choose the staff list, as a CSV or .xlsx file")
    with TemporaryDirectory(prefix="facegate-") as folder:
        return import_people(store, table.read(MOST_BYTES + 1), _save_photos(folder), options, actor)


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
