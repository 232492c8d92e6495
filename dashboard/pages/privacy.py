"""What a person can ask for: a copy of what is held on them, and its erasure."""

from tempfile import TemporaryFile

from flask import Blueprint, send_file, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.replies import done
from dashboard.wording import sentence
from recognizer.people.erase import erase_person
from recognizer.people.export import export_person
from shared.counting import counted

blueprint = Blueprint("privacy", __name__, url_prefix="/people/<int:person>")


@blueprint.post("/export")
@allow("administrator")
def export(person: int) -> ResponseReturnValue:
    archive = TemporaryFile()  # noqa: SIM115 (the response closes it)
    export_person(current_store(), person, archive, actor())
    archive.seek(0)
    return send_file(archive, as_attachment=True, download_name=f"person-{person}.zip")


@blueprint.post("/erase")
@allow("administrator")
def erase(person: int) -> ResponseReturnValue:
    face_only = forms.choice("extent", ("face", "person")) == "face"
    erased = erase_person(current_store(), person, actor(), face_only)
    # The message travels in a cookie, so it must not hold the name that was just erased.
    message = (
        f"Erased, with {counted(erased.photos, 'photo')}, {counted(erased.pictures, 'picture')} of visits"
        f" and {counted(erased.models, 'trained model')}."
    )
    after = url_for("people.show", person=person) if face_only else url_for("people.search")
    return done(" ".join([message, *map(sentence, erased.remarks)]), after)
